// Any JSON as a tree. A branch is drawn when it is opened, so size costs nothing.

import { h } from "./dom.js";
import { counted, plain } from "./format.js";
import { facts, paged } from "./parts.js";

const LONGEST_TEXT = 4000;

/** @param {Json | undefined} value @returns {value is JsonObject} */
export function isObject(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** @param {unknown} a @param {unknown} b */
export function same(a, b) {
  return a === b || JSON.stringify(a) === JSON.stringify(b);
}

/**
 * @param {Json | undefined} value
 * @param {number} open How many levels start open. So does the way to each change.
 * @param {Json | undefined} [before] What differs from this is marked.
 * @returns {Child}
 */
export function tree(value, open, before = value) {
  const isBranch = typeof value === "object" && value !== null && Object.keys(value).length > 0;
  const differs = !same(value, before);
  if (isObject(value) && typeof value.$bytes === "string") return h("span", "muted", `about ${counted(Math.floor(value.$bytes.length * 0.75), "byte")}`);
  if (!isBranch) return differs ? [before !== null && h("del", null, clipped(before)), h("ins", null, leaf(value))] : leaf(value);

  const old = new Map(Object.entries(typeof before === "object" && before ? before : {}));
  const entries = new Map(Object.entries(value));
  const entry = (/** @type {string} */ key) => {
    if (!entries.has(key)) return h("del", null, clipped(old.get(key)));
    return old.has(key) ? tree(entries.get(key), open - 1, old.get(key)) : h("ins", null, tree(entries.get(key), Math.max(open - 1, 1)));
  };
  const keys = [...new Set([...entries.keys(), ...old.keys()])];
  // In a long list, what has changed would otherwise be out of sight.
  const isKept = (/** @type {string} */ key) => Number(same(entries.get(key), old.get(key)));
  if (differs && keys.length > 12) keys.sort((a, b) => isKept(a) - isKept(b));
  const body = () => paged(keys, (shown) => facts(shown.map((key) => [key, entry(key)])), { shown: Array.isArray(value) ? 12 : 40 });
  if (open > 0 && !Array.isArray(value)) return body();
  const words = Array.isArray(value) && value.length <= 6 && value.every((item) => typeof item !== "object");
  if (words && !differs) return h("span", "text", value.map(plain).join(", "));

  const ontoggle = () => details.children.length === 1 && details.append(body());
  const texts = Array.isArray(value) ? [] : [...entries].filter(([key, item]) => item && typeof item === "string" && !/(^|_)id$/.test(key));
  const gist = texts.slice(0, 2).map(([, text]) => clipped(text)).join(" · ");
  const summary = h("summary", null, gist || counted(entries.size, Array.isArray(value) ? "item" : "field"));
  /** @type {HTMLDetailsElement} */
  const details = h("details", { class: "branch", open: open > 0 || differs, ontoggle }, summary);
  if (details.open) ontoggle();
  return details;
}

/** @param {Json | undefined} value */
function clipped(value) {
  return plain(value).slice(0, 200);
}

/** @param {Json | undefined} value */
function leaf(value) {
  if (typeof value !== "string" || !value) return h("span", "literal", JSON.stringify(value ?? null));
  if (value.length <= LONGEST_TEXT) return h("span", "text", value);
  return paged(value.match(/[^]{1,4000}/gu) ?? [], (parts) => h("span", "text", parts), { shown: 1 });
}
