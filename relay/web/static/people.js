// Who is at the table, and the buttons with which a GM lets them in or sends them away.

import { whisperTo } from "./audience.js";
import { invoke } from "./commands.js";
import { button, h, named, part, region } from "./dom.js";
import { formButton } from "./filling.js";
import { ask, commandButton, hint } from "./forms.js";
import { inviteButton } from "./inviting.js";

const BAN =
  "They lose their seat, and nothing that they send is played, passed on or recorded. " +
  "Their characters become your NPCs.";
const draw = region("here");

const quiet = (/** @type {string} */ ariaLabel) => ({ className: "quiet", ariaLabel });

/** @param {Table} table */
export function showPeople({ here, banned, game: { invited }, me: { gm } }) {
  draw([here, banned, invited], () => {
    const people = here.map((person) => personItem(person, gm, invited));
    return [
      part("Who is here", h("ul", {}, people), gm && inviteButton()),
      banned.length > 0 && part("Banned", h("ul", {}, banned.map(bannedItem))),
    ];
  });
}

/** @param {Person} person @param {boolean} gm @param {boolean} invited Whether the table is by invitation. */
function personItem(person, gm, invited) {
  const { name, where, online, roles, takes_part, banned, me } = person;
  const watches = invited && !takes_part && !banned;
  const about = [...roles, watches && "watching", online === false ? "away" : where];
  const ban = () =>
    ask(["Ban ", named(name)], [hint(BAN)], { Ban: () => invoke("ban", { person: name }) });
  const invite = { label: "Invite", invocation: invoke("invite", { person: name }) };
  const isSeated = where === "browser" || where === "direct chat";
  return h(
    "li",
    { className: online ? "item person online" : "item person" },
    h("span", {}, named(name), me && " (you)", h("small", {}, about.filter(Boolean).join(" · "))),
    !me && takes_part && button("Whisper", () => whisperTo(name), quiet(`Whisper to ${name}`)),
    gm && watches && commandButton(invite, quiet(`Invite ${name}`)),
    gm && !person.gm && !banned && button("Ban", ban, quiet(`Ban ${name}`)),
    gm &&
      !me &&
      isSeated &&
      formButton(
        "×",
        "unseat",
        { picked: [name], pane: "" },
        { className: "icon", ariaLabel: `Unseat ${name}` },
      ),
  );
}

/** @param {Table["banned"][number]} person */
function bannedItem({ name, label }) {
  const unban = { label: "Unban", invocation: invoke("unban", { person: label }) };
  return h("li", { className: "item" }, named(name), commandButton(unban, quiet(`Unban ${name}`)));
}
