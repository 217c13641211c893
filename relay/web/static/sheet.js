// One character's sheet. Whoever controls it rolls from it, and a GM edits it in place.

import { batchFor } from "./batches.js";
import { invoke } from "./commands.js";
import { h, named, part } from "./dom.js";
import { keepDraft, valuesOf } from "./drafts.js";
import { formButton } from "./filling.js";
import { commandButton, hiddenIf, only, run, tickBox, within } from "./forms.js";
import { meterRow, newMeterButton } from "./meters.js";
import { scene } from "./server.js";

/** @type {Map<string, HTMLInputElement>} The boxes by label, since a redraw replaces one in use. */
const boxes = new Map();
/** @type {Map<string, number>} The last number given for each rating, until it is answered. */
const asked = new Map();

/** @param {Sheet} sheet @param {boolean} gm @param {boolean} editing */
export function sheetParts(sheet, gm, editing) {
  const { name, controlled, meters, tracks, ratings } = sheet;
  const row = (/** @type {Rating} */ rating) =>
    editing ? ratingEditor(sheet, rating) : ratingRow(sheet, rating);
  return [
    controlled && sheet.advances > 0 && advanceButton(sheet),
    meters.map((meter) => meterRow(meter, name, controlled)),
    tracks.map((track) => part(track.name, h("p", {}, track.detail), steps(track))),
    [...new Set(ratings.map((rating) => rating.group))].map((group) =>
      part(group, ratings.filter((rating) => rating.group === group).map(row)),
    ),
    editing &&
      adder(`New rating for ${name}`, "Name and number", (ratings) =>
        only(invoke("set", { character: name, ratings }), "rating"),
      ),
    Object.entries(sheet.details).map(([heading, text]) =>
      part(heading, h("p", { dir: "auto" }, text)),
    ),
    notes(sheet, gm),
    gm && gmNotes(sheet),
    controlled && newMeterButton(name),
  ];
}

/** @param {Sheet} sheet @param {Rating} rating */
function ratingRow(sheet, rating) {
  const { rolls, odds } = rating;
  const cells = [
    h("span", {}, named(rating.name), rating.hidden && [" ", h("small", {}, "hidden")]),
    " ",
    h("b", {}, String(rating.score)),
    " ",
    rolls && h("span", { className: "odds" }, odds ?? "Roll"),
  ];
  const more = { className: "rating" };
  const row = rolls
    ? formButton(cells, "check", { picked: [sheet.name, rating.name] }, more)
    : h("p", more, cells);
  row.style.setProperty("--full", String(rating.score / sheet.scale));
  return row;
}

/** @param {Sheet} sheet @param {Rating} rating */
function ratingEditor({ name: character }, { name, score }) {
  const box = h("input", { type: "number", defaultValue: String(score), ariaLabel: name });
  const label = `${character}: ${name}`;
  boxes.set(label, box);
  const wanted = batchFor(["rating", label], async (value) => {
    const ratings = `${name} ${value}`;
    const ok = await run(only(invoke("set", { character, ratings }), "rating", name));
    if (asked.get(label) === value) asked.delete(label);
    const now = boxes.get(label);
    if (now?.valueAsNumber !== value) return; // It has been changed again.
    if (ok)
      now.defaultValue = now.value; // The next redraw then shows the sheet's own number.
    else now.value = now.defaultValue;
  });

  // A redraw fires `change` on a half-typed number, so this waits to see if the box is still there.
  // The box that replaces it may never fire one, so leaving it and Enter count too.
  async function change() {
    await Promise.resolve();
    box.value ||= box.defaultValue;
    const value = box.valueAsNumber;
    if (!box.isConnected || value === (asked.get(label) ?? Number(box.defaultValue))) return;
    asked.set(label, value);
    wanted.set(value);
  }
  box.onchange = change;
  box.onblur = change;
  box.addEventListener("keydown", ({ key }) => key === "Enter" && change());
  const remove = removeButton(
    name,
    only(invoke("unset", { character, skills: name }), "rating", name),
  );
  return h("div", { className: "item" }, named(name), box, remove);
}

