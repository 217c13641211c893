// A fight at a glance: the turn order, with each character's state and meters.

import { invoke } from "./commands.js";
import { button, h, named, part, region } from "./dom.js";
import { formButton } from "./filling.js";
import { commandButton } from "./forms.js";
import { meterChip } from "./meters.js";

const QUIET = { className: "quiet" };
const draw = region("turns");

/** @param {Table} table */
export function showFight({ turns, cast, me }) {
  const fighters = turns?.places.map(({ character }) => cast.find(({ id }) => id === character));
  draw([turns, fighters, me.chair], () => {
    if (!turns) return null;
    const items = turns.places.map(({ name, score }, index) => {
      const more = { ariaCurrent: index === turns.turn ? "step" : null };
      return h("li", more, fighter(name, fighters?.[index], String(score)));
    });
    const runs = me.chair.includes("init end");
    const next = { label: "Next turn", invocation: invoke("next") };
    const end = { label: "End the fight", invocation: invoke("init end") };
    const tool = (/** @type {string} */ label, /** @type {string} */ command) =>
      formButton(
        label,
        command,
        { pane: "" },
        { ...QUIET, ariaLabel: `${label} in the turn order` },
      );
    return part(
      `Turn order, round ${turns.round}`,
      h("ol", { className: "order" }, items),
      h(
        "p",
        { className: "buttons" },
        runs && commandButton(next),
        tool("Add", "init add"),
        runs && [tool("Move", "init move"), tool("Drop", "init drop"), commandButton(end, QUIET)],
      ),
    );
  });
}

/**
 * Returns a name that leads to its sheet, with the meters that the player may see.
 * @param {string} name @param {Character | undefined} character @param {string} [score]
 */
export function fighter(name, character, score) {
  const pick =
    character &&
    button(
      named(name),
      () => dispatchEvent(new CustomEvent("character", { detail: character.id })),
      { className: "name" },
    );
  const chips = character?.meters.map((meter) =>
    meterChip(meter, character.name, character.controlled),
  );
  return [
    h(
      "p",
      { className: "item" },
      h("span", {}, pick ?? named(name), " ", h("small", {}, character?.state)),
      h("small", {}, score),
    ),
    Boolean(chips?.length) && h("p", { className: "chips" }, chips),
  ];
}
