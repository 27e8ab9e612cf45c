// The verdict, and the oracle's steps or final state beside the agent's.

import { fill, h } from "../lib/dom.js";
import { capital, counted, number, plain } from "../lib/format.js";
import { badge, button, prose } from "../lib/parts.js";
import { tree } from "../lib/tree.js";
import { toolName } from "./row.js";

/** @type {Record<string, [tone: string, text: string]>} */
const FITS = {
  matched: ["pass", "Matched"],
  undecided: ["undecided", "In other words"],
  wrong: ["fail", "Differs"],
  missing: ["fail", "Missing"],
  extra: ["fail", "Extra"],
};

const NEEDS_JUDGE = "To settle it, start `soundstage gui` with `--judge-model MODEL`, and `--judge-provider` or `--judge-endpoint`. For this episode, give the same flags to `soundstage judge` with its trace.";

/** @param {import("./episode.js").Episode} episode @returns {import("./page.js").Panel} */
export function verdictPanel(episode) {
  const root = h("div", "verdict");
  async function draw() {
    const { outcome } = episode.status;
    /** @type {Alignment} */
    const { rows, total, contents, state, ares_verdict } = await episode.look({ at: "verdict" }).catch((error) => {
      // Whatever broke the episode may break this too, and its verdict says what that was.
      if (outcome?.verdict !== "error") throw error;
      return { rows: [], total: 0, contents: [] };
    });
    const aside = episode.about.judged_by_oracle ? "Reads are free, so only writes are compared." : "This scenario is not judged by its oracle; the steps are shown for reference.";
    fill(root,
      outcome ? criteria(outcome, ares_verdict) : h("p", "muted", "There is no verdict until the episode ends.", (state || rows.length > 0) && " This is how it stands against the oracle so far."),
      state && finalState(state, episode.isOver),
      contents.map((answer) => h("section", "card pair", h("header", null, h("span", "text", answer.requirement)), judgeAnswer(answer))),
      rows.length > 0 && h("header", null, h("h2", null, "The oracle's steps and the agent's"), h("p", "muted small", aside)),
      rows.map((row) => pair(row, episode)),
      total > rows.length && h("p", "muted", `And ${number(total - rows.length)} more. Download the trace to see them all.`),
    );
  }
  return { root, depends: () => [episode.last, episode.isOver], draw };
}

/** @param {Outcome} outcome @param {Verdict | null | undefined} ares What ARE has recorded in the trace. */
function criteria({ verdict, criteria: all, reasons: deciding, ended, calls, tokens, warnings }, ares) {
  const note = (/** @type {string} */ text) => h("li", null, badge("neutral", "Note"), h("p", "muted", prose(capital(text))));
  const needsJudge = verdict === "undecided" && deciding.some((reason) => reason.includes("judge model"));
  const agreement = ares === verdict ? "It is the same as ours." : "Ours differs. ARE records no reasons.";
  const theirs = ares && h("li", "ares", badge(ares), h("div", null, h("strong", null, "ARE's own verdict"), h("p", "muted", `As the file records it. ${agreement}`)));
  const effort = [ended && capital(ended.cause), counted(calls, "call"), tokens && counted(tokens.input_tokens + tokens.output_tokens, "token")];
  const rows = all.map(({ name, verdict: own, reasons }) =>
    h("li", null, badge(own), h("div", null, h("strong", null, name), reasons.map((reason) => h("p", "muted", prose(capital(reason)))))),
  );
  return h("section", `card outcome ${verdict}`,
    h("header", null, h("h2", null, capital(verdict)), h("span", "muted", effort.filter(Boolean).join(" · "))),
    h("ul", null, rows, theirs, needsJudge && note(NEEDS_JUDGE), warnings.map(note)),
  );
}

