// The form of any command. The server gives its fields, and what their values would send, so this
// knows nothing of any command.

import { isForGms } from "./audience.js";
import { openDialog } from "./dialog.js";
import { button, fill, h, named } from "./dom.js";
import { draftOf } from "./drafts.js";
import { fieldsIn } from "./fields.js";
import { commandButton, guardDoubleTaps, hint, restoredNotice, submit } from "./forms.js";
import { showPane } from "./panes.js";
import { wouldLeak } from "./privacy.js";
import { Failure, getWithRetries } from "./server.js";

const TYPING_MS = 120;

/**
 * Opens a command's form. If it is closed before it has worked, its values are there next time.
 * @param {string} command
 * @param {object} more
 * @param {string[]} [more.picked] What was tapped on the way, such as a character and a skill.
 * @param {Record<string, string>} [more.handed] Values that another form has handed over.
 * @param {Scope} [more.scope] All that it may change.
 * @param {string} [more.pane] The pane to show afterwards, or "" to stay.
 */
export async function openForm(command, { picked = [], handed = {}, scope, pane = "story" } = {}) {
  const draft = draftOf(JSON.stringify([command, picked]));
  let values = { ...draft.left, ...handed };
  /** @type {{asked: string, form: FilledForm} | undefined} The latest answer, and its values. */
  let shown;
  let timer = 0;

  const [summary, fields] = [hint("Loading…"), h("div", { className: "fields" })];
  const notes = h("div", { className: "advice", ariaLive: "polite" });
  const headline = h("p", { className: "headline", role: "status" });
  const problem = h("div", { role: "alert", className: "problem" });
  const buttons = h("p", { className: "buttons" });
  const foot = h("div", { className: "form-foot" }, headline, problem, buttons);
  const form = h("form", { noValidate: true, className: "filled" }, summary, fields, notes, foot);
  const dialog = openDialog("", form);

  /** @param {Record<string, string>} now */
  function change(now) {
    values = now;
    draft.store(values);
    clearTimeout(timer);
    timer = setTimeout(refresh, TYPING_MS);
  }
  const drawFields = fieldsIn(fields, (key, value) => change({ ...values, [key]: value }));

  /** Resolves to the form for the present values, which is then on the screen. */
  async function refresh() {
    clearTimeout(timer);
    while (dialog.isConnected && shown?.asked !== JSON.stringify(values)) {
      const asked = JSON.stringify(values);
      const answer = await getWithRetries("form", { command, picked, values }).catch(
        (error) => error,
      );
      if (answer instanceof Failure) return fill(problem, answer.message);
      if (asked === JSON.stringify(values)) draw(answer, asked);
    }
    return shown?.form;
  }

  /** @param {FilledForm} filled @param {string} asked */
  function draw(filled, asked) {
    const { title, character, actions } = filled;
    dialog
      .querySelector("h2")
      ?.replaceChildren(title, ...(character ? [": ", named(character)] : []));
    fill(summary, filled.summary);
    drawFields(filled.fields);
    fill(
      notes,
      filled.notes.map((note) => h("p", {}, note)),
    );
    fill(headline, filled.headline);
    if (shown?.form.problem !== filled.problem) fill(problem);
    const labels = (/** @type {Button[]} */ some = []) => some.map((each) => each.label).join();
    if (labels(actions) !== labels(shown?.form.actions))
      fill(buttons, offered(actions).map(actionButton));
    shown = { asked, form: filled };
  }

  /** @param {Button} action @param {number} index */
  function actionButton({ label, asks, invocation }, index) {
    if (!asks) return h("button", { value: label, className: index ? "" : "primary" }, label);
    const handOver = () => {
      const all = shown?.form.fields.map(({ key, value }) => [key, value]) ?? [];
      finish();
      openForm(invocation.command, { picked, handed: { ...Object.fromEntries(all), ...values } });
    };
    return button(label, handOver, { className: "quiet" });
  }

  function finish() {
    draft.store({});
    dialog.close();
  }

  guardDoubleTaps(form);
  form.onsubmit = async (event) => {
    event.preventDefault();
    const label = event.submitter?.getAttribute("value");
    async function invocation() {
      const filled = await refresh();
      if (filled?.problem) fill(problem, filled.problem);
      const action = !filled?.problem && filled?.actions.find((each) => each.label === label);
      return action && dialog.isConnected ? { scope, ...action.invocation } : null;
    }
    if (await submit(form, problem, invocation)) {
      finish();
      if (pane) showPane(pane);
    }
  };

  if (Object.keys(draft.left).length > 0) form.prepend(restoredNotice(() => change({})));
  await refresh();
  /** @type {HTMLElement | null} */
  const first = fields.querySelector(
    ".field:first-child :is(textarea, input:not([type]))[aria-required=true]",
  );
  if (first && fields.querySelector(".field")?.contains(first)) first.focus();
}

/** Returns the actions to show. While To is the GMs, a secret one is the only one. @param {Button[]} actions */
function offered(actions) {
  const secret = actions.filter((each) => !wouldLeak(each.invocation));
  return isForGms() && secret.length > 0 ? secret : actions;
}

/**
 * Returns a button that opens a command's form.
 * @param {Child} label @param {string} command
 * @param {Parameters<typeof openForm>[1]} [how] @param {Partial<HTMLButtonElement>} [more]
 */
export const formButton = (label, command, how, more) =>
  button(label, (event) => event.detail > 1 || openForm(command, how), more);

/** Returns a button that the server has described, which may open a form. @param {Button} offer @param {Partial<HTMLButtonElement>} more */
export function offerButton(offer, more) {
  const { command, arguments: given = {} } = offer.invocation;
  if (!offer.asks) return commandButton(offer, more);
  return formButton(offer.label, command, { picked: Object.values(given) }, more);
}
