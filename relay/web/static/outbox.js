// Sends posts one at a time, in order, until each is answered, and shows those still unsent.
//
// A post keeps its id through retries and reloads, so the server acts on it once.

import { button, h, region } from "./dom.js";
import { showCredential } from "./links.js";
import { save, saved } from "./saved.js";
import { Failure, gameId, pause, request } from "./server.js";

const STALE_MS = 10 * 60_000;

/**
 * @typedef {object} Letter
 * @property {string} id
 * @property {Post} post
 * @property {string} label
 * @property {number} at
 * @property {number} failures
 * @property {string} [held] Why it is no longer being tried.
 * @property {(answer: Answer | null) => void} [settle]
 */

/** @type {Letter[]} */
let letters = saved("unsent ").sort((a, b) => a.at - b.at);
let sending = false;
const draw = region("unsent");

/**
 * @param {Post} post
 * @param {string} label What stands for it while it is unsent.
 * @returns {Promise<Answer | null>} Null if the server would not take it.
 */
export function send(post, label) {
  const id = crypto.getRandomValues(new Uint32Array(4)).join("-");
  return new Promise((settle) => {
    const letter = { id, post, label, at: Date.now(), failures: 0, settle };
    letters.push(letter);
    save(`unsent ${id}`, letter);
    flush();
  });
}

const next = () => letters.find((letter) => !letter.held);

async function flush() {
  show();
  if (sending) return;
  sending = true;
  for (let letter = next(); letter; letter = next()) await attempt(letter);
  sending = false;
}

/** @param {Letter} letter */
async function attempt(letter) {
  /** @type {Answer | Failure} */
  const answer = await request("post", { id: letter.id, ...letter.post }).catch((error) => error);
  if (!(answer instanceof Failure)) {
    drop(letter, answer);
    answer.lines.filter((line) => line.kind === "credential").forEach(showCredential);
    if (answer.game && answer.game !== gameId) location.assign(`../${answer.game}/`);
    return;
  }
  letter.failures++;
  if (!answer.passing) {
    letter.held = answer.message;
    letter.settle?.(null);
  }
  show();
  if (!letter.held) await pause(letter.failures);
}

/** @param {Letter} letter @param {Answer | null} answer */
function drop(letter, answer) {
  letters = letters.filter((each) => each !== letter);
  save(`unsent ${letter.id}`, null);
  letter.settle?.(answer);
  show();
}

function show() {
  draw(letters, () => letters.map(row));
}

/** @param {Letter} letter */
function row(letter) {
  const stuck = letter.held || letters.some((each) => each.failures && !each.held);
  const again = () => {
    letter.held = "";
    flush();
  };
  return h(
    "div",
    { className: stuck ? "unsent" : "unsent sending" },
    h("p", { dir: "auto" }, letter.label),
    h("b", { className: "mark" }, stuck ? "Unsent" : "Sending"),
    stuck && h("small", {}, letter.held || "It will go when the server answers."),
    letter.held && button("Send again", again, { className: "quiet" }),
    stuck && button("Discard", () => drop(letter, null), { className: "quiet" }),
  );
}

// All are held if one is, or the later ones would overtake it.
if (letters.some((letter) => Date.now() - letter.at > STALE_MS)) {
  for (const letter of letters) letter.held = "The story may have moved on.";
}
flush();
