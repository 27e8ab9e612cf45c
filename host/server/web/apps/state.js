// Any app, by its state: collections of records as tables, and the rest as a tree.

import { h } from "../lib/dom.js";
import { capital, matches, number } from "../lib/format.js";
import { empty, paged, table } from "../lib/parts.js";
import { isObject, same, tree } from "../lib/tree.js";

/** An object with more keys than this in all of its values together is no table. */
const MOST_COLUMNS = 24;

/** @param {Json} state @param {Json} start What differs from this is marked. @param {string} search */
export function stateView(state, start, search) {
  const fieldsOf = (/** @type {Json} */ value) => (isObject(value) ? value : value === null ? {} : { state: value });
  const [own, old] = [fieldsOf(state), fieldsOf(start)];
  const names = Object.keys(own);
  if (!names.length) return empty("This app keeps no state", "Its calls and their results are in the timeline.");
  const isTable = (/** @type {string} */ name) => records(own[name]) && (records(own[name])?.size || records(old[name])?.size);
  const rest = names.filter((name) => !isTable(name));
  const pick = (/** @type {JsonObject} */ from) => Object.fromEntries(Object.entries(from).filter(([name]) => rest.includes(name)));
  const tables = names.filter(isTable).sort((a, b) => Number(same(own[a], old[a])) - Number(same(own[b], old[b])));
  const sections = tables.map((name) => collection(name, records(own[name]) ?? new Map(), records(old[name]) ?? new Map(), search));
  return h("div", "state", rest.length > 0 && h("section", "card", tree(pick(own), 1, pick(old))), sections);
}

/** A list or a map of records, each by what identifies it. @param {Json | undefined} value @returns {Map<string, JsonObject> | null} */
function records(value) {
  if (typeof value !== "object" || value === null || !Object.values(value).every(isObject)) return null;
  const entries = /** @type {[string, JsonObject][]} */ (Object.entries(value));
  if (columnsOf(entries.map(([, record]) => record)).length > MOST_COLUMNS) return null;
  const id = Array.isArray(value) ? Object.keys(entries[0]?.[1] ?? {}).find((name) => /(^|_)id$/.test(name)) : undefined;
  const byId = new Map(entries.map(([key, record]) => [id ? String(record[id]) : key, record]));
  return byId.size === entries.length ? byId : new Map(entries);
}

/** @param {JsonObject[]} all */
function columnsOf(all) {
  return [...new Set(all.slice(0, 100).flatMap(Object.keys))];
}

/** @param {string} name @param {Map<string, JsonObject>} own @param {Map<string, JsonObject>} old @param {string} search */
function collection(name, own, old, search) {
  const rows = [...new Set([...own.keys(), ...old.keys()])].flatMap((key) => {
    const [now, was] = [own.get(key), old.get(key)];
    const record = now ?? was ?? {};
    const mark = !now ? "removed" : !was ? "new" : same(now, was) ? "" : "changed";
    return !search || matches(search, [key, JSON.stringify(record)]) ? [{ key, record, was: was ?? record, mark }] : [];
  });
  rows.sort((a, b) => Number(!a.mark) - Number(!b.mark));
  const columns = columnsOf(rows.map(({ record }) => record));
  // A map's key is often a field of its record as well.
  const needsKey = rows.some(({ key, record }) => !Object.values(record).some((value) => String(value) === key));
  const row = (/** @type {typeof rows[0]} */ { key, record, was, mark }) =>
    h("tr", `item ${mark}`,
      h("td", "muted", mark && h("span", `mark ${mark}`, capital(mark)), " ", needsKey && key),
      columns.map((column) => h("td", null, tree(record[column] ?? null, 0, was[column] ?? null))),
    );
  const body = rows.length ? paged(rows, (some) => table(["", ...columns], some.map(row)), { shown: 25 }) : h("p", "muted", "Nothing matches.");
  return h("section", null, h("h3", null, name, " ", h("span", "count", number(own.size))), body);
}
