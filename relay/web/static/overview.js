// The pane of the table itself: game time, clocks, and the tools of a GM or a peer.

import { invoke } from "./commands.js";
import { button, find, h, part, region } from "./dom.js";
import { formButton } from "./filling.js";
import { commandButton, onceAtATime } from "./forms.js";
import { askForHandout } from "./handouts.js";
import { showHouseRules, showRooms } from "./house.js";
import { askForList } from "./lists.js";
import { meterRow, newClockButton } from "./meters.js";
import { askForRules } from "./rules.js";
import { askToSplit } from "./scenes.js";

const drawClocks = region("clocks");
const drawTools = region("running");

/** @param {Table} table */
export function showOverview({ game, me, clocks }) {
  const { gm, chair } = me;
  const time = game.time && `${game.time} of game time`;
  find("scene", HTMLElement).textContent = [game.scene, time].filter(Boolean).join(" · ");
  drawClocks([clocks, chair, time], () => {
    const movable = chair.includes("clock");
    // A command means the open one of two clocks that share a name.
    const isMeant = (/** @type {Meter} */ clock) =>
      clocks.find(({ name }) => name === clock.name) === clock;
    const rows = clocks.map((clock) =>
      meterRow(clock, null, (movable || Boolean(clock.for_anyone)) && isMeant(clock), gm),
    );
    const passed = time && h("p", { className: "advice" }, `${time} has passed.`);
    return (
      (movable || rows.length > 0 || passed) &&
      part("Clocks", passed, rows, movable && newClockButton(gm))
    );
  });
  drawTools([game.chronicle, game.session, chair], () => [
    chair.length > 0 && tools(game, me),
    game.chronicle && h("a", { href: game.chronicle }, "Read the chronicle"),
  ]);
}

/** @param {Table["game"]} game @param {Table["me"]} me */
function tools({ chronicle, rules_file, session }, { gm, shortcuts }) {
  const declared = shortcuts.filter((each) => each.pane === "table");
  return part(
    "Running the game",
    h(
      "p",
      { className: "buttons" },
      declared.map(({ title, name }) => formButton(title, name)),
      gm &&
        (session
          ? formButton("End the session", "session end")
          : formButton("New session", "session start")),
      button("New list", () => askForList(gm)),
      gm && [
        button("New handout", askForHandout),
        button("Split the party", askToSplit),
        button("House rules", onceAtATime(showHouseRules)),
        button("Rooms", onceAtATime(showRooms)),
        rules_file && button("Rules file", askForRules),
        !chronicle &&
          commandButton({ label: "Publish the chronicle", invocation: invoke("publish") }),
      ],
    ),
  );
}
