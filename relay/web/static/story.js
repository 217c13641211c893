// The story: one unbroken stretch of its lines, and how far the player has read.
//
// The stretch grows a page at a time at either end, and takes the stream's lines once it reaches
// the present. Pages stop at the stream's cursor and take turns with its news, so no line falls
// between the two. They go in elements that screen readers do not announce.

import { find, h } from "./dom.js";
import { rowOf } from "./lines.js";
import { storyIsSeen } from "./panes.js";
import { getWithRetries, scene } from "./server.js";

const NEAR_END_PX = 40;
const MOST_COUNTED = 999;
const MOST_ROWS_AHEAD = 200; // Past this many unread rows, news is left to be loaded as pages.
const READ_DELAY_MS = 800;

const scroller = find("scroller", HTMLElement);
const log = find("story", HTMLElement);
const earlierButton = find("earlier", HTMLButtonElement);
const laterButton = find("later", HTMLButtonElement);
const latestButton = find("latest", HTMLButtonElement);
const skippedBar = find("skipped", HTMLElement);
const unreadButton = find("first-unread", HTMLButtonElement);
const badge = find("story-badge", HTMLElement);
const mark = h("p", { className: "first-unread label" }, "New");
const title = document.title;

/** @type {Map<string, {row: HTMLElement, before?: Line}>} */
const shown = new Map();
/** @type {Line[]} The stretch's lines that the read mark has yet to pass, in order. */
let ahead = [];
/** @type {Line | undefined} The line ahead whose top has been on the screen. */
let begun;
/** @type {Line | undefined} */
let newest;
/** @type {Line | undefined} The first unseen arrival, which following must not scroll past. */
let stop;
/** @type {string | null} */
let earlier = null;
/** @type {string | null} Null if the stretch reaches the present. */
let later = null;
let skipped = false; // Whether there are unread lines before the stretch.
let cursor = "";
let readTo = "";
let saved = "";
let unread = 0;
let following = false;
let lastTop = 0;
let readTimer = 0;
let turns = Promise.resolve();
let tab = scene; // The one whose story this is, which may not be in front any more.
/** @type {string | undefined} */
let sight;
let loads = 0; // How many tabs are still to be loaded. Until then the story is out of sight.

/**
 * Shows the story of the tab in front. Returns the cursor that news comes after, and the server's
 * `sight` if it answered.
 * @param {string} at As for `openAt`.
 * @param {StoryPage} [page] The page that opens there, if it is at hand.
 */
export async function loadStory(at, page) {
  const wanted = scene;
  loads++;
  log.ariaBusy = "true";
  await inTurn(async () => {
    await saveMark();
    [tab, cursor, readTo, saved, unread, sight] = [wanted, "", "", "", 0, undefined];
    clear();
    await open(at, page).finally(() => {
      log.ariaBusy = --loads ? "true" : null;
    });
  });
  return { cursor, sight };
}

/** Shows the story around a line. @param {string} at A bookmark, "unread", or "" for the end. */
export const openAt = (at) => inTurn(() => open(at));

/** Appends a stream's new lines, and replaces or removes those that have changed. @param {News} news */
export function showNews(news) {
  inTurn(() => {
    if (!later && !skipped && ahead.length > MOST_ROWS_AHEAD) later = cursor;
    for (const line of news.lines.filter(({ id }) => !shown.has(id))) arrive(line);
    for (const { id, line } of news.changed) {
      const old = shown.get(id);
      // The dice of retracted prose take its place, unless they have come as a line of their own.
      const successor = line && (line.id === id || !shown.has(line.id)) ? line : null;
      if (successor) old?.row.after(remember(successor, old.before));
      old?.row.remove();
      replaceUnread(id, successor);
    }
    ({ cursor } = news);
  });
}

export function goToEnd() {
  inTurn(async () => {
    if (later) await open("");
    [following, stop] = [true, undefined];
  });
}

/** Changes the stretch once all earlier changes are done. @param {() => unknown} change */
function inTurn(change) {
  turns = turns.then(change).then(settle).catch(reportError);
  return turns;
}

