// An app that lays itself out: its groups down the side, and the items of one of them.

import { fill, h, reveal, styled } from "../lib/dom.js";
import { matches, number } from "../lib/format.js";
import { empty, paged } from "../lib/parts.js";
import { calendar } from "./calendar.js";
import { markedGroups } from "./changes.js";
import { contacts, files, letters, messages } from "./items.js";

/** Where the user is in an app. It is forgotten when the app changes. @typedef {{version?: number, group?: string, week?: number}} Place */
/** @typedef {{search: string, place: Place, now: number, version: number}} Setting */

/** @type {Record<string, (items: MarkedItem[], setting: Setting) => Child>} */
const LAYOUTS = { inbox: letters, calendar, conversations: messages, contacts, files };

/** @param {View} view @param {View | undefined} start @param {View | undefined} before @param {Setting} setting */
export function laidOutView(view, start = view, before = view, setting) {
  const { search, place, version } = setting;
  const drawItems = LAYOUTS[view.layout] ?? letters;
  const groups = markedGroups(view, start, before).flatMap((group) => {
    const items = group.items.filter((item) => matches(search, [group.title, item.title, item.from, item.text, ...Object.values(item.fields)]));
    return items.length || !search ? [{ ...group, items }] : [];
  });
  if (place.version !== version) Object.assign(place, { version, group: undefined, week: undefined });
  if (!groups.length) return search ? empty("Nothing matches", "Try fewer words.") : empty("Nothing here yet", "What is added later will be marked.");
  const body = (/** @type {MarkedGroup} */ { items }) => (items.length || view.layout === "calendar" ? drawItems(items, setting) : h("p", "nothing", "Empty"));
  if (view.groups.length === 1 && !view.groups[0].title) return h("div", "items", body(groups[0]));

  if (view.layout === "conversations") groups.sort((a, b) => (b.items.at(-1)?.time ?? 0) - (a.items.at(-1)?.time ?? 0));
  const [root, side, pane] = [h("div", "grouped"), h("div", { class: "groups", role: "group", "aria-label": "Groups" }), h("div", "items")];
  const memory = { shown: 200 };
  function draw() {
    const chosen =
      groups.find(({ id }) => id === place.group) ??
      groups.find(({ fresh }) => fresh) ??
      groups.find(({ mark }) => mark) ??
      groups.find(({ items }) => items.length) ??
      groups[0];
    const entry = (/** @type {MarkedGroup} */ group) => {
      const onclick = () => {
        place.group = group.id;
        draw();
      };
      const path = view.layout === "files" && !search ? group.title.split("/").filter(Boolean) : [];
      const attributes = { type: "button", class: group.mark && `touched ${group.mark}`, "aria-pressed": group === chosen, "data-key": group.id, title: group.title, onclick };
      return styled(h("button", attributes, h("span", "line", path.at(-1) ?? group.title), h("span", "count", number(group.items.length))), { "--depth": path.length });
    };
    fill(side, paged(groups, (some) => some.map(entry), memory));
    fill(pane, body(chosen));
    requestAnimationFrame(() => {
      reveal(side, side.querySelector("[aria-pressed=true]"));
      reveal(pane, pane.querySelector(".fresh") ?? pane.querySelector(".message:last-child"));
    });
  }
  draw();
  fill(root, side, pane);
  return root;
}
