// The steps of an episode. Only those around the current one are on the page.

import { fill, h, reveal } from "../lib/dom.js";
import { capital, number, plain, span } from "../lib/format.js";
import { badge, button, notice, prose } from "../lib/parts.js";
import { tree } from "../lib/tree.js";
import { latestOnly } from "./episode.js";
import { isPausedInThought } from "./list.js";
import { stepRow } from "./row.js";

const WINDOW = 120;

/** @param {import("./episode.js").Episode} episode */
export function timeline(episode) {
  const [list, before, after] = [h("ol", episode.about.is_conversation ? "steps conversation" : "steps"), h("div"), h("div")];
  const root = h("div", { class: "timeline", onkeydown: walk }, before, list, after);
  /** Rows outlive a drawing, so that what was opened or selected in them stays. @type {Map<number, HTMLElement>} */
  const rows = new Map();
  let first = 0;

  /** @param {KeyboardEvent} event */
  function walk(event) {
    const move = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!move) return;
    event.preventDefault();
    episode.goTo(episode.step + move);
    rows.get(episode.step)?.focus({ preventScroll: true });
  }

  /** @param {number} at @param {Child} [details] */
  function makeRow(at, details) {
    const { start, instructions } = episode.about;
    const policy = at === 0 && instructions && h("details", { onclick: (/** @type {Event} */ event) => event.stopPropagation() }, h("summary", null, "The agent's instructions"), h("p", "text", instructions));
    const goOn = episode.steps[at].kind === "unread" && h("div", null, button("Branch, and let it read that", () => episode.branch(episode.status.player, undefined, at), { icon: "branch" }));
    const row = stepRow(episode.steps[at], start, details ?? (policy || goOn || undefined));
    row.addEventListener("click", () => episode.goTo(at));
    row.dataset.key = `step ${at}`;
    rows.set(at, row);
    return row;
  }

  function draw() {
    const { step, last } = episode;
    if (step < first || step >= first + WINDOW) first = Math.max(0, Math.min(step - WINDOW / 2, last + 1 - WINDOW / 2));
    const end = Math.min(first + WINDOW, last + 1);
    for (const at of rows.keys()) if (at < first || at >= end) rows.delete(at);
    const shown = Array.from({ length: end - first }, (_, offset) => rows.get(first + offset) ?? makeRow(first + offset));
    const current = episode.steps[step];
    shown.forEach((row, offset) => {
      row.classList.toggle("spoken", isSpoken(episode.steps, first + offset));
      row.classList.toggle("cause", current.kind === "call" && current.cause === first + offset);
      row.ariaCurrent = first + offset === step ? "step" : null;
      row.tabIndex = first + offset === step ? 0 : -1;
      row.classList.toggle("future", first + offset > step);
    });
    if (shown.some((row, at) => list.children[at] !== row) || shown.length !== list.children.length) fill(list, shown);
    fill(before, first > 0 && button(`${number(first)} earlier steps`, () => episode.goTo(first - 1), { look: "more" }));
    fill(after, end <= last ? button(`${number(last + 1 - end)} later steps`, () => episode.goTo(end), { look: "more" }) : ending(episode));
    requestAnimationFrame(() => reveal(root, episode.pinned === null ? after : rows.get(episode.step)));
  }

  /** A call that the user has stopped at shows its whole arguments and result. */
  const unfold = latestOnly(async () => {
    const [at, step] = [episode.step, episode.steps[episode.step]];
    const isCut = step.kind === "call" && (step.result?.endsWith("…") || JSON.stringify(step.args).includes('…"'));
    if (!isCut || step.error || rows.get(at)?.dataset.whole || (episode.status.playing && episode.pinned === null)) return;
    const { args, result } = await episode.look({ at: "call", step: at });
    const details = [Object.keys(args).length > 0 && tree(args, 1), result !== null && h("div", "returned", tree(result, 2))];
    if (at !== episode.step) return;
    makeRow(at, details).dataset.whole = "true";
    draw();
  });

  episode.watch(() => [episode.step, episode.last, episode.status.phase, episode.status.playing, episode.status.due, episode.status.queued > 0, episode.status.users_turn], draw);
  episode.watch(() => [episode.step, episode.status.playing], unfold);
  return root;
}

/** Whether a thought is no more than the message that follows it. @param {Step[]} steps @param {number} at */
function isSpoken(steps, at) {
  const [thought, next] = [steps[at], steps[at + 1]];
  return thought.kind === "thought" && next?.kind === "call" && next.cause === at && !next.error && next.role !== null && Object.values(next.args).includes(thought.text);
}

/** What comes after the last step. @param {import("./episode.js").Episode} episode */
function ending(episode) {
  const { phase, outcome, playing, due, time, player, queued, users_turn, late } = episode.status;
  if (outcome) {
    const text = outcome.verdict === "error" || !outcome.ended ? (outcome.reasons[0] ?? "") : `Ended: ${outcome.ended.cause}.`;
    return [h("p", "ending", badge(outcome.verdict), h("span", null, prose(capital(text)))), late.map((order) => undelivered(episode, order))];
  }
  if (phase !== "ready") {
    const who = phase === "judging" ? "The judge model" : users_turn ? "The user" : "The agent";
    if (isPausedInThought(episode.status)) return h("p", "ending", `Paused. ${who} has yet to answer; Finish and judge does not wait for that.`);
    return h("p", "ending working", `${who} is thinking…${queued && playing ? " What you sent comes next." : ""}`);
  }
  if (users_turn) return h("p", "ending", "Your turn as the user: write below.");
  const next = due !== null && due > time ? `The next thing is due at ${span(due - episode.about.start)}.` : "";
  if (player.agent === null) return h("p", "ending", `Your move: call a tool below. ${next}`);
  if (due === null) return h("p", "ending", "Nothing more is due. Write to the agent, inject an event, or finish.");
  return h("p", "ending", playing ? next : `Paused: press Play or Step. ${next}`);
}

/** What was sent while a model thought, if the episode then ended. @param {import("./episode.js").Episode} episode @param {CallOrder} order */
function undelivered(episode, order) {
  const what = order.caller === "user" ? Object.values(order.args).map(plain).join(" ") : order.tool;
  const send = button("Branch and send it", () => episode.branch(episode.status.player, order, episode.last), { icon: "branch" });
  return notice("undecided", ["The episode ended before this was delivered: ", h("q", "text", what)], send);
}
