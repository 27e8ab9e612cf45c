// Items drawn as a week, with its agenda below.

import { fill, h } from "../lib/dom.js";
import { day, minute, month, weekday } from "../lib/format.js";
import { button, paged } from "../lib/parts.js";
import { classes, details, label } from "./items.js";

const DAY = 86400;
const WEEK = 7 * DAY;
const MOST_IN_A_DAY = 8;

/** The first of January 1970 was a Thursday. @param {number} time */
function mondayOf(time) {
  return Math.floor((time + 3 * DAY) / WEEK) * WEEK - 3 * DAY;
}

/** @param {MarkedItem[]} items @param {import("./view.js").Setting} setting */
export function calendar(items, { place, now, search }) {
  const events = items.map((item) => ({ item, from: item.time ?? now, to: item.end ?? item.time ?? now })).sort((a, b) => a.from - b.from);
  const during = (/** @type {number} */ from, /** @type {number} */ length) =>
    events.filter((event) => event.from < from + length && (event.from >= from || event.to > from));
  if (search) return agenda(events);

  const root = h("div", "calendar");
  const notable = events.find(({ item }) => item.fresh) ?? events.find(({ item }) => item.mark);
  /** @param {number} week */
  const turnTo = (week) => draw((place.week = week));
  /** @param {number} week */
  function draw(week) {
    const days = Array.from({ length: 7 }, (_, offset) => {
      const from = week + offset * DAY;
      const own = during(from, DAY);
      const chips = own.slice(0, MOST_IN_A_DAY).map((event) =>
        h("div", { class: classes(event.item, "slot"), title: event.item.title }, h("time", null, event.from < from ? "…" : minute(event.from)), h("span", null, event.item.title)),
      );
      const more = own.length > chips.length && h("span", "muted small", `+${own.length - chips.length}`);
      return h("div", now >= from && now < from + DAY ? "day today" : "day", h("h4", null, weekday(from)), chips, more);
    });
    const turn = (/** @type {string} */ text, /** @type {"left" | "right"} */ icon, /** @type {number} */ to) => button(text, () => turnTo(to), { icon, look: "bare" });
    const next = events.find(({ from }) => from >= week + WEEK) ?? events.findLast(({ from }) => from < week);
    const own = during(week, WEEK);
    fill(root,
      h("div", "row", h("h3", null, month(week + 3 * DAY)), turn("Previous week", "left", week - WEEK), button("Today", () => turnTo(mondayOf(now))), turn("Next week", "right", week + WEEK)),
      h("div", "week", days),
      own.length ? agenda(own) : h("div", "nothing", "Nothing this week.", next && button(`Go to ${day(next.from)}`, () => turnTo(mondayOf(next.from)), { look: "quiet" })),
    );
  }
  draw(place.week ?? mondayOf(notable?.from ?? now));
  return root;
}

/** @param {{item: MarkedItem, from: number, to: number}[]} events */
function agenda(events) {
  const entry = (/** @type {typeof events[0]} */ { item, from, to }) =>
    h("li", classes({ ...item, fresh: false }, "appointment"),
      h("time", null, day(from), h("br"), minute(from), to > from && ` – ${to - from >= DAY ? `${day(to)} ` : ""}${minute(to)}`),
      h("div", null, h("div", "row", h("strong", null, item.title), label(item)), item.text && h("p", "muted text", item.text), details(item)),
    );
  return paged(events, (some) => h("ul", "agenda", some.map(entry)));
}
