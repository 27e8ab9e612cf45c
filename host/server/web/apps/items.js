// Items drawn as letters, messages, people and files.

import { h } from "../lib/dom.js";
import { capital, moment } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { facts, paged } from "../lib/parts.js";
import { same } from "../lib/tree.js";

/** @param {MarkedItem} item @param {string} look */
export function classes({ mark, fresh, own, unread }, look) {
  return ["item", look, mark, fresh && "fresh", own && "own", unread && "unread"].filter(Boolean).join(" ");
}

/** @param {MarkedItem} item */
export function label({ mark, was, unread, title, text, fields }) {
  const isOnlyRead = was?.unread && !unread && same([was.title, was.text, was.fields], [title, text, fields]);
  return mark && h("span", `mark ${mark}`, isOnlyRead && mark === "changed" ? "Read" : capital(mark));
}

/** An item's details, with the old value of each that has changed, and the id that tools know it by. @param {MarkedItem} item */
export function details({ id, title, fields, was }, hasId = true) {
  const names = [...new Set([...Object.keys(fields), ...Object.keys(was?.fields ?? {})])];
  const value = (/** @type {string} */ name) =>
    !was || was.fields[name] === fields[name] ? fields[name] : [was.fields[name] && h("del", null, was.fields[name]), fields[name] && h("ins", null, fields[name])];
  /** @type {[string, Child][]} */
  const rows = names.map((name) => [name, value(name)]);
  if (hasId && id !== title) rows.push(["Id", h("code", "id", id)]);
  return rows.length > 0 && facts(rows);
}

/** In a long list, what has changed would otherwise be out of sight. @param {MarkedItem[]} items */
function changesFirst(items) {
  return items.toSorted((a, b) => Number(b.fresh) - Number(a.fresh) || Number(!a.mark) - Number(!b.mark));
}

/** @param {MarkedItem[]} items */
export function letters(items) {
  const letter = (/** @type {MarkedItem} */ item) =>
    h("details", { class: classes(item, "letter"), open: item.fresh || items.length === 1 },
      h("summary", null,
        h("span", "row", h("span", "line sender", item.from), label(item), item.time !== null && h("time", null, moment(item.time))),
        h("span", "line", h("strong", null, item.title || "(no subject)"), h("span", "muted snippet", `  ${item.text.slice(0, 160)}`)),
      ),
      details(item),
      h("p", "text", item.text),
    );
  return paged(changesFirst(items), (some) => some.map(letter));
}

/** The latest come last, and earlier ones are a click away. @param {MarkedItem[]} items */
export function messages(items) {
  const message = (/** @type {MarkedItem} */ item) =>
    h("li", classes(item, "message"),
      h("div", "row small", h("strong", null, item.from), item.time !== null && h("time", null, moment(item.time)), label(item)),
      h("div", "bubble", h("p", "text", item.text), details(item, false)),
    );
  return h("div", "thread", paged(items.toReversed(), (some) => h("ol", null, some.toReversed().map(message))));
}

/** @param {MarkedItem[]} items */
export function contacts(items) {
  const initials = (/** @type {string} */ name) => name.split(/\s+/, 2).map((word) => [...word][0]).join("");
  const card = (/** @type {MarkedItem} */ item) =>
    h("li", classes(item, "person card"),
      h("div", "row", h("span", { class: "avatar", "aria-hidden": true }, initials(item.title)), h("strong", "line", item.title), item.own && h("span", "tag", "the user"), label(item)),
      details(item),
      item.text && h("p", "muted small", item.text),
    );
  return paged(changesFirst(items), (some) => h("ul", "people", some.map(card)));
}

/** @param {MarkedItem[]} items */
export function files(items) {
  const file = (/** @type {MarkedItem} */ item) =>
    h("details", { class: classes(item, "file"), open: item.fresh || items.length === 1 },
      h("summary", "row", icon("file"), h("span", "line", item.title), label(item), h("span", "muted small last", Object.values(item.fields).join(" · "))),
      item.text ? h("pre", null, item.text) : h("p", "muted", "There is no text to show."),
    );
  return paged(changesFirst(items), (some) => some.map(file));
}
