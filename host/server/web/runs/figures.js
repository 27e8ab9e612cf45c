// Rates, intervals and counts as small pictures.

import { h, styled } from "../lib/dom.js";
import { counted, number, percent } from "../lib/format.js";

export const STANDINGS = /** @type {const} */ (["pass", "fail", "undecided", "error", "not_run"]);

/** @param {Estimate | null} estimate */
export function range(estimate) {
  return estimate ? `${percent(estimate.low)} – ${percent(estimate.high)}` : "nothing is played yet";
}

/** One number, unless unscored episodes leave it open. @param {number} lower @param {number} upper @param {(end: number) => string} shown */
export function ends(lower, upper, shown) {
  return lower === upper ? shown(lower) : `${shown(lower)} to ${shown(upper)}`;
}

/** @param {number | null | undefined} lower @param {number | null | undefined} upper */
export function rate(lower, upper) {
  return typeof lower === "number" ? ends(lower, upper ?? lower, percent) : "–";
}

/** @param {{soft: Soft}} judged */
export function softly({ soft }) {
  return soft && `judged with --soft ${soft}`;
}

/** Why its rates are ranges, and what settles them. @param {Run} run @param {string} [title] */
export function unscored({ overall, settling, kind }, title = "") {
  const played = counted(overall.planned - overall.not_run, kind === "experiment" ? "trial" : "episode");
  return overall.unscored > 0 && h("div", "card unscored",
    h("p", null, h("strong", null, `${title}${number(overall.unscored)} of ${played} unscored.`), " A range runs from all of these failing to all passing."),
    settling.map(({ advice, command }) => h("p", null, advice, " ", h("code", null, command))),
  );
}

/** A rate on a scale from 0 to 1, with its interval. @param {Estimate | null} estimate @param {string} [look] */
export function interval(estimate, look = "") {
  if (!estimate) return h("span", "muted", "–");
  const { value, upper, low, high } = estimate;
  const scale = styled(h("span", { class: "scale", "aria-hidden": true }), { "--value": value, "--upper": upper, "--low": low, "--high": high });
  return h("span", `interval ${look}`, h("strong", null, rate(value, upper)), scale, h("span", "muted small", range(estimate)));
}

/** The verdicts' shares of all planned episodes. @param {Counts} counts */
export function shares(counts) {
  const present = STANDINGS.filter((standing) => counts[standing] > 0);
  const words = present.map((standing) => `${number(counts[standing])} ${standing.replace("_", " ")}`).join(", ");
  return h("div", { class: "shares", role: "img", "aria-label": words, title: words }, present.map((standing) => styled(h("i", standing), { "flex-grow": counts[standing] })));
}

/** @param {string} label @param {Child} value @param {Child} [note] */
export function figure(label, value, note) {
  return h("div", "card figure", h("span", "muted", label), h("strong", null, value), h("div", "muted small", note));
}

/** @param {string} title @param {Child[]} children */
export function section(title, ...children) {
  return h("section", "section", h("h2", null, title), children);
}

/** As images, in which no script can run. @param {Findings} findings */
export function plots({ plots: all = [] }) {
  const picture = (/** @type {typeof all[0]} */ { name, svg }) =>
    h("div", "card", h("img", { alt: `Plot of ${name}`, src: `data:image/svg+xml,${encodeURIComponent(svg)}` }));
  return all.length > 0 && section("Plots", h("div", "plots", all.map(picture)));
}
