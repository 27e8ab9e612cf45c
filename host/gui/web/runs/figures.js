// Rates, intervals and counts as small pictures.

import { h, styled } from "../lib/dom.js";
import { number, percent } from "../lib/format.js";

export const STANDINGS = /** @type {const} */ (["pass", "fail", "undecided", "error", "not_run"]);

/** @param {Estimate | null} estimate */
export function range(estimate) {
  return estimate ? `${percent(estimate.low)} – ${percent(estimate.high)}` : "nothing is judged yet";
}

/** A rate on a scale from 0 to 1, with its interval. @param {Estimate | null} estimate @param {string} [look] */
export function interval(estimate, look = "") {
  if (!estimate) return h("span", "muted", "–");
  const { value, low, high } = estimate;
  const scale = styled(h("span", { class: "scale", "aria-hidden": true }), { "--value": value, "--low": low, "--high": high });
  return h("span", `interval ${look}`, h("strong", null, percent(value)), scale, h("span", "muted small", range(estimate)));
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
