// Sends posts one at a time, in order, until each is answered, and shows those still unsent.
//
// A post keeps its id through retries and reloads, so the server acts on it once.

import { dialogClosed } from "./dialog.js";
import { button, h, region } from "./dom.js";
import { showCredential } from "./links.js";
import { save, saved } from "./saved.js";
import { Failure, gameId, pause, request } from "./server.js";

const STALE_MS = 10 * 60_000;

/**
 * @typedef {object} Unsent
 * @property {string} id
 * @property {Post} post
 * @property {string} label
 * @property {number} at
 * @property {number} failures
 * @property {string} [held] Why it is no longer being tried.
 * @property {(answer: Answer | null) => void} [settle]
 */

/** @type {Unsent[]} */
let queue = saved("unsent ").sort((a, b) => a.at - b.at);
/** @type {Promise<void> | null} */
let sending = null;
const draw = region("unsent");

/**
 * @param {Post} post
 * @param {string} label What stands for it while it is unsent.
 * @returns {Promise<Answer | null>} Null if the server would not take it.
 */
export function send(post, label) {
  const id = crypto.getRandomValues(new Uint32Array(4)).join("-");
  return new Promise((settle) => {
    const unsent = { id, post, label, at: Date.now(), failures: 0, settle };
    queue.push(unsent);
    save(`unsent ${id}`, unsent);
    flush();
  });
}

const next = () => queue.find((unsent) => !unsent.held);

/** Once all is sent, and any key in the answers has been read. @param {number} id */
export async function goToGame(id) {
  await sending;
  await dialogClosed();
  location.assign(`../${id}/`);
}

function flush() {
  show();
  if (next()) sending ??= sendAll();
}

async function sendAll() {
  for (let unsent = next(); unsent; unsent = next()) await attempt(unsent);
  sending = null;
}

/** @param {Unsent} unsent */
async function attempt(unsent) {
  /** @type {Answer | Failure} */
  const answer = await request("post", { id: unsent.id, ...unsent.post }).catch((error) => error);
  if (!(answer instanceof Failure)) {
    drop(unsent, answer);
    answer.lines.filter((line) => line.kind === "credential").forEach(showCredential);
    if (answer.game && answer.game !== gameId) goToGame(answer.game);
    return;
  }
  unsent.failures++;
  if (!answer.temporary) {
    unsent.held = answer.message;
    unsent.settle?.(null);
  }
  show();
  if (!unsent.held) await pause(unsent.failures);
}

/** @param {Unsent} unsent @param {Answer | null} answer */
function drop(unsent, answer) {
  queue = queue.filter((each) => each !== unsent);
  save(`unsent ${unsent.id}`, null);
  unsent.settle?.(answer);
  show();
}

function show() {
  draw(queue, () => queue.map(row));
}

/** @param {Unsent} unsent */
function row(unsent) {
  const stuck = unsent.held || queue.some((each) => each.failures && !each.held);
  const again = () => {
    unsent.held = "";
    flush();
  };
  return h(
    "div",
    { className: stuck ? "unsent" : "unsent sending" },
    h("p", { dir: "auto" }, unsent.label),
    h("b", { className: "mark" }, stuck ? "Unsent" : "Sending"),
    stuck && h("small", {}, unsent.held || "It will go when the server answers."),
    unsent.held && button("Send again", again, { className: "quiet" }),
    stuck && button("Discard", () => drop(unsent, null), { className: "quiet" }),
  );
}

// All are held if one is, or the later ones would overtake it.
if (queue.some((unsent) => Date.now() - unsent.at > STALE_MS)) {
  for (const unsent of queue) unsent.held = "The story may have moved on.";
}
flush();
