// Buttons and forms that run a command. The engine decides everything, as it does for typed ones.
//
// `ask` is for the few forms that this page lays out itself. `filling.js` opens that of any command.

import { openDialog } from "./dialog.js";
import { button, fill, h, markup } from "./dom.js";
import { keepDraft, valuesOf } from "./drafts.js";
import { send } from "./outbox.js";
import { showPane } from "./panes.js";
import { askToShow, wouldLeak } from "./privacy.js";
import { prefix, scene } from "./server.js";

/** @typedef {Record<string, string>} Values */
/** @typedef {Record<string, false | ((values: Values) => Invocation)>} Actions A form's buttons, by label. */

/**
 * Limits an invocation to changing the thing named or, with no name, to adding one of that kind.
 * The server refuses it if it would do anything else.
 * @param {Invocation} invocation @param {Scope["kind"]} kind
 * @returns {Invocation}
 */
export const only = (invocation, kind, name = "") => ({ ...invocation, scope: { kind, name } });

/**
 * Has an invocation played in the main story, or away from the table, whatever tab is in front.
 * @param {Invocation} invocation @param {Invocation["within"]} where
 * @returns {Invocation}
 */
export const within = (invocation, where) => ({ ...invocation, within: where });

/** @param {string | undefined} hidden The value of a `hiddenBox`. @param {Invocation} invocation */
export const hiddenIf = (hidden, invocation) =>
  hidden ? within(invocation, "private") : invocation;

/** @param {Invocation} invocation */
const labelOf = ({ command, arguments: given = {} }) =>
  `${prefix}${command} ${Object.values(given).join(": ")}`;

/**
 * Sends a command, and resolves to whether it worked. A refusal brings the story to the front.
 * @param {Invocation} invocation
 * @param {{text: string, takeBack: (text: string) => boolean}} [typed] Words that must not be lost.
 */
export async function run(invocation, typed) {
  const tab = scene;
  if (wouldLeak(invocation) && !(await askToShow())) {
    typed?.takeBack(typed.text);
    return false;
  }
  const origin = { tab, ...(typed && { typed: true, takeBack: typed.takeBack }) };
  const answer = await send({ invocation }, typed?.text ?? labelOf(invocation), origin);
  if (!answer?.ok || answer.lost) showPane("story");
  return answer?.ok;
}

/** @param {Button} action @param {Partial<HTMLButtonElement>} more */
export const commandButton = ({ label, odds, invocation }, more = {}) =>
  button(
    [label, odds && [" ", h("small", {}, odds)]],
    onceAtATime(() => run(invocation)),
    more,
  );

/** Returns a button's handler, for which a double tap counts once. @param {() => Promise<unknown>} work */
export const onceAtATime = (work) => async (/** @type {MouseEvent} */ event) => {
  const element = /** @type {HTMLElement} */ (event.currentTarget);
  if (event.detail > 1 || element.ariaDisabled) return;
  element.ariaDisabled = "true";
  await work();
  element.ariaDisabled = null;
};

/** @param {string} label @param {string} name @param {Partial<HTMLInputElement>} more */
export const field = (label, name, more = {}) =>
  h("label", {}, label, h("input", { name, autocomplete: "off", dir: "auto", ...more }));

/** Returns the field that a form is about, which is required and has the focus. @type {typeof field} */
export const mainField = (label, name, more = {}) =>
  field(label, name, { required: true, autofocus: true, ...more });

/**
 * @param {string} label @param {string} name @param {string[][]} options Texts, each with any value.
 * @param {string} [chosen] The value to start at, if not the first.
 */
export function choice(label, name, options, chosen) {
  const all = options.map(
    ([text, value = text]) => new Option(text, value, value === chosen, value === chosen),
  );
  return h("label", {}, label, h("select", { name }, all));
}

/** @param {Child} label @param {string} name @param {Partial<HTMLInputElement>} more */
export const tickBox = (label, name, more = {}) =>
  h(
    "label",
    { className: "tick" },
    h("input", { type: "checkbox", name, ...more }),
    h("span", {}, label),
  );

