// The page of a seat. It loads a tab's story, then hands each event to the modules that draw it.

import "./composer.js";
import "./pause.js";
import { offerAudiences } from "./audience.js";
import { showCast } from "./cast.js";
import { showFight } from "./fight.js";
import { showGames } from "./games.js";
import { showHandouts } from "./handouts.js";
import { showLists } from "./lists.js";
import { showOverview } from "./overview.js";
import { showPacks } from "./packs.js";
import { showPane } from "./panes.js";
import { showPeople } from "./people.js";
import { noteNpcs } from "./privacy.js";
import { offerNotifications } from "./push.js";
import { showScenes } from "./scenes.js";
import { changeFound } from "./search.js";
import { playerId, scene } from "./server.js";
import { loadStory, showNews } from "./story.js";
import { listen } from "./stream.js";
import { showTabs } from "./tabs.js";
import { showWaits } from "./waits.js";

const PARTS = [
  showTabs,
  offerAudiences,
  noteNpcs,
  showCast,
  showWaits,
  showFight,
  showOverview,
  showScenes,
  showLists,
  showPacks,
  showHandouts,
  showPeople,
];

/** @type {Table | undefined} */
let table;
let sight = "";
let loads = 0;

const stream = listen({
  lines(news) {
    showNews(news);
    changeFound(news);
    if (news.lines.some(({ kind }) => kind === "pause")) showPane("story");
  },
  state(state) {
    // After an upgrade this code is out of date, and after a login the story is someone else's.
    if (state.version !== document.body.dataset.version || state.player !== playerId)
      return location.reload();
    showGames(state);
    if (!state.game) return;
    // The story still shows the words and the name of a player who has since been forgotten.
    if (table && state.game.forgotten !== table.game.forgotten) return location.reload();
    show(state);
    // Earlier lines have come into sight or left it, as when a scene is revealed.
    if (state.sight !== sight) load("unread");
    ({ sight } = state);
  },
});

/** @param {Table} state */
function show(state) {
  table = state;
  for (const showPart of PARTS) showPart(state);
}

/** Shows the tab's story afresh, and follows it from there. @param {string} at */
async function load(at) {
  const mine = ++loads;
  stream.suspend();
  const loaded = await loadStory(at);
  if (mine !== loads) return;
  sight = loaded.sight ?? sight;
  stream.follow(loaded.cursor);
}

addEventListener("scene", (event) => {
  // The last tab's buttons must not be pressed in this one while its own are on their way.
  if (table)
    show({ ...table, game: { ...table.game, scene: null }, tab: scene, waits: [], turns: null });
  load(/** @type {CustomEvent} */ (event).detail.at);
});

offerNotifications();
load("unread");
