// Rates, intervals and counts as small pictures. Their words are the server's, and so the terminal's.

import { h, styled } from "../lib/dom.js";
import { capital } from "../lib/format.js";
import { badge, prose, table } from "../lib/parts.js";

export const STANDINGS = /** @type {const} */ (["pass", "fail", "undecided", "error", "not_run"]);

/** @param {string} standing */
export function standingName(standing) {
  return capital(standing.replace("_", " "));
}

/** @param {Verdict | null} verdict */
export function verdictBadge(verdict) {
  return verdict ? badge(verdict) : badge("neutral", "Not run");
}

/** @param {{soft: Soft}} judged */
export function softly({ soft }) {
  return soft && `judged with --soft ${soft}`;
}

/** Why it is not, or not yet, a whole run. @param {RunBrief} run */
export function stateBadges({ state, shard, only_failed }) {
  return [
    state === "running" && badge("live", "Running"),
    state === "stopped" && badge("undecided", "Stopped"),
    shard && badge("neutral", `Shard ${shard.replace("/", " of ")}`),
    only_failed && badge("undecided", "Only what failed"),
  ];
}

/** What to know before its figures, and what to do about it. @param {Run} run @param {string} [title] */
export function caveats({ notices, doubt, settling, shard }, title = "") {
  const ofShard = shard && "These figures are of one shard alone. `soundstage report SHARD... --out merged` makes one run of them all.";
  const lines = [ofShard, ...notices, doubt].flatMap((line) => (line ? [prose(line)] : []));
  const steps = settling.map(({ advice, command }) => [prose(advice), " ", h("code", null, command)]);
  return lines.length + steps.length > 0 && h("div", { class: "card caveats", "data-key": `caveats ${title}` }, title && h("h3", null, title), [...lines, ...steps].map((line) => h("p", null, line)));
}

/** A rate on a scale from 0 to 1, with its interval. @param {Summary} summary */
export function interval({ pass_at_1, shown }) {
  if (!pass_at_1) return h("span", "muted", "–");
  const { value, upper, low, high } = pass_at_1;
  const scale = styled(h("span", { class: "scale", "aria-hidden": true }), { "--value": value, "--upper": upper, "--low": low, "--high": high });
  return h("span", "interval", h("strong", null, shown.rate), scale, h("span", "muted small", shown.interval));
}

/** The verdicts' shares of all planned episodes. @param {Counts} counts @param {string} words */
export function shares(counts, words) {
  const present = STANDINGS.filter((standing) => counts[standing] > 0);
  return h("div", { class: "shares", role: "img", "aria-label": words, title: words }, present.map((standing) => styled(h("i", standing), { "flex-grow": counts[standing] })));
}

/** @param {string} label @param {Child} value @param {Child} [note] */
export function figure(label, value, note) {
  return h("div", { class: "card figure", "data-key": label }, h("span", "muted", label), h("strong", null, value), h("div", "muted small", note));
}

/** @param {string} key It stays the same while the title changes. @param {Child} title @param {Child[]} children */
export function section(key, title, ...children) {
  return h("section", { class: `section ${key}`, "data-key": key }, h("h2", null, title), children);
}

/** A part of what the terminal prints. @param {Block} block @param {(label: string) => Child} [first] Draws a table's first column. */
export function drawBlock({ heading, lines, table: rows }, first = (label) => label) {
  if (heading !== undefined) return h("h2", null, heading);
  if (lines) return h("div", "card lines", lines.map((line) => h("p", "text", prose(line))));
  const [[title, ...heads], ...body] = rows ?? [[]];
  const row = (/** @type {string[]} */ [label, ...cells]) => h("tr", { "data-key": label }, h("th", { scope: "row" }, first(label)), cells.map((cell) => h("td", "number", cell)));
  return body.length > 0 && table([capital(title), ...heads.map((head) => `#${capital(head)}`)], body.map(row));
}

/** As images, in which no script can run. @param {Findings | undefined} findings */
export function plots({ plots: all = [] } = {}) {
  const address = (/** @type {string} */ svg) => `data:image/svg+xml,${encodeURIComponent(svg)}`;
  const picture = (/** @type {typeof all[0]} */ { name, svg, narrow }) =>
    h("picture", { class: "card", "data-key": name }, h("source", { media: "(width < 640px)", srcset: address(narrow) }), h("img", { alt: `Plot of ${name}`, src: address(svg) }));
  return all.length > 0 && section("pictures", "Plots", h("div", "plots", all.map(picture)));
}
