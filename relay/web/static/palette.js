// Every command that the player could use here, to be found by a few letters or by scrolling.

import { openDialog } from "./dialog.js";
import { button, fill, find, h, named, part } from "./dom.js";
import { openForm } from "./filling.js";
import { run } from "./forms.js";
import { showPane } from "./panes.js";
import { Failure, getWithRetries } from "./server.js";

/** Lists the commands, or with a character those that are about one. @param {string} [character] */
export async function openPalette(character) {
  // On a phone, the keyboard would cover the list.
  const autofocus = !matchMedia("(pointer: coarse)").matches;
  const box = h("input", {
    type: "search",
    ariaLabel: "Find a command",
    placeholder: "Find a command",
    autofocus,
  });
  const list = h("div", { className: "palette", tabIndex: -1 }, "Loading…");
  const dialog = openDialog(["Commands", character && [" for ", named(character)]], box, list);
  /** @type {{commands: Listed[]} | Failure} */
  const answer = await getWithRetries("commands").catch((error) => error);
  if (answer instanceof Failure) return fill(list, answer.message);
  const commands = answer.commands.filter((each) => !character || each.about_character);

  /** @param {Listed} command */
  function row({ name, title, summary, only_looks }) {
    async function choose() {
      dialog.close();
      if (!only_looks) return openForm(name, { picked: character ? [character] : [] });
      await run({ command: name });
      showPane("story");
    }
    return button([h("b", {}, title), " ", h("small", {}, summary)], choose);
  }

  function draw() {
    const sought = box.value.trim().toLowerCase().replace(/^\W/, "");
    if (sought)
      return fill(
        list,
        fitting(commands, sought).map(row),
        h("p", { className: "none" }, "No command has those words."),
      );
    const groups = [...new Set(commands.map((each) => each.group))];
    fill(
      list,
      groups.map((group) => part(group, commands.filter((each) => each.group === group).map(row))),
    );
  }

  box.oninput = draw;
  box.onkeydown = (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    list.querySelector("button")?.click();
  };
  draw();
}

/** Returns the commands with all of these words, the likeliest first. @param {Listed[]} commands @param {string} sought */
function fitting(commands, sought) {
  const has = (/** @type {string} */ text) =>
    sought.split(/\s+/).every((word) => text.toLowerCase().includes(word));
  const rank = (/** @type {Listed} */ { name, title }) =>
    [name, title.toLowerCase()].includes(sought) ? 0 : has(`${name} ${title}`) ? 1 : 2;
  const found = commands.filter(({ name, title, summary }) => has(`${name} ${title} ${summary}`));
  return found.sort((a, b) => rank(a) - rank(b));
}

find("commands", HTMLElement).addEventListener("click", () => openPalette());
