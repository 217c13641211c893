// A GM edits or replaces this game's rules file, and sees what would change before it does.

import { invoke } from "./commands.js";
import { confirmed } from "./dialog.js";
import { h } from "./dom.js";
import { ask } from "./forms.js";
import { getWithRetries } from "./server.js";

const CHANGED =
  "The rules have been changed since you began this edit, and yours would replace that change. " +
  "Nothing has been sent.";

export async function askForRules() {
  const { text } = await getWithRetries("rules");
  const box = h("textarea", { name: "text", value: text, rows: 14, wrap: "off", required: true });
  Object.assign(box, { spellcheck: false, autocapitalize: "off" });
  // The rules that the edit began from. As a field, they are kept with its draft.
  const original = h("input", { type: "hidden", name: "original" });
  const numbers = h("pre", { ariaHidden: "true" });
  function number() {
    numbers.textContent = box.value
      .split("\n")
      .map((_, index) => `${index + 1}\n`)
      .join("");
    numbers.scrollTop = box.scrollTop;
  }
  box.onscroll = number;
  box.oninput = () => {
    original.value ||= text;
    number();
  };

  async function mayGoOn() {
    const now = await getWithRetries("rules");
    if (now.text === (original.value || text)) return true;
    return confirmed("Replace newer rules?", CHANGED, "Replace them");
  }

  ask(
    "Rules file",
    [
      h(
        "label",
        {},
        "Edit this game's rules, or paste others over them",
        h("div", { className: "numbered" }, numbers, box),
      ),
      original,
    ],
    {
      "Show what changes": ({ text = "" }) => invoke("rules paste", { text }),
      "Use these rules": ({ text = "" }) => invoke("rules paste", { confirm: "confirm", text }),
    },
    { pane: "story", preview: "Show what changes", mayGoOn },
  );
  number();
}
