// The verdict, and the oracle's steps beside the agent's.

import { fill, h } from "../lib/dom.js";
import { capital, counted, number, plain } from "../lib/format.js";
import { badge, button, prose } from "../lib/parts.js";
import { toolName } from "./row.js";

/** @type {Record<string, [tone: string, text: string]>} */
const FITS = {
  matched: ["pass", "Matched"],
  undecided: ["undecided", "In other words"],
  wrong: ["fail", "Differs"],
  missing: ["fail", "Missing"],
  extra: ["fail", "Extra"],
};

/** @param {import("./episode.js").Episode} episode @returns {import("./page.js").Panel} */
export function verdictPanel(episode) {
  const root = h("div", "verdict");
  async function draw() {
    const { outcome } = episode.status;
    const summary = outcome ? criteria(outcome) : h("p", "muted", "There is no verdict until the episode ends. This is how it stands against the oracle so far.");
    /** @type {Alignment} */
    const { rows, total, contents } = await episode.look({ at: "verdict" }).catch((error) => {
      // Whatever broke the episode may break this too, and its verdict says what that was.
      if (outcome?.verdict !== "error") throw error;
      return { rows: [], total: 0, contents: [] };
    });
    const aside = episode.about.judged_by_oracle ? "Reads are free, so only writes are compared." : "This scenario is not judged by its oracle; the steps are shown for reference.";
    fill(root,
      summary,
      contents.map((answer) => h("section", "card pair", h("header", null, h("span", "text", answer.requirement)), judgeAnswer(answer))),
      rows.length > 0 && h("header", null, h("h2", null, "The oracle's steps and the agent's"), h("p", "muted small", aside)),
      rows.map((row) => pair(row, episode)),
      total > rows.length && h("p", "muted", `And ${number(total - rows.length)} more. Download the trace to see them all.`),
    );
  }
  return { root, depends: () => [episode.last, episode.isOver], draw };
}

/** @param {Outcome} outcome */
function criteria({ verdict, criteria: all, ended, calls, tokens, warnings }) {
  const effort = [ended && capital(ended.cause), counted(calls, "call"), tokens && counted(tokens.input_tokens + tokens.output_tokens, "token")];
  const rows = all.map(({ name, verdict: own, reasons }) =>
    h("li", null, badge(own), h("div", null, h("strong", null, name), reasons.map((reason) => h("p", "muted", prose(capital(reason)))))),
  );
  return h("section", `card outcome ${verdict}`,
    h("header", null, h("h2", null, capital(verdict)), h("span", "muted", effort.filter(Boolean).join(" · "))),
    h("ul", null, rows, warnings.map((text) => h("li", null, badge("neutral", "Note"), h("p", "muted", prose(capital(text)))))),
  );
}

/** @param {Pair} row @param {import("./episode.js").Episode} episode */
function pair({ fit, oracle, agent, step, arguments: all, misplaced, judge }, episode) {
  const [tone, text] = fit === "missing" && !episode.isOver ? ["neutral", "Not made yet"] : FITS[fit];
  const [app, ...tool] = (oracle ?? agent ?? "").split("__");
  const isBlank = (/** @type {Json} */ value) => ["null", "[]", "{}", ""].includes(plain(value));
  const shown = all.filter(({ expected, actual }) => !isBlank(expected) || !isBlank(actual));
  const rows = shown.map(({ name, expected, actual, likeness }) => {
    const [theirs, ours] = likeness === "same" ? [plain(expected), plain(actual)] : wordDifference(plain(expected), plain(actual));
    return h("tr", likeness, h("th", { scope: "row" }, name), h("td", "text", oracle && theirs), h("td", "text", agent && ours));
  });
  const head = h("tr", null, h("td"), h("th", { scope: "col" }, oracle ? "Oracle" : "The oracle has no such call"), h("th", { scope: "col" }, agent ? "Agent" : "The agent made no such call"));
  return h("section", `card pair ${fit}`,
    h("header", null, badge(tone, text), toolName(app, tool.join("__")), step !== null && button(`Step ${step}`, () => episode.goTo(step), { look: "quiet" })),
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
