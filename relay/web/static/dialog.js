// The one dialog, which rises from the foot of a phone's screen.

import { button, fill, find, h } from "./dom.js";

const dialog = find("dialog", HTMLDialogElement);

/** @param {Child} title @param {Child[]} children */
export function openDialog(title, ...children) {
  const close = button("×", closeDialog, { className: "icon", ariaLabel: "Close" });
  const heading = h("h2", { id: "dialog-title", tabIndex: -1 }, title);
  fill(dialog, h("div", {}, h("div", { className: "heading" }, heading, close), children));
  if (!dialog.open) dialog.showModal();
  const wanted = dialog.querySelector("[autofocus]");
  (wanted instanceof HTMLElement ? wanted : heading).focus();
}

export function closeDialog() {
  dialog.close();
}

export async function dialogClosed() {
  if (dialog.open)
    await new Promise((end) => dialog.addEventListener("close", end, { once: true }));
}

// The second half of a double tap would land on the backdrop.
dialog.addEventListener("click", (event) => {
  if (event.target === dialog && event.detail === 1) closeDialog();
});
