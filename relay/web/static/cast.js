// The pane of characters: a player's own sheet first, or the GM's desk with everyone's.

import { speakAs } from "./audience.js";
import { invoke } from "./commands.js";
import { button, find, h, named, part, region } from "./dom.js";
import { fighter } from "./fight.js";
import { formButton } from "./filling.js";
import { commandButton } from "./forms.js";
import { openPalette } from "./palette.js";
import { showPane } from "./panes.js";
import { getWithRetries, scene } from "./server.js";
import { newCharacterButton, sheetParts } from "./sheet.js";
import { ownWaits, waitCard } from "./waits.js";

const MOST_UNFILTERED = 12; // With more characters than this, there is a box to find one.
const MOST_SHORTCUTS = 6;
const drawList = region("cast");
const drawSheet = region("sheet");

/** @type {Table} */
let table;
/** @type {string | null} */
let picked = null;
/** @type {Sheet | null} The last sheet fetched, since the state holds only the player's own. */
let fetched = null;
let editing = false;
let allMeters = false;
let sought = "";

/** @param {Table} state */
export function showCast(state) {
  table = state;
  const { cast, me } = table;
  const usual = cast.find(({ id }) => id === picked) ?? cast.find(({ id }) => id === me.character);
  const open = allMeters ? undefined : usual;
  const chips = cast.map(({ id, name, npc, in_play }) => ({ id, name, npc, in_play }));
  const hasMeters = cast.filter((each) => each.in_play && each.meters.length > 0).length > 1;
  find("sheet-name", HTMLElement).textContent = me.gm ? "Desk" : "Sheet";
  drawList([chips, open?.id, me, hasMeters, allMeters, sought], () => [
    h(
      "p",
      { className: "buttons" },
      shortcuts("desk").map(({ title, name }) =>
        formButton(title, name, { pane: name === "npc" ? "" : undefined }),
      ),
      (hasMeters || allMeters) && metersButton(),
    ),
    !me.gm && me.character === null && newCharacterButton(),
    me.may_add && cast.some((each) => each.mine && each.in_play) && newCharacterButton(true),
    cast.length > MOST_UNFILTERED && filter(),
    cast.length > (open ? 1 : 0) &&
      h(
        "div",
        { className: "roster" },
        group("Party", open, (each) => each.in_play && !each.npc),
        group("NPCs", open, (each) => each.in_play && each.npc),
        group("Out of play", open, (each) => !each.in_play),
      ),
  ]);
  if (allMeters) showMeters();
  else showSheet(open);
}

/** Brings a character's sheet to the front. @param {string} id */
function pickCharacter(id) {
  [picked, editing, allMeters] = [id, false, false];
  showCast(table);
  showPane("sheet");
}

/** @param {Shortcut["pane"]} pane */
const shortcuts = (pane) => table.me.shortcuts.filter((each) => each.pane === pane);
const isSought = (/** @type {Character} */ { name }) => name.toLowerCase().includes(sought);

function metersButton() {
  const toggle = () => {
    allMeters = !allMeters;
    showCast(table);
  };
  return button("All meters", toggle, { ariaPressed: String(allMeters) });
}

function filter() {
  const box = h("input", {
    type: "search",
    ariaLabel: "Find a character",
    placeholder: "Find a character",
    dir: "auto",
  });
  box.oninput = () => {
    sought = box.value.trim().toLowerCase();
    showCast(table);
  };
  return box;
}

/** @param {string} heading @param {Character | undefined} open @param {(each: Character) => boolean} belongs */
function group(heading, open, belongs) {
  /** @param {Character} character */
  const chip = ({ id, name }) =>
    button(named(name), () => pickCharacter(id), {
      className: "chip",
      ariaPressed: String(id === open?.id),
    });
  const chips = table.cast.filter(belongs).filter(isSought).map(chip);
  const label = h("span", { className: "label" }, heading);
  const more = { className: "chips", role: "group", ariaLabel: heading };
  return chips.length > 0 && h("div", more, label, chips);
}

function showMeters() {
  const shown = table.cast.filter((each) => each.in_play && each.present && isSought(each));
  const item = (/** @type {Character} */ each) => h("li", {}, fighter(each.name, each));
  drawSheet(shown, () => part("All meters", h("ul", { className: "order" }, shown.map(item))));
}

/** @param {Character | undefined} open */
async function showSheet(open) {
  if (!open) return drawSheet(null, () => null);
  const isCurrent = (/** @type {Sheet | null} */ each) =>
    each?.id === open.id && each.version === open.version;
  const sheet = [...table.sheets, fetched].find(isCurrent);
  if (sheet) return draw(sheet);
  const [asked, askedFor] = [table, picked];
  const answer = await getWithRetries(`sheet/${open.id}`).catch(() => null); // It may have been undone.
  if (!answer || asked !== table || askedFor !== picked || allMeters) return;
  fetched = answer;
  draw(answer);
}

/** @param {Sheet} sheet */
function draw(sheet) {
  const { id, name, player, state, controlled, in_play, present, mine, npc } = sheet;
  const { me, cast } = table;
  const isOneOfSeveral =
    mine && in_play && cast.filter((each) => each.mine && each.in_play).length > 1;
  const isHere = in_play && present;
  const play = { label: `Play ${name}`, invocation: invoke("play", { name }) };
  const waits = ownWaits(table).filter((wait) => wait.character === id);
  const fitting = shortcuts("sheet").filter((each) =>
    each.for_gms ? isHere : sheet.can_roll && (mine || npc),
  );
  const edit = () => {
    editing = !editing;
    draw(sheet);
  };
  drawSheet([sheet, editing, isOneOfSeveral, me, scene, waits], () => [
    h("h2", {}, named(name)),
    h(
      "p",
      { className: "below" },
      player ? named(player) : "NPC",
      state && ` · ${state}`,
      !present && " · not in this scene",
    ),
    waits.map(waitCard),
    h(
      "p",
      { className: "buttons" },
      fitting
        .slice(0, MOST_SHORTCUTS)
        .map((each) => formButton(each.title, each.name, { picked: [name] })),
      controlled && isHere && button(["Speak as ", named(name)], () => speakAs(name)),
      isOneOfSeveral && present && me.playing !== id && commandButton(play),
      (me.gm || (npc && controlled)) &&
        button("Edit ratings", edit, { ariaPressed: String(editing) }),
      controlled &&
        in_play &&
        button("More…", () => openPalette(name), { ariaLabel: `More for ${name}` }),
    ),
    sheetParts(sheet, me.gm, editing),
  ]);
}

addEventListener("character", (event) => pickCharacter(/** @type {CustomEvent} */ (event).detail));
