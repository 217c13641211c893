// All that the table can be used without. It loads once the story and the sheet are shown.

import { showFight } from "./fight.js";
import { showGames } from "./games.js";
import { showHandouts } from "./handouts.js";
import { showLists } from "./lists.js";
import { showOverview } from "./overview.js";
import { showPacks } from "./packs.js";
import { showPeople } from "./people.js";
import { offerNotifications } from "./push.js";
import { showScenes } from "./scenes.js";
import { showWaits } from "./waits.js";

export { changeFound } from "./search.js";

const PARTS = [
  showWaits,
  showFight,
  showOverview,
  showScenes,
  showLists,
  showPacks,
  showHandouts,
  showPeople,
];

/** @param {State} state */
export function showExtras(state) {
  showGames(state);
  if (state.game) for (const showPart of PARTS) showPart(state);
}

offerNotifications();
