// The clock, its controls, and the scrubber.

import { fill, h, styled } from "../lib/dom.js";
import { day, number, second, span } from "../lib/format.js";
import { button } from "../lib/parts.js";

const SPEEDS = [1, 10, 60, 600, null];
/** More marks than this would only run together. */
const MOST_MARKS = 300;

/** @param {import("./episode.js").Episode} episode */
export function transport(episode) {
  const toggle = () => {
    if (!episode.status.playing) episode.goTo(episode.last);
    return episode.order({ do: episode.status.playing ? "pause" : "play" });
  };
  const step = () => {
    episode.goTo(episode.last);
    return episode.order({ do: "step" });
  };
  const options = SPEEDS.map((speed) => h("option", { value: speed ?? "", selected: speed === episode.status.speed }, speed ? `${speed}×` : "Max"));
  /** @type {HTMLSelectElement} */
  const speed = h("select", { "aria-label": "Speed", onchange: () => episode.order({ do: "speed", speed: Number(speed.value) || null }) }, options);
  const buttons = h("div", "row");
  const controls = h("div", "row", buttons, speed);
  episode.watch(
    () => [episode.isOver, episode.status.playing],
    () => {
      const [label, icon] = episode.status.playing ? /** @type {const} */ (["Pause", "pause"]) : /** @type {const} */ (["Play", "play"]);
      controls.hidden = episode.isOver;
      fill(buttons, button(label, toggle, { icon, look: "primary bare", key: "toggle", title: `${label} (P)` }), button("Step", step, { icon: "step", look: "bare", title: "Step (S)" }));
    },
  );

  /** @type {Record<string, () => unknown>} */
  const keys = { j: () => episode.goTo(episode.step + 1), k: () => episode.goTo(episode.step - 1), p: toggle, s: step };
  const onKey = (/** @type {KeyboardEvent} */ event) => {
    const isTyping = event.target instanceof Element && event.target.closest("input:not([type=range]), textarea, select, dialog");
    if (!isTyping && !event.ctrlKey && !event.metaKey && !event.altKey) keys[event.key]?.();
  };
  addEventListener("keydown", onKey, { signal: episode.signal });
  return h("div", "card transport", controls, clock(episode), scrubber(episode));
}

/** @param {import("./episode.js").Episode} episode */
function clock(episode) {
  const root = h("div", { class: "clock", role: "timer" });
  const { start, duration } = episode.about;
  const time = () => episode.time;
  const elapsed = () => `${span(time() - start)}${duration ? ` of ${span(duration)}` : " in"}`;
  episode.watch(
    () => [Math.floor(time())],
    () => fill(root, h("strong", null, second(time())), h("span", "muted small", `${day(time())} · ${elapsed()}`)),
  );
  return root;
}

/** @param {import("./episode.js").Episode} episode */
function scrubber(episode) {
  /** @type {HTMLInputElement} */
  const range = h("input", { type: "range", min: 0, "aria-label": "Step of the episode", oninput: () => episode.goTo(range.valueAsNumber) });
  const [marks, place] = [h("div", { class: "marks", "aria-hidden": true }), h("span", "place")];
  const latest = button("Latest", () => episode.goTo(episode.last), { icon: "right", look: "quiet" });
  episode.watch(
    () => [episode.last],
    () => {
      const calls = episode.steps.flatMap((step, at) => (step.kind === "call" && (step.write || step.error || step.who !== "agent") ? [{ step, at }] : []));
      const every = Math.ceil(calls.length / MOST_MARKS);
      const mark = (/** @type {typeof calls[0]} */ { step, at }) => styled(h("i", step.error ? "fail" : step.who), { left: `${(100 * at) / episode.last}%` });
      fill(marks, calls.filter((_, at) => at % every === 0).map(mark));
    },
  );
  episode.watch(
    () => [episode.step, episode.last],
    () => {
      range.max = String(episode.last);
      range.value = String(episode.step);
      range.style.setProperty("--share", `${(100 * episode.step) / (episode.last || 1)}%`);
      place.textContent = `Step ${number(episode.step)} of ${number(episode.last)}`;
      latest.disabled = episode.step === episode.last;
    },
  );
  return h("div", "scrubber", h("div", "track", marks, range), place, latest);
}
