// What has changed in an app between two steps.

import { moment, plain } from "../lib/format.js";
import { same } from "../lib/tree.js";

/**
 * Items that are gone come back, marked as removed.
 * @param {View} view @param {View} start @param {View} before The view before its latest change.
 * @returns {MarkedGroup[]}
 */
export function markedGroups(view, start, before) {
  const [now, first, last] = [view, start, before].map(index);
  const titles = new Map([...view.groups, ...start.groups.filter(({ id }) => !now.has(id))].map(({ id, title }) => [id, title]));
  return [...titles].map(([id, title]) => {
    const [own, old, recent] = [now, first, last].map((groups) => groups.get(id) ?? new Map());
    const gone = [...old.values()].filter((item) => !own.has(item.id));
    /** @type {MarkedItem[]} */
    const items = [...own.values(), ...gone].map((item) => {
      const [current, was] = [own.get(item.id), old.get(item.id)];
      const mark = !current ? "removed" : !was ? "new" : same(current, was) ? null : "changed";
      return { ...item, mark, was, fresh: !same(current, recent.get(item.id)) };
    });
    const mark = !now.has(id) ? "removed" : !first.has(id) ? "new" : items.some((item) => item.mark) ? "changed" : null;
    return { id, title, items, mark, fresh: now.has(id) !== last.has(id) || items.some((item) => item.fresh) };
  });
}

/** @param {View} view */
function index(view) {
  return new Map(view.groups.map(({ id, items }) => [id, new Map(items.map((item) => [item.id, item]))]));
}

/** One line for each change. @param {Contents} before @param {Contents} after @returns {{mark: string, text: string}[]} */
export function differences(before, after) {
  if (!after.view || !before.view) return stateDifferences(before.state, after.state, []);
  return markedGroups(after.view, before.view, after.view).flatMap((group) => {
    const items = group.items.flatMap(({ mark, title, text, time, end }) => {
      const when = time !== null && end !== null && `${moment(time)} to ${moment(end)}`;
      return mark ? [{ mark, text: [group.title, title, when, text].filter(Boolean).join(" · ") }] : [];
    });
    return items.length || !group.mark ? items : [{ mark: group.mark, text: group.title }];
  });
}

/** @param {Json | undefined} before @param {Json | undefined} after @param {string[]} path @returns {{mark: string, text: string}[]} */
function stateDifferences(before, after, path) {
  if (same(before, after)) return [];
  if (before && after && typeof before === "object" && typeof after === "object") {
    const [old, own] = [before, after].map((value) => new Map(Object.entries(value)));
    return [...new Set([...own.keys(), ...old.keys()])].flatMap((key) => stateDifferences(old.get(key), own.get(key), [...path, key]));
  }
  const mark = after === undefined ? "removed" : before === undefined ? "new" : "changed";
  return [{ mark, text: `${path.join(".")}: ${plain(after === undefined ? before : after)}` }];
}
