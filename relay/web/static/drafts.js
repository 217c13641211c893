// What has been typed in a form, which is kept until it has been sent.

import { save, saved } from "./saved.js";

/** @type {Map<string, Record<string, string>>} The drafts, for a browser that stores nothing. */
const inMemory = new Map();

/** Returns what was left in the last form of this name, and the means to keep more. @param {string} name */
export function draftOf(name) {
  const key = `form ${JSON.stringify(name)}`;
  return {
    /** @type {Record<string, string>} */
    left: inMemory.get(key) ?? saved(key)[0] ?? {},
    /** @param {Record<string, string>} typed */
    store(typed) {
      inMemory.set(key, typed);
      save(key, Object.keys(typed).length ? typed : null);
    },
  };
}

/**
 * Fills a form with what was left in the last one of this name, and keeps what is typed from now on.
 * @param {HTMLFormElement} form @param {string} name
 */
export function keepDraft(form, name) {
  const initial = valuesOf(form);
  const { left, store } = draftOf(name);

  function keep() {
    const typed = Object.entries(valuesOf(form)).filter(([at, value]) => value !== initial[at]);
    store(Object.fromEntries(typed));
  }

  /** @param {Record<string, string>} values */
  function put(values) {
    for (const [at, value] of Object.entries(values)) {
      const field = form.elements.namedItem(at);
      Object.assign(field ?? {}, isTickBox(field) ? { checked: Boolean(value) } : { value });
    }
    keep();
  }

  put(left);
  form.addEventListener("input", keep);
  return {
    restored: Object.keys(left).length > 0,
    put,
    reset: () => put(initial),
    forget: () => store({}),
  };
}

/** @param {unknown} field @returns {field is HTMLInputElement} */
const isTickBox = (field) => field instanceof HTMLInputElement && field.type === "checkbox";

/**
 * Returns a form's values by name. A box that is not ticked has "".
 * @param {HTMLFormElement} form @returns {Record<string, string>}
 */
export function valuesOf(form) {
  const unticked = [...form.elements].filter(isTickBox).map(({ name }) => [name, ""]);
  const given = [...new FormData(form)].map(([name, value]) => [name, String(value)]);
  return Object.fromEntries([...unticked, ...given]);
}