/** Returns the steps of a track, with the present one marked. @param {Track} track */
export function steps(track) {
  const step = (/** @type {string} */ name) =>
    h("li", { ariaCurrent: name === track.at ? "step" : null }, name);
  return h("ol", { className: "steps", ariaLabel: track.name }, track.steps.map(step));
}

/**
 * Returns the notes that the table sees, and those for the character's player and the GMs alone.
 * @param {Sheet} sheet @param {boolean} gm
 */
function notes({ name: character, controlled, npc, notes, private_notes }, gm) {
  const noting = (/** @type {string} */ text, name = "") =>
    only(invoke("note", { character, text }), "note", name);
  /** @param {boolean} hidden */
  const item = (hidden) => (/** @type {string} */ text) => {
    const removing = within(noting(`-${text}`, text), hidden ? "private" : "main");
    return noteItem(text, hidden, controlled && removing);
  };
  // In a side scene a note is hidden anyway, and a GM's would be one of the GM notes.
  const isOpen = controlled && !(npc && gm) && !(scene && (gm || npc));
  const mayHide = !(gm || npc || scene);
  const box = mayHide && tickBox(["Hidden ", h("small", {}, "from all but the GMs")], "hidden");
  const adding = (/** @type {string} */ text, hidden = "") => hiddenIf(hidden, noting(text));
  const items = [...notes.map(item(false)), ...private_notes.map(item(true))];
  return (
    (isOpen || items.length > 0) &&
    part(
      "Notes",
      h("ul", {}, items),
      isOpen &&
        adder(
          `Add to ${character}'s Notes`,
          scene ? "Add a hidden line" : "Add a line",
          adding,
          box,
        ),
    )
  );
}

/** @param {Sheet} sheet */
function gmNotes({ name: character, gm_notes }) {
  const noting = (/** @type {string} */ text, name = "") =>
    only(invoke("gmnote", { character, text }), "GM note", name);
  const items = gm_notes.map((text) => noteItem(text, false, noting(`-${text}`, text)));
  const more = adder(`Add to ${character}'s GM notes`, "Add a line", (text) => noting(text));
  return part("GM notes", h("ul", {}, items), more);
}

/** @param {string} text @param {boolean} hidden @param {Invocation | false} removing */
const noteItem = (text, hidden, removing) =>
  h(
    "li",
    { className: "item noted" },
    h("span", {}, named(text), hidden && [" ", h("small", {}, "hidden")]),
    removing && removeButton(text, removing),
  );

/** @param {string} what @param {Invocation} invocation */
const removeButton = (what, invocation) =>
  commandButton({ label: "×", invocation }, { className: "icon", ariaLabel: `Remove ${what}` });

/**
 * @param {string} ariaLabel @param {string} placeholder
 * @param {(text: string, hidden?: string) => Invocation} adding
 * @param {Child} [hiddenBox] It stays as it is after a line is added, or refused.
 */
function adder(ariaLabel, placeholder, adding, hiddenBox) {
  const box = h("input", { name: "text", ariaLabel, placeholder, required: true, dir: "auto" });
  const form = h("form", { className: "item" }, box, h("button", {}, "Add"), hiddenBox);
  const draft = keepDraft(form, ariaLabel);
  boxes.set(ariaLabel, box);

  /** @param {string} refused */
  function takeBack(refused) {
    const now = boxes.get(ariaLabel);
    if (!now || now.value) return false;
    now.value = refused;
    return now.dispatchEvent(new Event("input", { bubbles: true }));
  }

  form.onsubmit = (event) => {
    event.preventDefault();
    const { text = "", hidden } = valuesOf(form);
    draft.put({ text: "" });
    run(adding(text, hidden), { text, takeBack });
  };
  return form;
}

/** @param {Sheet} sheet */
const advanceButton = ({ name, advances }) =>
  formButton(
    `Spend an advance (${advances})`,
    "advance",
    { picked: [name], pane: "" },
    { className: "primary" },
  );

export function newCharacterButton(another = false) {
  const how = { scope: /** @type {Scope} */ ({ kind: "character" }), pane: "sheet" };
  if (another) return formButton("Make another character", "new", how);
  return formButton("Make your character", "new", how, { className: "primary" });
}
