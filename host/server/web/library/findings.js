// What `soundstage check` finds in the scenarios of a file.

import { post } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { capital, counted, number } from "../lib/format.js";
import { badge, messageOf, prose } from "../lib/parts.js";

/** Of one file's scenarios. */
const MOST_CHECKED = 24;
const AT_ONCE = 12;

/** Asks for those that are wanted, some at a time. It is for one revision of the library. */
export class Checks {
  /** @type {Map<string, Promise<Finding[]>>} */
  #known = new Map();
  /** @type {{ids: string[], found: Promise<Record<string, Finding[]>>} | null} */
  #batch = null;
  /** @type {Promise<unknown>} */
  #last = Promise.resolve();

  /** @param {AbortSignal} signal */
  constructor(signal) {
    this.signal = signal;
  }

  /** @param {string} id */
  of(id) {
    const known = this.#known.get(id);
    if (known) return known;
    if (!this.#batch || this.#batch.ids.length >= AT_ONCE) {
      /** @type {string[]} */
      const ids = [];
      const found = this.#last.then(() => {
        if (this.#batch?.ids === ids) this.#batch = null;
        return post("library/checks", ids, this.signal);
      });
      [this.#batch, this.#last] = [{ ids, found }, found.catch(() => {})];
    }
    this.#batch.ids.push(id);
    const findings = this.#batch.found.then((all) => all[id] ?? []);
    this.#known.set(id, findings);
    return findings;
  }
}

/**
 * A line that opens to the findings, once they are known.
 * @param {string[]} ids @param {Checks} checks @param {(tone: string) => void} [tell] Gets the worst of them, as a verdict.
 */
export function findingsNote(ids, checks, tell) {
  const [root, checked] = [h("div", "findings", h("span", "muted", "Checking…")), ids.slice(0, MOST_CHECKED)];
  const scope = checked.length < ids.length && h("span", "muted", `in the first ${number(checked.length)} of ${number(ids.length)}`);
  /** @param {Finding[][]} all */
  function show(all) {
    const groups = Map.groupBy(all.flatMap((own, at) => own.map((finding) => ({ finding, id: checked[at] }))), ({ finding }) => JSON.stringify(finding));
    const count = (/** @type {string} */ severity) => [...groups.values()].filter(([{ finding }]) => finding.severity === severity).length;
    const [errors, warnings] = [count("error"), count("warning")];
    tell?.(errors ? "fail" : warnings ? "undecided" : "pass");
    if (!groups.size) return fill(root, h("span", "row", badge("pass", "Checked"), scope));
    const summary = h("summary", "row", errors > 0 && badge("fail", counted(errors, "error")), warnings > 0 && badge("undecided", counted(warnings, "warning")), scope);
    const rows = [...groups.values()].map((same) => findingRow(same[0].finding, ids.length > 1 ? same.map(({ id }) => id) : []));
    fill(root, h("details", { open: errors > 0 }, summary, h("ul", null, rows)));
  }
  Promise.all(checked.map((id) => checks.of(id))).then(show, (error) => fill(root, h("span", "muted", `Not checked: ${messageOf(error)}`)));
  return root;
}

/** @param {Finding} finding @param {string[]} ids Of the scenarios that have it. */
function findingRow({ severity, check, event, message, cure }, ids) {
  const where = ids.length > 2 ? `${ids[0]} and ${number(ids.length - 1)} more` : ids.join(" and ");
  return h("li", severity === "error" ? "fail" : "undecided",
    h("p", "text", prose(event ? `Event \`${event}\`: ${message}` : capital(message))),
    h("p", "muted", prose(capital(cure)), " ", h("span", "tag", check), where && [" ", h("span", "tag", where)]),
  );
}
