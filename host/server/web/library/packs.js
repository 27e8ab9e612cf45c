// Every file that the scan looked at, and the packs that are built in.

import { h } from "../lib/dom.js";
import { capital, counted, matches } from "../lib/format.js";
import { badge, empty, paged, prose, table } from "../lib/parts.js";

/** @param {Library} library @param {string} search */
export function packList({ packs, components }, search) {
  const own = components.filter((component) => component.built_in);
  /** @type {Pack[]} */
  const builtIn = [...new Set(own.map(({ pack }) => pack))].map((name) => {
    const ids = own.filter(({ pack }) => pack === name).map(({ id }) => id);
    return { name, path: "Built in", status: "loaded", error: null, version: null, components: ids, copy_of: null };
  });
  const found = [...packs, ...builtIn].filter((pack) => matches(search, [pack.name, pack.path, pack.error]));
  found.sort((a, b) => Number(!a.error) - Number(!b.error));
  if (!found.length) return empty("No pack matches", "Put a pack or a scenario file in `./plugins`, or run `soundstage install`, and rescan.");
  return paged(found, (some) => table(["Status", "Pack", "What it adds"], some.map(row)));
}

/** @param {Pack} pack */
function row({ name, path, status, error, version, components, copy_of }) {
  const adds = copy_of ? `Nothing: it is a copy of ${copy_of}` : counted(components.length, "component");
  return h("tr", null,
    h("td", null, badge(status === "loaded" ? "pass" : "fail", capital(status))),
    h("td", "wrap", h("strong", null, name ?? path.split(/[\\/]/).pop()), " ", h("span", "muted", version), h("div", "muted small", path)),
    h("td", "wrap wide", status === "loaded" && h("div", null, adds), error && h("div", "fault", prose(capital(error)))),
  );
}
