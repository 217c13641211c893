// Shows a link or a key that lets someone in. It is given once, and is in no history.

import { closeDialog, openDialog } from "./dialog.js";
import { button, h, markup } from "./dom.js";
import { prefix } from "./server.js";

/** @param {Line} line */
export function showCredential({ link, code, html }) {
  const kind = link ? "Link" : "Key";
  const box = h("input", {
    value: link ?? `${prefix}login ${code}`,
    readOnly: true,
    ariaLabel: kind,
  });
  const copied = h("span", { role: "status" });
  box.onfocus = () => box.select();

  async function copy() {
    box.select();
    if (isSecureContext) await navigator.clipboard.writeText(box.value);
    else document.execCommand("copy");
    copied.textContent = "Copied.";
  }

  const share = () => navigator.share({ url: box.value }).catch(() => {}); // Or it was dismissed.
  openDialog(
    `Your ${kind.toLowerCase()}`,
    h("div", { className: "advice" }, markup(html)),
    box,
    h(
      "p",
      { className: "buttons" },
      button("Copy", copy, { className: "primary" }),
      link && "share" in navigator && button("Share…", share),
      button("Done", closeDialog),
      copied,
    ),
  );
}
