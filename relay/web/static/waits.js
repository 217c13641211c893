// What the game waits for: buttons above the message box for the player's own, and a list of all.

import { h, markup, named, part, region } from "./dom.js";
import { offerButton } from "./filling.js";
import { inviteButton } from "./inviting.js";
import { newCharacterButton, steps } from "./sheet.js";

const MINUTE_MS = 60_000;
const AGO = new Intl.RelativeTimeFormat("en");
const drawOwn = region("waiting");
const drawAll = region("pending");
let timer = 0;

/** Returns the waits that are on the player or their character, or on anyone. @param {Table} table */
export const ownWaits = ({ waits, sheets }) =>
  waits.filter(
    (wait) =>
      wait.mine ||
      (!wait.on.length && wait.choices.length) ||
      sheets.some(({ id }) => id === wait.character),
  );

/** Returns one of the player's own waits, with its buttons. @param {Wait} wait */
export const waitCard = (wait) =>
  h("div", { className: "wait" }, told(wait), choices(wait, "primary"));

/** @param {Table} table */
export function showWaits(table) {
  const { waits, me, here } = table;
  const own = ownWaits(table);
  const isNew = !me.gm && me.character === null;
  const isAlone = me.gm && here.length === 1;
  drawOwn([own, isNew, isAlone], () => [
    own.map(waitCard),
    isNew && newCharacterButton(),
    isAlone && inviteButton("primary"),
  ]);

  /** @param {Wait} wait */
  function item(wait) {
    const whom = named(wait.on.join(wait.on_each ? " and " : " or ") || "anyone");
    const onWhom = h("p", {}, h("small", {}, "On ", whom, since(wait)));
    if (own.includes(wait))
      return h("li", { className: "wait" }, h("p", {}, markup(wait.html)), onWhom);
    return h("li", { className: "wait" }, told(wait), onWhom, choices(wait, ""));
  }
  const list = (/** @type {string} */ heading, /** @type {Wait[]} */ some) =>
    some.length > 0 && part(heading, h("ul", {}, some.map(item)));
  const contests = waits.filter((wait) => wait.contest);
  const others = waits.filter((wait) => !wait.contest);
  drawAll([waits, waits.map(since)], () => [
    list("Open contests", contests),
    list("Pending", others),
  ]);
  clearTimeout(timer);
  timer = setTimeout(showWaits, MINUTE_MS, table);
}

/** @param {Wait} wait */
const told = ({ html, detail, tracks }) => [
  h("p", {}, markup(html), detail && ` ${detail}`),
  tracks.map(steps),
];

/** Returns a wait's buttons. With no usual answer, the form that deals with it stands out. @param {Wait} wait @param {string} className */
function choices({ choices, more }, className) {
  const buttons = [
    ...choices.map((each) =>
      offerButton(each, { className: each.invocation.command === "yield" ? "" : className }),
    ),
    ...more.map((each) =>
      offerButton(each, { className: each.asks && !choices.length ? className : "quiet" }),
    ),
  ];
  return buttons.length > 0 && h("p", { className: "buttons" }, buttons);
}

/** @param {Wait} wait */
const since = (wait) =>
  wait.since ? `, since ${ago(Math.floor((Date.now() - wait.since * 1000) / MINUTE_MS))}` : "";

/** @param {number} minutes */
function ago(minutes) {
  if (minutes < 1) return "just now";
  if (minutes < 120) return AGO.format(-minutes, "minute");
  const hours = Math.floor(minutes / 60);
  return hours < 48 ? AGO.format(-hours, "hour") : AGO.format(-Math.floor(hours / 24), "day");
}
