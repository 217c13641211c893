// Every command that this page builds by itself, with the names of the arguments that it may give.
//
// `invoke` builds nothing else, and `tsc` holds each call to this table. In turn,
// tests/web/test_invocations.py holds the table to the commands of every game.

const COMMANDS = /** @type {const} */ ({
  "ask gm": ["text"],
  ban: ["person"],
  clock: ["change"],
  "clock drop": ["name"],
  draw: ["name"],
  "draw add": ["name", "items"],
  "draw deck": ["name", "items"],
  "draw drop": ["name"],
  "draw set": ["name", "items"],
  "draw shuffle": ["name"],
  edit: ["post", "text"],
  emote: ["character", "text"],
  gmnote: ["character", "text"],
  handout: ["name", "text"],
  "handout drop": ["name"],
  house: ["switch", "value"],
  "init end": [],
  invite: ["person"],
  logout: ["others"],
  merge: ["scene"],
  meter: ["character", "change"],
  "meter drop": ["character", "name"],
  next: [],
  note: ["character", "text"],
  npc: ["name", "ratings"],
  "pack add": ["name"],
  "pack drop": ["name"],
  "pack read": ["name"],
  pause: ["text"],
  play: ["name"],
  publish: [],
  retract: ["post"],
  reveal: ["entry"],
  roll: ["dice"],
  room: [],
  "rules paste": ["confirm", "text"],
  say: ["character", "text"],
  secret: ["dice"],
  set: ["character", "ratings"],
  split: ["name", "characters"],
  unban: ["person"],
  unset: ["character", "skills"],
  web: [],
  whisper: ["to", "text"],
});

// These are no scene's own, so they work in any tab, even one that is closed.
const SCENELESS = [
  "ban",
  "house",
  "invite",
  "logout",
  "merge",
  "pause",
  "publish",
  "retract",
  "room",
  "split",
  "unban",
  "web",
  "whisper",
];

/**
 * Returns an invocation of a command. Empty values are left out.
 * @template {keyof typeof COMMANDS} Name
 * @template {Record<string, string | undefined>} Given
 * @param {Name} command
 * @param {Given & Record<Exclude<keyof Given, (typeof COMMANDS)[Name][number]>, never>} [values]
 * @param {string} acting The character to run it as.
 * @returns {Invocation}
 */
export function invoke(command, values, acting = "") {
  /** @type {readonly string[]} */
  const names = COMMANDS[command];
  const given = names.map((name) => [name, values?.[name]]).filter(([, value]) => value);
  const within = SCENELESS.includes(command) ? "main" : undefined;
  return { command, arguments: Object.fromEntries(given), acting, within };
}
