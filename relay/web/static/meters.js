// A meter or a clock, with buttons that move it. Quick taps add up to one entry in the record.

import { batchFor } from "./batches.js";
import { invoke } from "./commands.js";
import { button, h, named } from "./dom.js";
import { ask, field, hiddenBox, hiddenIf, mainField, only, run, within } from "./forms.js";
import { scene } from "./server.js";

const SETTLE_MS = 3000;
const MOST_SEGMENTS = 20;
const STEPS = [-10, -5, -1, 1, 5, 10];
const signed = (/** @type {number} */ by) => `${by < 0 ? "" : "+"}${by}`;

/**
 * Returns the invocation that changes or adds a meter.
 * @param {string | null} character The meter's owner, or null for a clock.
 * @param {string} change @param {string} [name] The meter's name. With none, the change adds one.
 */
const changing = (character, change, name) =>
  character
    ? only(invoke("meter", { character, change }), "meter", name)
    : only(invoke("clock", { change }), "clock", name);

/**
 * @param {Meter} meter @param {string | null} character @param {boolean} movable
 * @param {boolean} mayReveal Whether the player may reveal it, if it is a hidden clock.
 */
export function meterRow(meter, character, movable, mayReveal = false) {
  const { name, value, minimum, maximum, hidden = false } = meter;
  const span = maximum - minimum;
  const figure = h("span");
  const gauge = h("span", { className: character ? "gauge" : "dial" });
  gauge.style.setProperty("--segments", String(span > MOST_SEGMENTS ? 1 : span));
  const steps = batchFor(["meter", character, name, hidden], send); // The taps not yet sent.
  let sent = 0; // The steps already sent, which show until the server's value can replace this row.
  const shown = () => value + sent + (steps.get() ?? 0);

  function draw() {
    figure.textContent = `${shown()}/${maximum}`;
    gauge.style.setProperty("--full", String((shown() - minimum) / span));
  }

  /** @param {number} step */
  function move(step) {
    const fits = minimum <= shown() + step && shown() + step <= maximum;
    steps.set((steps.get() ?? 0) + (fits ? step : 0));
    draw();
  }

  /** @param {number} moved */
  async function send(moved) {
    sent += moved;
    if (moved && (await run(changing(character, `${name} ${signed(moved)}`, name))))
      await new Promise((resolve) => setTimeout(resolve, SETTLE_MS));
    sent -= moved;
    draw();
  }

  const edit = () => askToChange(meter, character, mayReveal);
  const label = h("span", {}, named(name), hidden && [" ", h("small", {}, "hidden")]);
  const face = [gauge, label, " ", figure];
  draw();
  return h(
    "div",
    { className: "meter" },
    movable ? button(face, edit, { className: "face" }) : h("p", { className: "face" }, face),
    movable && button("−", () => move(-1), { ariaLabel: `Lower ${name}` }),
    movable && button("+", () => move(1), { ariaLabel: `Raise ${name}` }),
  );
}

/** Returns a meter in a few letters. @param {Meter} meter @param {string} character @param {boolean} movable */
export function meterChip(meter, character, movable) {
  const { name, value, minimum, maximum } = meter;
  const [face, className] = [[named(name), " ", h("b", {}, `${value}/${maximum}`)], "level"];
  const ariaLabel = `${character}: ${name} ${value}/${maximum}`;
  const chip = movable
    ? button(face, () => askToChange(meter, character), { className, ariaLabel })
    : h("span", { className }, face);
  chip.style.setProperty("--full", String((value - minimum) / (maximum - minimum || 1)));
  return chip;
}

/** @param {Meter} meter @param {string | null} character */
function askToChange({ name, hidden = false, in_scene }, character, mayReveal = false) {
  const by = field("Change", "by", { placeholder: "-3, +d6, 7 or 7/12" });
  const box = /** @type {HTMLInputElement} */ (by.control);
  /** @param {number} step */
  function adder(step) {
    const add = () => {
      box.value = signed(Number(/^[-+]\d+$/.exec(box.value) ?? 0) + step);
      box.dispatchEvent(new Event("input", { bubbles: true }));
    };
    return button(signed(step).replace("-", "−"), add);
  }
  const canReveal = hidden && mayReveal;
  const reveal = invoke("reveal", { entry: `clock ${name}` });
  ask(
    [character && [named(character), ": "], named(name)],
    [h("p", { className: "buttons steps-by" }, STEPS.map(adder)), by],
    {
      Change: ({ by }) => changing(character, `${name} ${by}`, name),
      "Reveal here": canReveal && Boolean(scene) && !in_scene && (() => reveal),
      [scene ? "Reveal to all" : "Reveal"]: canReveal && (() => within(reveal, "main")),
      Remove: () =>
        character
          ? only(invoke("meter drop", { character, name }), "meter", name)
          : only(invoke("clock drop", { name }), "clock", name),
    },
  );
}

/** @param {string} example */
const newFields = (example) => [
  mainField("Name", "name", { placeholder: `such as ${example}` }),
  field("Size", "size", { type: "number", min: "1", required: true }),
];

/** @param {string} character */
export function newMeterButton(character) {
  const open = () =>
    ask("Add a meter", newFields("HP"), {
      Add: ({ name, size }) => changing(character, `${name} ${size}/${size}`),
    });
  return button("Add a meter", open, { className: "quiet" });
}

/** @param {boolean} gm What a peer makes is open. */
export function newClockButton(gm) {
  const open = () =>
    ask("Add a clock", [newFields("Alarm"), gm && hiddenBox("until you reveal it")], {
      Add: ({ name, size, hidden }) => hiddenIf(hidden, changing(null, `${name} 0/${size}`)),
    });
  return button("Add a clock", open, { className: "quiet" });
}