/** Only what counts is compared, by the judge's own rules. @param {NonNullable<Alignment["state"]>} state @param {boolean} isOver */
function finalState({ rows, total }, isOver) {
  const row = (/** @type {StateDifference} */ { path, expected, found }) => {
    const [theirs, ours] = [expected[0], found[0]];
    const side = (/** @type {Json[]} */ own) => (own.length ? tree(own[0], 2) : h("span", "muted", "Nothing"));
    const cells = theirs && ours && typeof theirs === "string" && typeof ours === "string" ? wordDifference(theirs, ours) : [side(expected), side(found)];
    return h("tr", "different", h("th", { scope: "row" }, path.split(/(?<=\.)/).map((part) => [part, h("wbr")])), cells.map((cell) => h("td", "text", cell)));
  };
  const head = h("tr", null, h("td"), h("th", { scope: "col" }, "The oracle leaves"), h("th", { scope: "col" }, isOver ? "The agent left" : "It is now"));
  const standing = total ? badge(isOver ? "fail" : "neutral", counted(total, "difference")) : badge("pass", "No difference");
  return [
    h("header", null, h("h2", null, "The final state"), h("p", "muted small", "Any route will do, if the apps end as the oracle leaves them.")),
    h("section", "card pair final-state", h("header", null, standing), total > 0 && h("table", null, h("thead", null, head), h("tbody", null, rows.map(row)))),
    total > rows.length && h("p", "muted", `And ${number(total - rows.length)} more.`),
  ];
}

/** @param {Pair} row @param {import("./episode.js").Episode} episode */
function pair({ fit, oracle, agent, step, arguments: all, misplaced, judge }, episode) {
  const [tone, text] = fit === "missing" && !episode.isOver ? ["neutral", "Not made yet"] : FITS[fit];
  const [app, tool] = oracle ?? agent ?? [null, null];
  const ways = step !== null && [
    fit === "wrong" && button("Redo this call", () => episode.redo(step), { icon: "branch", look: "quiet" }),
    button(`Step ${step}`, () => episode.goTo(step), { look: "quiet" }),
  ];
  const isBlank = (/** @type {Json} */ value) => ["null", "[]", "{}", ""].includes(plain(value));
  const shown = all.filter(({ expected, actual }) => !isBlank(expected) || !isBlank(actual));
  const rows = shown.map(({ name, expected, actual, likeness }) => {
    const [theirs, ours] = likeness === "same" ? [plain(expected), plain(actual)] : wordDifference(plain(expected), plain(actual));
    return h("tr", likeness, h("th", { scope: "row" }, name), h("td", "text", oracle && theirs), h("td", "text", agent && ours));
  });
  const head = h("tr", null, h("td"), h("th", { scope: "col" }, oracle ? "Oracle" : "The oracle has no such call"), h("th", { scope: "col" }, agent ? "Agent" : "The agent made no such call"));
  return h("section", `card pair ${fit}`,
    h("header", null, badge(tone, text), toolName(app, tool), h("span", "row", ways)),
    rows.length > 0 && h("table", null, h("thead", null, head), h("tbody", null, rows)),
    misplaced && h("p", "fault", prose(capital(misplaced))),
    judge && judgeAnswer(judge),
  );
}

/** Both texts, with all between their common beginning and end marked. @param {string} a @param {string} b */
function wordDifference(a, b) {
  const [first, second] = [a, b].map((text) => text.match(/[\p{L}\p{N}]+|[^]/gu) ?? []);
  const shortest = Math.min(first.length, second.length);
  let [head, tail] = [0, 0];
  while (head < shortest && first[head] === second[head]) head += 1;
  while (head + tail < shortest && first.at(-1 - tail) === second.at(-1 - tail)) tail += 1;
  return [first, second].map((words) => {
    const end = words.length - tail;
    return [words.slice(0, head).join(""), end > head && h("mark", null, words.slice(head, end).join("")), words.slice(end).join("")];
  });
}

/** @param {JudgeAnswer} answer */
function judgeAnswer({ model, accepted, replies }) {
  return h("blockquote", "judge", h("strong", null, `The judge model ${accepted ? "accepted" : "rejected"} it`), " ", h("span", "tag", model), replies.map((reply) => h("p", "text", reply)));
}
