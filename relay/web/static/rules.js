// A GM edits or replaces this game's rules file, and sees what would change before it does.

import { h } from "./dom.js";
import { ask, invoke } from "./forms.js";
import { getWithRetries } from "./server.js";

export async function askForRules() {
  const { text } = await getWithRetries("rules");
  const box = h("textarea", { name: "text", value: text, rows: 14, wrap: "off", required: true });
  Object.assign(box, { spellcheck: false, autocapitalize: "off" });
  ask(
    "Rules file",
    [h("label", {}, "Edit this game's rules, or paste others over them", box)],
    {
      "Show what changes": (values) => invoke("rules paste", values),
      "Use these rules": (values) => invoke("rules paste", { confirm: "confirm", ...values }),
    },
    { pane: "story", preview: "Show what changes" },
  );
}
