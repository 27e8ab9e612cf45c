// The answers to a society's questionnaires, questions and interventions.

import { h } from "../lib/dom.js";
import { number, plain } from "../lib/format.js";
import { badge, table } from "../lib/parts.js";
import { agentButton } from "./residents.js";

/** @typedef {import("./view.js").View} View */

/** @param {string} path @param {string} text @param {View} view */
export function artifactOf(path, text, view) {
  if (path.endsWith(".json")) return questionnaire(JSON.parse(text), view);
  const [, head = "", body = text] = text.match(/^---\n([^]*?)\n---\n\n([^]*)$/) ?? [];
  const words = head.match(/^(?:question|instruction|call): (".*")$/m)?.[1];
  // Agents' words are quoted line by line, so none can pass for a heading.
  const [lead, ...parts] = body.split(/^## Agent (\d+)\n\n/m);
  const replies = parts.flatMap((id, at) => (at % 2 ? [] : [{ id, said: parts[at + 1].trim().replace(/^> /gm, "") }]));
  const row = (/** @type {typeof replies[0]} */ { id, said }) => h("tr", { "data-key": id }, h("td", null, agentButton(id, `Agent ${id}`, view)), h("td", "wrap", h("p", "text", said)));
  return [
    words && h("h3", "text", JSON.parse(words)),
    lead.trim() && h("div", "card lines", h("p", "text", lead.trim())),
    replies.length > 0 && view.list("replies", 20, replies, (some) => table(["Agent", "Answer"], some.map(row))),
  ];
}

/** @param {Questionnaire} file @param {View} view */
function questionnaire({ questions, responses }, view) {
  return questions.map(({ id, prompt, choices }, at) => {
    const answers = responses.map(({ agent_id, agent_name, answers: own }) => ({ agent_id, agent_name, ...own[at] }));
    const tally = choices.map((choice) => `${choice}: ${number(answers.filter(({ parsed_value }) => parsed_value === choice).length)}`);
    const unread = answers.filter(({ parse_success }) => !parse_success).length;
    const row = (/** @type {typeof answers[0]} */ { agent_id, agent_name, parsed_value, parse_success, parse_error, reason, raw_text }) =>
      h("tr", { "data-key": agent_id },
        h("td", "name", agentButton(agent_id, agent_name, view)),
        h("td", "wrap", parse_success ? plain(parsed_value) : badge("undecided", "Unreadable")),
        h("td", "wrap wide muted", (parse_success ? [reason] : [raw_text, parse_error]).map((line) => line && h("p", "text", line))),
      );
    return h("div", { class: "section", "data-key": `question ${id}` },
      h("h3", "text", prompt),
      h("p", "muted small", [...tally, `${number(unread)} of ${number(answers.length)} unreadable`].join(" · ")),
      view.list(`question ${id}`, 10, answers, (some) => table(["Agent", "Answer", "In its words"], some.map(row))),
    );
  });
}
