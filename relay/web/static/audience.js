// Who will see a message and in whose voice, and so what is posted for it.
//
// While a whisper is chosen, everything is whispered, even what looks like a command. A choice stays
// on offer when its person leaves, so that a secret never falls back to the table.

import { invoke } from "./commands.js";
import { fill, find, h } from "./dom.js";
import { showPane } from "./panes.js";
import { prefix, scene } from "./server.js";
import { currentTab } from "./tabs.js";

const WHISPER = "whisper ";
const ACTION = "/me ";
const to = find("to", HTMLSelectElement);
const voice = find("voice", HTMLSelectElement);
const sign = find("sign", HTMLElement);
const form = find("composer", HTMLFormElement);

/** @type {string[]} */
let gms = [];
let offered = "";
/** The character whose words plain prose is, by `!voice`, or "". */
let usualVoice = "";
/** @type {string[]} Those whom a leading `Name:` makes the speaker, while there is a `!voice`. */
let ownVoices = [];
/** @type {Tab | undefined} */
let tab;

export const chosen = () => ({ to: to.value, voice: voice.value });

/** Returns who alone is to see what is sent, or "" if that is the whole table. */
export function privateAudience() {
  const names = recipients();
  return names ? names.join(" and ") || "the GMs" : "";
}

/** Returns whether To names just those who see a secret roll. */
export const isForGms = () => recipients()?.join() === gms.join();

/** Returns the character chosen under As, which counts only while To is the table. */
export const speaker = () => (to.value === "table" ? voice.value : "");

/** @param {Partial<Address>} choice */
export function choose(choice) {
  if (choice.to !== undefined) select(to, choice.to);
  if (choice.voice !== undefined) select(voice, choice.voice);
  to.options[0]?.replaceChildren(labelOf("table"));
  form.dispatchEvent(new Event("change"));
}

/** @param {string} name */
export const whisperTo = (name) => begin({ to: WHISPER + name });

/** @param {string} name */
export const speakAs = (name) => begin({ to: "table", voice: name });

/** @param {Partial<Address>} choice */
function begin(choice) {
  dispatchEvent(new Event("compose"));
  choose(choice);
  showPane("story");
  find("message", HTMLElement).focus();
}

/** @param {Table} table */
export function offerAudiences(table) {
  const { here, me } = table;
  const cast = table.cast.filter((each) => each.present);
  tab = currentTab(table);
  const others = here.filter((person) => !person.me && person.takes_part);
  gms = others.filter((person) => person.gm).map((person) => person.name);
  const whispers = others.map((person) => WHISPER + person.name);
  const forGms = me.gm ? ["gms"] : ["ask", "gms"];
  const audiences = ["table", "aside", ...(gms.length ? forGms : []), ...whispers];
  const voices = cast.filter((each) => each.controlled && each.in_play).map((each) => each.name);
  usualVoice = me.voice ?? "";
  ownVoices = cast
    .filter((each) => each.in_play && (each.mine || (each.npc && me.gm)))
    .map((each) => each.name);
  const usual = usualVoice ? `${usualVoice} (${prefix}voice)` : me.name;
  const offer = JSON.stringify([audiences, voices, usual, scene, tab.open, tab.watched]);
  if (offered === offer) return;
  offered = offer;
  const before = chosen();
  fill(to, ...audiences.map((value) => new Option(labelOf(value), value)));
  fill(voice, new Option(usual, ""), ...voices.map((name) => new Option(name, name)));
  choose(before);
}

/** @param {string} text */
export const isCommand = (text) => !recipients() && withPrefix(text).startsWith(prefix);

/** Returns the text with the prefix in place of the slash that other bots take. @param {string} text */
const withPrefix = (text) => text.replace(/^\/(?!me\b)(?=[a-z]+(\s|$))/i, () => prefix);

/** @param {string} text @returns {Post} */
export function postOf(text) {
  const names = recipients();
  if (names) return { invocation: invoke("whisper", { to: names.join(", "), text }) };
  if (isCommand(text)) return { text: withPrefix(text) };
  if (to.value === "aside") return { text: asAside(text) };
  if (to.value === "ask") return { invocation: invoke("ask gm", { text }) };
  if (!voice.value) return { text };
  const character = voice.value;
  const invocation = text.startsWith(ACTION)
    ? invoke("emote", { character, text: text.slice(ACTION.length) })
    : invoke("say", { character, text });
  return { invocation };
}

/** Wraps each line as an aside, so that none is run as a command. @param {string} text */
const asAside = (text) => text.replace(/\)(?=\))/g, ") ").replace(/\S.*/g, "(( $& ))");

/** Shows the line under the box. @param {[string, string]} sign Its tone and its words. */
export function showSign([tone, words]) {
  form.dataset.tone = tone;
  voice.disabled = to.value !== "table";
  if (sign.textContent !== words) fill(sign, h("bdi", {}, words));
}

/**
 * Returns the tone and the words that say who will see the text.
 * @param {string} text @param {Completions["command"]} command The command that the text begins with.
 * @returns {[string, string]}
 */
export function signOf(text, command) {
  if (recipients()) return ["private", `Only ${privateAudience()} will see this.`];
  if (tab?.open === false) return ["closed", "This scene is closed to you. Nobody will get this."];
  const tone = scene ? "scene" : "table";
  const table = scene ? `Everyone in ${scene}` : "The table";
  const everyone = scene
    ? `Only those in ${scene}${tab?.watched ? " or its room" : ""}`
    : "Everyone";
  if (isCommand(text)) {
    if (!command) return [tone, `A command. ${table} may see it.`];
    const later = text.trim().split("\n").slice(1);
    if (later.some((line) => !command.takes_lines || line.trim().startsWith(prefix)))
      return [tone, `${table} may see the lines after the first.`];
    if (command.name === "whisper") return ["private", "Only those you name will see this."];
    if (command.name === "secret") return ["private", "Only you and the GMs will see this."];
    if (command.audience !== "table") return ["private", "The table will not see what you type."];
    if (command.whole_game) return ["table", "The whole table may see the result."];
    return [tone, `${table} will see the result, unless it is a GM's secret.`];
  }
  if (to.value === "aside")
    return ["aside", `${everyone} ${scene ? "see" : "sees"} this, but the story leaves it out.`];
  if (to.value === "ask") return [tone, `${everyone} will see this, and the game waits on the GM.`];
  const isNamed = (/** @type {string} */ name) =>
    text.toLowerCase().startsWith(`${name.toLowerCase()}:`);
  const name = voice.value || (usualVoice && (ownVoices.find(isNamed) ?? usualVoice));
  return [tone, `${everyone} will see this${name && `, as ${name}'s words`}.`];
}

function recipients() {
  if (to.value === "gms") return gms;
  return to.value.startsWith(WHISPER) ? [to.value.slice(WHISPER.length)] : null;
}

/** @param {string} value */
function labelOf(value) {
  const fixed = {
    table: scene || "The table",
    aside: "An aside",
    ask: "Ask the GM",
    gms: "The GMs",
  }[value];
  return fixed ?? value.replace(WHISPER, "Whisper: ");
}

/** @param {HTMLSelectElement} list @param {string} value */
function select(list, value) {
  if (![...list.options].some((option) => option.value === value)) {
    list.add(new Option(list === to ? labelOf(value) : value, value));
  }
  list.value = value;
}
