// The box named Message: its draft, its keys, sending, and editing a post.
//
// While a post is being edited the box holds that, and the draft waits until the edit is over. Each
// tab of the game has a draft of its own, so that what was written for one is never sent in another.

import {
  choose,
  chosen,
  isCommand,
  postOf,
  privateAudience,
  showSign,
  signOf,
} from "./audience.js";
import { fillScreen, fillsScreen, fitBox, showLimit } from "./box.js";
import { invoke } from "./commands.js";
import { complete, takesKey } from "./completion.js";
import { find } from "./dom.js";
import { send, setAside } from "./outbox.js";
import { showPreview } from "./preview.js";
import { ofScene, save, saved } from "./saved.js";
import { prefix } from "./server.js";
import { goToEnd } from "./story.js";
import { askForDice } from "./tray.js";

const COMPOSING = 229; // Safari's only sign that an Enter confirms a word in an input method.
const EDIT_SIGN = "This replaces your post. An edit rolls nothing.";
const EMPTY_EDIT_SIGN = "To remove the post, press Cancel and then Remove.";
const form = find("composer", HTMLFormElement);
const box = find("message", HTMLTextAreaElement);
const sendButton = find("send", HTMLElement);

const touchScreen = matchMedia("(pointer: coarse)");
/** @type {Completions["command"]} The last command that the server recognised. */
let known = null;
/** @type {Editing | undefined} */
let editing;
let draft = "";
/** @type {Map<string, string>} What this tab last saved, as JSON, by name. */
const kept = new Map();

const isEdited = () => editing && box.value.trim() !== editing.original.trim();
const holdsCommand = () => !editing && isCommand(box.value.trimStart());

/** Returns what Send or Save would post. */
function outgoing() {
  const text = box.value.trim();
  return editing ? { invocation: invoke("edit", { post: editing.post, text }) } : postOf(text);
}

/**
 * Saves a value if it has changed in this tab, so that an idle tab never wipes another's writing.
 * @param {string} name @param {unknown} value
 */
function keep(name, value) {
  const key = ofScene(name);
  if (kept.get(key) !== JSON.stringify(value)) save(key, value);
  kept.set(key, JSON.stringify(value));
}

/** Returns what `keep` was last given, even in a browser that stores nothing. @param {string} name */
function lastKept(name) {
  const json = kept.get(ofScene(name));
  return json ? JSON.parse(json) : saved(ofScene(name))[0];
}

/** Fills the box with the tab's draft or edit. @param {string} typed What to take for its draft. */
function restore(typed) {
  const [savedDraft, savedEdit] = [lastKept("draft"), lastKept("edit")];
  editing = undefined;
  // A browser may have put the text of an edit back in the box itself, which is no draft.
  box.value = (!savedEdit && typed) || (savedDraft?.text ?? "");
  choose({ to: "table", voice: "", ...savedDraft });
  if (savedEdit) write(savedEdit.text, savedEdit.editing);
}

function changed() {
  const text = box.value.trimStart();
  if (!editing) draft = box.value;
  keep("draft", { text: draft, ...chosen() });
  if (editing) keep("edit", { text: box.value, editing });
  form.classList.toggle("editing", Boolean(editing));
  sendButton.textContent = editing ? "Save" : "Send";
  fitBox();
  showLimit(outgoing());
  const command = text.startsWith(`${prefix}${known?.name} `) ? known : null;
  showSign(editing ? ["table", text ? EDIT_SIGN : EMPTY_EDIT_SIGN] : signOf(text, command));
  complete(holdsCommand() ? box.value.slice(0, box.selectionStart) : "", (command) => {
    known = command;
    showSign(signOf(text, command));
  });
}

/** @param {string} text @param {Editing} [post] The post that the text is to replace, if any. */
function write(text, post) {
  if (editing) keep("edit", null);
  editing = post;
  box.value = text;
  changed();
}

/** Gives the box back to the draft. Any changes to a post wait under the story. */
function setEditAside() {
  if (isEdited()) setAside(box.value, { ...chosen(), editing });
  write(draft);
}

function sendDraft() {
  const address = chosen();
  /**
   * Puts refused text back in the box, unless that is in use or would now go to someone else.
   * @param {string} refused
   */
  function takeBack(refused) {
    const isFree = !editing && !box.value && JSON.stringify(address) === JSON.stringify(chosen());
    if (isFree) write(refused);
    return isFree;
  }
  send(outgoing(), box.value.trim(), { typed: true, address, takeBack });
  write("");
  if (address.to === "ask") choose({ to: "table" });
  goToEnd();
}

function saveEdit() {
  const [address, draftBefore] = [{ ...chosen(), editing }, draft];
  /**
   * Opens a refused edit again, unless the player has gone on writing or may be about to whisper.
   * @param {string} refused
   */
  function takeBack(refused) {
    const isFree = !editing && draft === draftBefore && !privateAudience();
    if (isFree) write(refused, address.editing);
    goToEnd(); // The reason is there.
    return isFree;
  }
  if (isEdited()) send(outgoing(), box.value.trim(), { typed: true, address, takeBack });
  write(draft);
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (!box.value.trim()) return;
  fillScreen(false);
  if (editing) saveEdit();
  else sendDraft();
});

// A line of the story or the outbox hands over text to be mended. Unless that is a post's, it
// changes places with any draft.
addEventListener("edit", (event) => {
  const { text, editing: post, ...address } = /** @type {CustomEvent} */ (event).detail;
  const isOpenAlready = post && post.post === editing?.post && text === editing?.original;
  if (!isOpenAlready) {
    setEditAside();
    if (!post && draft.trim()) setAside(draft, chosen());
    write(text, post);
    if (!post) choose(address);
  }
  box.focus();
});
// What is typed after Reply or Whisper must not end up in a post that the table reads.
addEventListener("compose", setEditAside);

box.addEventListener("keydown", (event) => {
  if (event.isComposing || event.keyCode === COMPOSING) return;
  // A phone has no Shift+Enter, so there Enter starts a new line of prose, as on a full screen.
  const breaksLine = event.shiftKey || ((touchScreen.matches || fillsScreen()) && !holdsCommand());
  if (takesKey(event)) event.preventDefault();
  else if (event.key === "Escape") fillScreen(false);
  else if (event.key === "Enter" && (event.ctrlKey || event.metaKey || !breaksLine)) {
    event.preventDefault();
    form.requestSubmit();
  }
});
box.addEventListener("input", changed);
form.addEventListener("change", (event) => event.target === box || changed());
sendButton.addEventListener("mousedown", (event) => event.preventDefault()); // The keyboard stays up.
find("dice", HTMLElement).addEventListener("click", askForDice);
find("preview", HTMLElement).addEventListener("click", async () => {
  if (await showPreview(outgoing(), sendButton.textContent ?? "")) form.requestSubmit();
});
find("cancel", HTMLElement).addEventListener("click", () => {
  write(draft);
  box.focus();
});

addEventListener("scene", () => restore(""));
restore(box.value);