/** Fetches a page, and takes its count of unread lines. @param {Record<string, string>} query */
async function fetchPage(query) {
  await saveMark();
  const asked = new URLSearchParams(cursor ? { ...query, now: cursor } : query);
  const before = unread;
  /** @type {StoryPage} */
  const page = await getWithRetries(`story?${asked}`, undefined, tab);
  return counted(page, before - unread || 0);
}

/** Takes a page's count of unread lines, and returns the page. @param {StoryPage} page */
function counted(page, readMeanwhile = 0) {
  unread = page.unread > MOST_COUNTED ? Infinity : page.unread - readMeanwhile;
  return page;
}

/** Replaces the stretch with the page around a line. @param {string} at @param {StoryPage} [given] */
async function open(at, given) {
  const page = given ? counted(given) : await fetchPage(at ? { at } : {});
  cursor ||= page.cursor;
  clear();
  ({ earlier, skipped, sight } = page);
  append(page);
  showEdges();
  placeMark();
  const target = rowFor(page.target);
  if (target && at !== "unread") target.ariaCurrent = "true";
  scroller.scrollTop = target ? topFor(target) : scroller.scrollHeight;
  following = at ? !later && isAtEnd() : true;
}

function clear() {
  shown.clear();
  log.replaceChildren();
  [ahead, newest, stop, earlier, later] = [[], undefined, undefined, null, null];
}

/** @param {StoryPage} page */
function append(page) {
  const lines = page.lines.filter(({ id }) => !shown.has(id));
  log.append(h("div", { ariaLive: "off" }, lines.map(rememberLast)));
  ({ later } = page);
}

/** Adds earlier lines without moving the view. @param {StoryPage} page */
function prepend(page) {
  const lines = page.lines.filter(({ id }) => !shown.has(id));
  const fromEnd = scroller.scrollHeight - scroller.scrollTop;
  const rows = lines.map((line, index) => remember(line, lines[index - 1]));
  log.prepend(h("div", { ariaLive: "off" }, rows));
  const wasSkipped = skipped;
  if (wasSkipped) [ahead, skipped] = [[...lines, ...ahead], page.skipped];
  if (wasSkipped) placeMark();
  ({ earlier } = page);
  showEdges();
  scroller.scrollTop = scroller.scrollHeight - fromEnd;
}

/** Counts a line from the stream, and shows it if the stretch reaches it. @param {Line} line */
function arrive(line) {
  if (!later) {
    const row = rememberLast(line);
    row.classList.add("fresh");
    log.append(row);
    if (line.unread) stop ??= line;
    if (line.unread && !unread && !(following && isWatched())) row.before(mark);
    if (line.mine && row.querySelector(".roll") && document.hasFocus())
      [following, stop] = [true, undefined];
  }
  if (line.unread) unread++;
}

/**
 * Puts another line in the place of an unread one. With none, that stops counting as unread.
 * @param {string} id @param {Line | null} successor
 */
function replaceUnread(id, successor) {
  const line = ahead.find((each) => each.unread && each.id === id);
  if (!line) return;
  if (successor) line.id = successor.id;
  else {
    line.unread = false;
    unread = Math.max(unread - 1, 0);
    if (stop === line) stop = ahead.slice(ahead.indexOf(line)).find((each) => each.unread);
  }
}

/** Returns a new row for a line, and keeps it by the line's id. @param {Line} line @param {Line} [before] */
function remember(line, before) {
  const row = rowOf(line, before);
  shown.set(line.id, { row, before });
  return row;
}

/** Returns a new row for a line that ends the stretch. @param {Line} line */
function rememberLast(line) {
  const row = remember(line, newest);
  newest = line;
  ahead.push(line);
  return row;
}

/** Returns the row of the line with this id, unless it has been removed. @param {string | null} [id] */
function rowFor(id) {
  const row = shown.get(id ?? "")?.row;
  return row?.isConnected ? row : undefined;
}

const firstUnreadRow = () => rowFor(ahead.find((line) => line.unread)?.id);
const topFor = (/** @type {HTMLElement} */ row) => row.offsetTop - NEAR_END_PX;
const isWatched = () => storyIsSeen() && !document.querySelector("dialog[open]");
const isAtEnd = () =>
  scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < NEAR_END_PX;

function placeMark() {
  if (!skipped) firstUnreadRow()?.before(mark);
}

