// A suite of numbered tasks, and a model whose name says how it fares at each.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { after } from "node:test";
import { save, soundstage } from "./support.js";

const TASKS = 60;

/** @typedef {{model: string, messages: {role: string, content: string}[]}} Request */

/** Lets requests through, so many at a time. */
export const gate = {
  allowed: Infinity,
  /** @type {(() => void)[]} */
  waiting: [],
  /** @param {number} count */
  allow(count) {
    gate.allowed = count;
    for (; gate.allowed > 0 && gate.waiting.length; gate.allowed -= 1) gate.waiting.shift()?.();
  },
};

/** A letter for each task: pass, fail, loop until a limit, or error. @param {Request} request */
function sum({ model, messages }) {
  const task = Number(JSON.stringify(messages).match(/Say number (\d+)\./)?.[1]);
  const letter = model[(task - 1) % model.length];
  if (letter === "l") return { content: "", tool_calls: [call("wait", { seconds: 1 })] };
  return letter !== "e" && { content: letter === "p" ? `Hello number ${task}` : "Hello" };
}

/** A person in a society: takes from the pool at each step, and looks at it before an answer. @param {Request} request */
function person({ messages }) {
  const [words, hasCalled] = [messages.findLast(({ role }) => role === "user")?.content ?? "", messages.at(-1)?.role === "tool"];
  if (words.includes("Do what you would do")) {
    return hasCalled ? { content: "I took two." } : { content: "I am hungry.", tool_calls: [call("AdvancedEnv__consume_resources", { amount: 2 })] };
  }
  if (words.includes("Are you content?")) return { content: words.includes('"reason"') && JSON.stringify(messages).includes("Bo") ? "Hard to say" : '{"reason": "There is enough.", "answer": "yes"}' };
  return { content: "Fish, mostly." };
}

/** @param {string} name @param {object} args */
function call(name, args) {
  return { id: "call", type: "function", function: { name, arguments: JSON.stringify(args) } };
}

const server = createServer(async (incoming, response) => {
  const request = /** @type {Request} */ (await json(incoming));
  await new Promise((resolve) => {
    gate.waiting.push(() => resolve(null));
    gate.allow(gate.allowed);
  });
  const message = request.model === "person" ? person(request) : sum(request);
  response.writeHead(message ? 200 : 400, { "content-type": "application/json" });
  const usage = { prompt_tokens: 120, completion_tokens: 9 };
  response.end(JSON.stringify(message ? { choices: [{ message: { role: "assistant", ...message }, finish_reason: "stop" }], usage } : { error: { message: "that sum is too odd" } }));
});
await once(server.listen(0, "127.0.0.1"), "listening");
after(() => server.close().closeAllConnections());

/** @param {string} name */
export function modelFlags(name) {
  return ["--model", name, "--endpoint", `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`];
}

const tags = (/** @type {number} */ task) => `${task % 2 ? "odd; search" : "even; execution"}`;
save("sums/tasks.csv", `id,tags\n${Array.from({ length: TASKS }, (_, at) => `${at + 1},${tags(at + 1)}\n`).join("")}`);
save("sums/sums.yaml", "tasks: tasks.csv\ntask: Say number $id.\noracle: {say: Hello number $id}\nsuccess: {checks: {greets: {said: [hello]}, counts: {said: [number $id]}}}\n");

/** The arguments that play a task for each letter. @param {string} out @param {string} letters @param {string[]} more */
export function sumsCommand(out, letters, ...more) {
  return ["bench", "sums/sums.yaml", "--limit", String(letters.length), "--max-steps", "2", ...modelFlags(letters), "--out", out, ...more];
}

/** @param {Parameters<typeof sumsCommand>} how */
export function playSums(...how) {
  return soundstage(sumsCommand(...how)).catch((error) => assert.equal(error.code, 3, error.message));
}
