// Draws the fields that the server has described. A field that has not changed keeps its element,
// and so its focus and its caret.

import { button, h, named } from "./dom.js";

let made = 0;

/**
 * Returns a function that brings a container's fields up to date.
 * @param {HTMLElement} container @param {(key: string, value: string) => void} changed
 */
export function fieldsIn(container, changed) {
  /** @type {Map<string, {shape: string, element: HTMLElement}>} */
  const kept = new Map();

  /** @param {string} key @param {unknown} shape All that the element is made from. @param {() => HTMLElement} make */
  function reuse(key, shape, make) {
    const [old, json] = [kept.get(key), JSON.stringify(shape)];
    const element = old?.shape === json ? old.element : make();
    kept.set(key, { shape: json, element });
    return element;
  }

  /** @param {Field} field */
  function draw(field) {
    const { key, value, hint, required, ...shape } = field;
    const element = reuse(key, shape, () => fieldElement(field, (now) => changed(key, now)));
    const control = /** @type {HTMLInputElement} */ (element.querySelector("[name]"));
    if (field.control === "tick") control.checked = Boolean(value);
    else if (control.value !== value) control.value = value;
    control.ariaRequired = String(required);
    element.querySelector(".hint")?.replaceChildren(hint);
    return element;
  }

  /** @param {Field[]} fields Those of one section. */
  function drawSection(fields) {
    const [{ key, section, folded }] = /** @type {[Field]} */ (fields);
    const element = reuse(`section ${key}`, [section, folded], () =>
      sectionElement(section, folded),
    );
    if (element instanceof HTMLDetailsElement) element.open ||= fields.some((each) => each.value);
    arrange(/** @type {HTMLElement} */ (element.lastElementChild), fields.map(draw));
    return element;
  }

  return (/** @type {Field[]} */ fields) => {
    const focused = container.contains(document.activeElement) && document.activeElement;
    arrange(container, sectionsOf(fields).map(drawSection));
    const name = focused && !focused.isConnected && focused.getAttribute("name");
    if (name)
      /** @type {HTMLElement | null} */ (
        container.querySelector(`[name="${CSS.escape(name)}"]`)
      )?.focus();
  };
}

/** Returns each run of fields that share a section. @param {Field[]} fields */
function sectionsOf(fields) {
  /** @type {Field[][]} */
  const sections = [];
  for (const each of fields) {
    const last = sections.at(-1);
    if (last?.[0]?.section === each.section) last.push(each);
    else sections.push([each]);
  }
  return sections;
}

/** Gives a parent just these children, moving none that is in order. @param {Element} parent @param {Element[]} children */
function arrange(parent, children) {
  for (const old of [...parent.children]) if (!children.includes(old)) old.remove();
  for (const [at, child] of children.entries())
    if (parent.children[at] !== child) parent.insertBefore(child, parent.children[at] ?? null);
}

/** @param {string} heading @param {boolean} folded */
function sectionElement(heading, folded) {
  const grid = h("div", { className: "grid" });
  if (folded) return h("details", {}, h("summary", {}, heading), grid);
  return heading ? h("fieldset", {}, h("legend", {}, heading), grid) : h("div", {}, grid);
}

/** @param {Field} field @param {(value: string) => void} changed */
function fieldElement(field, changed) {
  const [control, id] = [controlOf(field), `field-${++made}`];
  const hint = h("small", { className: "hint", id: `${id}-hint` });
  const label = h("label", { htmlFor: id }, named(field.label));
  Object.assign(control, { id, name: field.key });
  control.setAttribute("aria-describedby", hint.id);
  const isTick = control instanceof HTMLInputElement && field.control === "tick";
  control.oninput = () => changed(isTick ? (control.checked ? "on" : "") : control.value);
  const className = `field is-${field.control} ${field.half ? "half" : ""}`;
  if (isTick) return h("div", { className }, control, label, hint);
  if (field.control === "number" && control instanceof HTMLInputElement)
    return h("div", { className }, label, stepper(field, control), hint);
  const suggested = field.control === "text" && field.options.length > 0;
  if (suggested) control.setAttribute("list", `${id}-list`);
  const list = suggested && h("datalist", { id: `${id}-list` }, optionsOf(field));
  return h("div", { className }, label, control, list, hint);
}

/** @param {Field} field */
const optionsOf = ({ options }) => options.map(([value, label]) => new Option(label, value));

/** @param {Field} field */
function controlOf(field) {
  const { control, required, example: placeholder, lowest, highest } = field;
  if (control === "tick") return h("input", { type: "checkbox" });
  if (control === "lines")
    return h("textarea", { rows: 4, className: "prose", dir: "auto", placeholder });
  if (control === "number")
    return h("input", { type: "number", min: `${lowest}`, max: `${highest}`, placeholder });
  if (control === "text") return h("input", { autocomplete: "off", dir: "auto", placeholder });
  const none = Object.assign(new Option(required ? "Choose…" : "None", ""), { disabled: required });
  return h("select", {}, none, optionsOf(field));
}

/** Returns a number's box between the buttons that move it. @param {Field} field @param {HTMLInputElement} box */
function stepper({ label, step, lowest, highest }, box) {
  /** @param {string} sign @param {string} verb @param {number} by */
  function mover(sign, verb, by) {
    const move = () => {
      const moved = (box.valueAsNumber || 0) + by;
      box.value = String(Math.max(lowest ?? moved, Math.min(moved, highest ?? moved)));
      box.dispatchEvent(new Event("input"));
    };
    return button(sign, move, { ariaLabel: `${verb} ${label}`, tabIndex: -1 });
  }
  return h(
    "div",
    { className: "stepper" },
    mover("−", "Lower", -step),
    box,
    mover("+", "Raise", step),
  );
}
