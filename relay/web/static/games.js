// What belongs to the player and not to one table: a tab for each game, new games, other devices.

import { invoke } from "./commands.js";
import { button, h, named, part, region } from "./dom.js";
import { formButton } from "./filling.js";
import { ask, commandButton, hint } from "./forms.js";
import { goToGame } from "./outbox.js";
import { gameId } from "./server.js";

const drawTabs = region("games");
const drawAccount = region("account");
const drawLobby = region("lobby");
const NO_SEAT = "You have no seat at an open game. To join one, ask its GM for a link.";
const LOG_OUT = "This ends your other logins and browsers, and gives you a new key.";
let hadNoGame = false;

/** @param {State} state */
export function showGames(state) {
  const { games, game, me } = state;
  const hasOthers = game && games.some(({ id }) => id !== gameId);
  const tabs = games.map((each) => (each.id === gameId ? { id: each.id, name: each.name } : each));
  drawTabs(tabs, () => hasOthers && tabs.map(tab));
  if (!state.game) showLobby(state);
  const logOut = () =>
    ask("Log out other devices", [hint(LOG_OUT)], {
      "Log them out": () => invoke("logout", { others: "others" }),
    });
  drawAccount(me.name, () =>
    part(
      "Your seat",
      h(
        "p",
        { className: "buttons" },
        commandButton({ label: "Use another device", invocation: invoke("web") }),
        formButton("New key", "key", { pane: "" }),
        button("Log out other devices", logOut),
      ),
      game && h("p", {}, h("a", { href: "../0/" }, "All your games")),
    ),
  );
}

/** Lists the games, and takes a player who had none to the first that opens. @param {Lobby} lobby */
function showLobby({ games, shelved }) {
  if (hadNoGame && games[0]) goToGame(games[0].id);
  hadNoGame = !games.length;
  const open = games.map((each) => h("li", { className: "item" }, tab(each)));
  const closed = shelved.map(({ name, runs }) =>
    h(
      "li",
      { className: "item" },
      named(name),
      runs &&
        formButton("Reopen", "game open", { picked: [name] }, { ariaLabel: `Reopen ${name}` }),
    ),
  );
  drawLobby([games, shelved], () => [
    part("Your games", open.length > 0 ? h("ul", {}, open) : h("p", {}, NO_SEAT)),
    closed.length > 0 && part("Shelved", h("ul", {}, closed)),
    h(
      "p",
      { className: "buttons" },
      formButton("Open a game", "game new", {}, { className: open.length > 0 ? "" : "primary" }),
      h("a", { href: "../../?key" }, "Use a key or a link"),
    ),
  ]);
}

/** @param {{id: number, name: string, unread?: boolean, waiting?: boolean}} game */
function tab({ id, name, unread, waiting }) {
  const news = waiting ? "your move" : unread && "new";
  const more = { href: `../${id}/`, ariaCurrent: id === gameId ? "page" : null };
  /** A plain click waits for what is still being sent. @param {MouseEvent} event */
  function onclick(event) {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    goToGame(id);
  }
  return h(
    "a",
    { ...more, onclick },
    named(name),
    news && [" ", h("span", { className: "badge" }, news)],
  );
}
