// Every file that the scan looked at, and the packs that are built in.

import { fill, h } from "../lib/dom.js";
import { capital, counted, matches } from "../lib/format.js";
import { badge, empty, paged, prose, table } from "../lib/parts.js";
import { findingsNote } from "./findings.js";

/** @param {Library} library @param {string} search @param {import("./findings.js").Checks} checks */
export function packList({ packs, components }, search, checks) {
  const own = components.filter((component) => component.built_in);
  /** @type {Pack[]} */
  const builtIn = [...new Set(own.map(({ pack }) => pack))].map((name) => {
    const ids = own.filter(({ pack }) => pack === name).map(({ id }) => id);
    return { name, path: "Built in", status: "loaded", error: null, components: ids };
  });
  const found = [...packs, ...builtIn].filter((pack) => matches(search, [pack.name ?? null, pack.path, pack.error]));
  found.sort((a, b) => Number(!a.error) - Number(!b.error));
  if (!found.length) return empty("No pack matches", "Put a pack or a scenario file in `./plugins`, or run `soundstage install`.");
  const checked = new Set(components.filter((it) => it.is_checked && isPlayable(it)).map(({ id }) => id));
  const rowOf = (/** @type {Pack} */ pack) => row(pack, pack.components.filter((id) => checked.has(id)), checks);
  return paged(found, (some) => table(["Status", "Pack", "What it adds"], some.map(rowOf)));
}

/** A procedure drives its own run, and has no episode. @param {Component} component */
export function isPlayable({ group, interfaces }) {
  return group === "scenario" && !interfaces?.includes("procedure");
}

/** @param {Pack} pack @param {string[]} scenarios Those of it that are checked. @param {import("./findings.js").Checks} checks */
function row({ name, path, status, error, version, components, replaces = [], copy_of }, scenarios, checks) {
  const adds = copy_of ? `Nothing: it is a copy of ${copy_of}` : counted(components.length, "component");
  const standing = h("td");
  /** @param {string} tone Of what `check` finds. */
  function tell(tone) {
    if (status !== "loaded") return fill(standing, badge("fail", capital(status)));
    fill(standing, tone === "fail" ? badge(tone, "Unsound") : badge(error || replaces.length ? "undecided" : tone, "Loaded"));
  }
  tell(scenarios.length ? "neutral" : "pass");
  const replaced = replaces.map((id) => `\`${id}\``).join(", ");
  return h("tr", null,
    standing,
    h("td", "wrap", h("strong", null, name ?? path.split(/[\\/]/).pop()), " ", h("span", "muted", version), h("div", "muted small", path)),
    h("td", "wrap wide",
      status === "loaded" && h("div", null, adds),
      replaced && h("div", "caution", prose(`It takes the place of the built-in ${replaced}. To have both, give yours another id.`)),
      error && h("div", "fault text", prose(capital(error))),
      scenarios.length > 0 && findingsNote(scenarios, checks, tell),
    ),
  );
}