function showEdges() {
  earlierButton.hidden = !earlier;
  laterButton.hidden = !later;
}

/** Scrolls to the end, or stops following at the first unseen line if that would leave the screen. */
function follow() {
  const row = rowFor(stop?.id);
  scroller.scrollTop = scroller.scrollHeight;
  if (row && row.offsetTop < scroller.scrollTop) {
    if (!skipped && row === firstUnreadRow()) placeMark();
    scroller.scrollTop = topFor(row);
    following = false;
  }
  if (!row || isWatched()) stop = undefined;
}

/** Moves the read mark past each next line whose top and foot have both been on the screen. */
function readOn() {
  const view = scroller.getBoundingClientRect();
  const isInView = (/** @type {number} */ y) => y >= view.top - 1 && y <= view.bottom + 1;
  for (let line = ahead[0]; line; line = ahead[0]) {
    const box = line.unread && rowFor(line.id)?.getBoundingClientRect();
    if (box && isInView(box.top)) begun = line;
    if (box && !(begun === line && isInView(box.bottom))) return;
    if (line.unread) unread = Math.max(unread - 1, 0);
    readTo = line.cursor ?? readTo;
    ahead.shift();
  }
  if (!later) [readTo, unread] = [cursor, 0];
}

/** Brings the scroll position, the read mark and the unread counts up to date. */
function settle() {
  if (!cursor || loads) return;
  showEdges();
  if (later) following = false;
  if (following) follow();
  lastTop = scroller.scrollTop;
  if (!skipped && isWatched()) readOn();
  if (readTo !== saved) readTimer ||= setTimeout(saveMark, READ_DELAY_MS);
  const next = firstUnreadRow();
  const isPassed = next && next.offsetTop + next.offsetHeight < scroller.scrollTop;
  const count = unread > MOST_COUNTED ? `${MOST_COUNTED}+` : String(unread);
  skippedBar.hidden = !(skipped || isPassed);
  unreadButton.textContent = `Back to ${count} unread`;
  latestButton.hidden = following;
  latestButton.textContent = unread && skippedBar.hidden ? `${count} new` : "Latest";
  badge.textContent = unread ? count : "";
  document.title = unread ? `(${count}) ${title}` : title;
}

async function saveMark() {
  clearTimeout(readTimer);
  readTimer = 0;
  if (readTo === saved) return;
  saved = readTo;
  await getWithRetries("read", { cursor: saved }, tab).catch(() => {}); // The stream notices a lost seat.
}

/** Loads a page when a button is pressed or nears the screen. @param {HTMLElement} edge @param {() => unknown} load */
function loadsAt(edge, load) {
  const nearing = new IntersectionObserver((seen) => seen.at(-1)?.isIntersecting && edge.click(), {
    root: scroller,
    rootMargin: "400px",
  });
  edge.addEventListener("click", async () => {
    nearing.unobserve(edge);
    await inTurn(load);
    nearing.observe(edge); // This reports afresh, in case the page was too short to move it away.
  });
  nearing.observe(edge);
}

loadsAt(earlierButton, async () => earlier && prepend(await fetchPage({ upto: earlier })));
loadsAt(laterButton, async () => later && append(await fetchPage({ after: later })));
scroller.addEventListener("scroll", () => {
  // A scroller that grows, as when a long message leaves the box, moves up but stays at its end.
  const movedUp = scroller.scrollTop < lastTop;
  const gap = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight;
  if (movedUp && gap > 1) following = false;
  else if (!following && scroller.scrollTop !== lastTop && isAtEnd())
    [following, stop] = [true, undefined];
  settle();
});
const resizing = new ResizeObserver(() => requestAnimationFrame(settle));
for (const each of [scroller, ...scroller.children]) resizing.observe(each);
latestButton.addEventListener("click", goToEnd);
unreadButton.addEventListener("click", () => openAt("unread"));
find("all-read", HTMLButtonElement).addEventListener("click", () =>
  inTurn(() => {
    [ahead, skipped, readTo, unread] = [[], false, cursor, 0];
    return open("");
  }),
);
addEventListener("pane", settle);
addEventListener("pagehide", saveMark);
document.addEventListener("close", settle, { capture: true });
document.addEventListener("visibilitychange", settle);
