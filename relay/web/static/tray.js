// The dice tray, which rolls any dice.

import { isForGms, speaker } from "./audience.js";
import { invoke } from "./commands.js";
import { button, h, named } from "./dom.js";
import { ask, field } from "./forms.js";

const SIDES = [4, 6, 8, 10, 12, 20, 100];

export function askForDice() {
  const character = speaker();
  const dice = field("Dice", "dice", { required: true, placeholder: "such as 2d6+1" });
  const box = /** @type {HTMLInputElement} */ (dice.control);
  /** @param {number} sides */
  function add(sides) {
    const same = new RegExp(`(?<=^|\\+)(\\d*)d${sides}(?=\\+|$)`);
    box.value = same.test(box.value)
      ? box.value.replace(same, (_, count) => `${Number(count || 1) + 1}d${sides}`)
      : [box.value, `d${sides}`].filter(Boolean).join("+");
    box.dispatchEvent(new Event("input", { bubbles: true }));
  }
  const tray = SIDES.map((sides) => {
    const die = h("span", {}, `d${sides}`);
    die.dataset.sides = String(sides);
    return button(die, () => add(sides));
  });
  /** @type {(command: "roll" | "secret") => (values: Record<string, string>) => Invocation} */
  const rolling =
    (command) =>
    ({ dice = "", comment }) => ({ ...invoke(command, { dice }, character), comment });
  const purpose = field("What for", "comment", { placeholder: "optional", maxLength: 200 });
  ask(
    ["Roll dice", character && [" as ", named(character)]],
    [h("div", { className: "dice tray" }, tray), h("div", { className: "pair" }, dice, purpose)],
    // While To is the GMs, only the secret roll is offered.
    { Roll: !isForGms() && rolling("roll"), "Roll in secret": rolling("secret") },
  );
}
