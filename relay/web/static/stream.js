// Keeps one stream of events open, from the last cursor, so that no line is missed.
//
// `EventSource` gives up after an HTTP error and cannot tell a dead link from a quiet one, so each
// failure, missed heartbeat or waking makes a new one.

import { find } from "./dom.js";
import { addressOf, Failure, pause, request } from "./server.js";

const OPENING_MS = 15_000;
const SILENCE_MS = 50_000;
const sign = find("connection", HTMLElement);

/**
 * Returns a value with one piece changed. The old value is left as it was, and shares the rest.
 * @param {any} value @param {(string | number)[]} at
 * @param {{value?: unknown, start?: number, end?: number, items?: unknown[]}} change
 * @returns {any}
 */
function changed(value, [key, ...rest], change) {
  const { start, end, items } = change;
  if (key === undefined)
    return items ? [...value.slice(0, start), ...items, ...value.slice(end)] : change.value;
  const copy = Array.isArray(value) ? [...value] : { ...value };
  copy[key] = changed(value[key], rest, change);
  return copy;
}

/**
 * Returns the means to follow the tab in front from a cursor, and to stop before going to another.
 * @param {{lines: (news: News) => void, state: (state: State) => void}} handlers
 */
export function listen(handlers) {
  const otherTabs = new BroadcastChannel("streams");
  /** @type {EventSource | null} */
  let source = null;
  /** @type {EventSource | null} The last tab's. Closed early, it would show the player as away. */
  let former = null;
  /** @type {string | null} Null while no tab is followed. */
  let cursor = null;
  let failures = 0;
  let watchdog = 0;

  function close() {
    source?.close();
    source = null;
    clearTimeout(watchdog);
  }

  function closeFormer() {
    former?.close();
    former = null;
  }

  function suspend() {
    if (!former) [former, source] = [source, null];
    cursor = null;
    close();
  }

  /** @param {string} from */
  function follow(from) {
    cursor = from;
    open();
  }

  /** @param {number} ms */
  function expectEventWithin(ms) {
    clearTimeout(watchdog);
    watchdog = setTimeout(recover, ms);
  }

  function open() {
    if (cursor === null) return;
    close();
    expectEventWithin(OPENING_MS);
    otherTabs.postMessage("open");
    source = new EventSource(addressOf(`stream?after=${cursor}`));
    source.onopen = closeFormer;
    source.onerror = ({ target }) => (target === source ? recover() : closeFormer());
    on("heartbeat", () => {});
    on("lines", (news) => {
      cursor = news.cursor;
      handlers.lines(news);
    });
    /** @type {State} */
    let state;
    on("state", (whole) => {
      failures = 0;
      sign.textContent = "";
      state = whole;
      handlers.state(state);
    });
    on("patch", ({ changes }) => {
      for (const change of changes) state = changed(state, change.at, change);
      handlers.state(state);
    });
    on("end", ({ why }) => (why === "replaced" ? rest("Paused. Tap to go on.") : recover()));
  }

  /** @param {string} name @param {(data: any) => void} handle */
  function on(name, handle) {
    source?.addEventListener(name, (event) => {
      if (event.target !== source) return;
      expectEventWithin(SILENCE_MS);
      handle(JSON.parse(event.data));
    });
  }

  /** @param {string} why */
  function rest(why) {
    close();
    closeFormer();
    sign.textContent = why;
  }

  // A stream's error has no status, so a plain request finds out whether the seat has changed.
  // If it has, the page that the server now gives says so, and shows nothing of the old one.
  async function recover() {
    rest("Reconnecting…");
    await pause(failures++);
    const from = cursor;
    if (from === null) return;
    const problem = await request(`story?upto=${from}`).catch((error) => error);
    if (from !== cursor) return;
    if (problem instanceof Failure && [401, 404, 409].includes(problem.status)) location.reload();
    else if (!source) open();
  }

  // A browser allows few connections to one host, so a hidden tab makes way for another.
  otherTabs.onmessage = () => document.hidden && close();
  document.addEventListener("visibilitychange", () => document.hidden || open());
  addEventListener("pageshow", (event) => event.persisted && open());
  addEventListener("pagehide", close);
  addEventListener("online", open);
  addEventListener("pointerdown", () => source || open());
  return { follow, suspend };
}
