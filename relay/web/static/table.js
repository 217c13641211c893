// The page of a seat. It shows the story and the state that came with it, then hands each event to
// the modules that draw it. A slow link waits for every module imported here, so the rest are in
// `extras.js`.

import "./composer.js";
import "./pause.js";
import { offerAudiences } from "./audience.js";
import { showCast } from "./cast.js";
import { find } from "./dom.js";
import { showPane } from "./panes.js";
import { noteNpcs } from "./privacy.js";
import { getWithRetries, pause, playerId, scene } from "./server.js";
import { loadStory, showNews } from "./story.js";
import { listen } from "./stream.js";
import { showTabs } from "./tabs.js";

const PARTS = [showTabs, offerAudiences, noteNpcs, showCast];

/** @type {{story: StoryPage, state: State}} */
const first = JSON.parse(find("first", HTMLScriptElement).text);
/** @type {typeof import("./extras.js") | undefined} */
let extras;
let shown = first.state;
let { sight } = first.story;
let loads = 0;

const stream = listen({
  lines(news) {
    showNews(news);
    extras?.changeFound(news);
    if (news.lines.some(({ kind }) => kind === "pause")) showPane("story");
  },
  state(state) {
    // After an upgrade this code is out of date, and after a login the story is someone else's.
    if (state.version !== document.body.dataset.version || state.player !== playerId)
      return location.reload();
    // The story still shows the words and the name of a player who has since been forgotten.
    if (state.game?.forgotten !== shown.game?.forgotten) return location.reload();
    show(state);
    if (!state.game) return;
    // Earlier lines have come into sight or left it, as when a scene is revealed.
    if (state.sight !== sight) load("unread");
    ({ sight } = state);
  },
});

/** @param {State} state */
function show(state) {
  shown = state;
  if (state.game) for (const showPart of PARTS) showPart(state);
  extras?.showExtras(state);
}

/**
 * Shows the tab's story afresh, and follows it from there.
 * @param {string} at @param {StoryPage} [page] The page that opens there, if it is at hand.
 */
async function load(at, page) {
  const mine = ++loads;
  stream.suspend();
  const loaded = await loadStory(at, page);
  if (mine !== loads) return;
  sight = loaded.sight ?? sight;
  stream.follow(loaded.cursor);
}

/** A browser never tries a failed module again, so the page reloads once the server answers. */
async function loadExtras() {
  extras = await import("./extras.js").catch(async (error) => {
    reportError(error);
    await pause(Infinity);
    await getWithRetries("state").finally(() => location.reload());
    return undefined;
  });
  extras?.showExtras(shown);
}

addEventListener("scene", (event) => {
  // The last tab's buttons must not be pressed in this one while its own are on their way.
  if (shown.game)
    show({ ...shown, game: { ...shown.game, scene: null }, tab: scene, waits: [], turns: null });
  load(/** @type {CustomEvent} */ (event).detail.at);
});

show(first.state);
load("unread", first.story).then(loadExtras);