/** Returns the box that keeps what a form makes from the table. @param {string} until */
export const hiddenBox = (until) => tickBox(["Hidden ", h("small", {}, until)], "hidden");

/** @param {Child[]} text */
export const hint = (...text) => h("p", { className: "advice" }, text);

/**
 * Opens a form in a dialog, which stays open to show a refusal. Enter takes the first action.
 * If it is closed before it has worked, what was typed is there when it is next opened.
 * @param {Child} title @param {Child[]} fields @param {Actions} actions
 * @param {object} more
 * @param {string} [more.pane] The pane to show afterwards.
 * @param {string} [more.preview] The label of an action that changes nothing, whose answer is shown in the form.
 * @param {() => Promise<boolean>} [more.mayGoOn] Asked before any action but the preview is sent.
 * @param {() => unknown} [more.done] Called once an action has worked.
 */
export function ask(title, fields, actions, { pane, preview, mayGoOn, done } = {}) {
  const problem = h("div", { role: "alert", className: "problem" });
  const buttons = Object.keys(actions)
    .filter((label) => actions[label])
    .map((value, index) => h("button", { value, className: index ? "" : "primary" }, value));
  const form = h("form", {}, fields, problem, h("p", { className: "buttons" }, buttons));
  const dialog = openDialog(title, form);
  const draft = keepDraft(form, dialog.querySelector("h2")?.textContent ?? "");
  if (draft.restored) form.prepend(restoredNotice(draft.reset));

  guardDoubleTaps(form);
  form.onsubmit = async (event) => {
    event.preventDefault();
    const label = event.submitter?.getAttribute("value") ?? "";
    const [action, isPreview] = [actions[label], label === preview];
    if (!action) return;
    const values = Object.entries(valuesOf(form)).map(([name, value]) => [name, value.trimEnd()]);
    const invocation = async () =>
      !mayGoOn || isPreview || (await mayGoOn()) ? action(Object.fromEntries(values)) : null;
    const answer = await submit(form, problem, invocation);
    if (answer && isPreview) showAnswer(problem, answer);
    else if (answer) {
      draft.forget();
      dialog.close();
      if (pane) showPane(pane);
      done?.();
    }
  };
}

/** Keeps the second half of a double tap from sending a form again. @param {HTMLFormElement} form */
export function guardDoubleTaps(form) {
  form.onclick = (event) => {
    const isSubmit = event.target instanceof HTMLButtonElement && event.target.type === "submit";
    if (event.detail > 1 && isSubmit) event.preventDefault();
  };
}

/**
 * Sends a form's command, unless the form is busy, and resolves to the answer if it worked.
 * @param {HTMLFormElement} form @param {HTMLElement} problem Where a refusal is shown.
 * @param {() => Promise<Invocation | null>} invoking
 */
export async function submit(form, problem, invoking) {
  if (form.ariaBusy) return null;
  form.ariaBusy = "true";
  const invocation = await invoking();
  const goes = invocation && (!wouldLeak(invocation) || (await askToShow()));
  const answer = goes && (await send({ invocation }, labelOf(invocation)));
  form.ariaBusy = null;
  if (!goes) return null;
  if (!answer || answer.lost) {
    form.closest("dialog")?.close(); // The story says why.
    showPane("story");
  } else if (answer.ok) return answer;
  else showAnswer(problem, answer);
  return null;
}

/** @param {HTMLElement} element @param {Answer} answer */
const showAnswer = (element, { lines }) =>
  fill(
    element,
    lines.map(({ html }) => markup(html)),
  );

/** @param {() => void} reset */
export function restoredNotice(reset) {
  const clear = () => {
    reset();
    notice.remove();
  };
  const afresh = button("Start afresh", clear, { className: "quiet" });
  const notice = hint("This is what you typed before. ", afresh);
  return notice;
}
