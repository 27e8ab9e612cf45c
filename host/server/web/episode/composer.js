// Takes part in an episode as the user, the world or the agent. In the past, that makes a branch.

import { fill, h } from "../lib/dom.js";
import { button, choices, form, notice } from "../lib/parts.js";
import { callDraft, isAgents } from "./call.js";
import { messageDraft } from "./message.js";

/** @typedef {import("./episode.js").Episode} Episode */
/** `follow` is called when another step is looked at. @typedef {{fields: Child, read: () => Order, clear?: () => void, follow?: () => void}} Draft */
/** @typedef {"user" | "users_tools" | "env" | "agent"} Part */

/** @type {Record<Part, [tab: string, verb: string]>} */
const PARTS = { user: ["Write as the user", "Send"], users_tools: ["User's tools", "Call"], env: ["Inject an event", "Inject"], agent: ["Act as the agent", "Call"] };
/** @type {Player} */
const YOU = { agent: null, model: null, provider: null };

/** @param {Episode} episode @param {Library} library */
export function composer(episode, library) {
  const [tabs, body, advice, submit, note] = [h("div"), h("div", "draft"), h("div", "notes"), h("button", "button primary"), h("span", "hint")];
  const { player, mode } = episode.status;
  const isUsersOwn = (/** @type {Tool} */ { role, callers }) => !role && callers.includes("user");
  const hasUsersTools = episode.about.is_conversation && episode.about.apps.some(({ tools }) => tools.some(isUsersOwn));
  /** @type {Part | null} */
  let part = episode.isOver ? null : player.plays_user ? "user" : player.agent === null ? "agent" : null;
  /** @type {Draft | null} */
  let draft = null;
  const branches = () => !episode.isPresent || (part === "agent" && player.agent !== null);

  async function send() {
    if (!draft) return;
    const order = draft.read();
    const successor = mode !== "review" ? player : library.player.agent === "oracle" ? YOU : library.player;
    if (branches()) return episode.branch({ ...(part === "agent" ? YOU : successor), plays_user: player.plays_user }, order);
    await episode.order(order);
    draft.clear?.();
  }

  function label() {
    const verb = part ? PARTS[part][1] : "";
    submit.textContent = branches() ? `Branch and ${verb.toLowerCase()}` : verb;
    note.textContent = branches() ? `Starts a new episode after step ${episode.step}.` : "Ctrl+Enter";
    fill(advice, part === "agent" ? redoOffer(episode) : part === "user" && turnWarning(episode));
  }

  /** @param {Part | null} chosen */
  function choose(chosen) {
    part = chosen;
    const options = Object.entries(PARTS).flatMap(([id, [text]]) => (id !== "users_tools" || hasUsersTools ? [{ id, text }] : []));
    fill(tabs, choices("Take part", "segments", options, part, (id) => choose(id === part ? null : /** @type {Part} */ (id))));
    draft = part && (part === "user" ? messageDraft(episode) : callDraft(episode, part === "users_tools" ? "user" : part));
    const lack = part === "user" ? "No app here lets the user write to the agent." : "No app here has a tool for the world to call.";
    fill(body, part && (draft ? form([advice, draft.fields], [note, submit], send) : h("p", "hint", lack)));
    label();
  }

  episode.redo = (step) => {
    episode.goTo(step - 1);
    choose("agent");
    body.scrollIntoView({ block: "nearest" });
  };
  choose(part);
  episode.watch(() => [episode.step, episode.isPresent], label);
  episode.watch(() => [episode.pinned], () => draft?.follow?.());
  return h("div", "composer", tabs, body);
}

/** A branch keeps the step that it starts after, wrong call and all. @param {Episode} episode */
function redoOffer(episode) {
  const [at, step] = [episode.step, episode.steps[episode.step]];
  if (episode.isPresent || !isAgents(step) || !step.write || step.error) return null;
  return h("p", "hint", `A branch from here keeps this call of ${step.tool}. `, button("Redo that call instead", () => episode.redo(at), { look: "link" }));
}

/** Outside a conversation, the agent's answers are counted off against the scenario's turns. @param {Episode} episode */
function turnWarning({ about: { turns, is_conversation }, steps, step }) {
  const roles = steps.slice(0, step + 1).flatMap((it) => (it.kind === "call" && !it.error && (it.role === "opens_turn" || it.role === "ends_turn") ? [it.role] : []));
  const answers = roles.filter((role) => role === "ends_turn").length;
  if (is_conversation || answers >= turns) return null;
  if (roles.at(-1) !== "ends_turn") return turns > 1 && h("p", "hint", `The agent's next answer is judged as that of turn ${answers + 1} of ${turns}.`);
  return notice("undecided", `Turn ${answers + 1} has yet to begin. A reply to you now would be judged as the agent's answer to it, and would probably fail.`);
}
