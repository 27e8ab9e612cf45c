// A model server on loopback. The name of the model that is asked for decides what it says.

import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { MARKUP, script } from "./lunch.js";

/** @typedef {{model: string, messages: {role: string, content: string}[]}} Request */

/** @param {Request} request @returns {[string, import("./lunch.js").Call?]} */
function reply({ model, messages }) {
  const step = messages.filter(({ role }) => role === "assistant").length;
  if (model === "judge") return ["Both say that lunch is booked and that Ben was told.\n[[Success]]"];
  if (model === "echo") return [`You said: ${messages.at(-1)?.content}`];
  if (model === "markup") return step ? [MARKUP] : [MARKUP, ["Mail__get_email_by_id", { email_id: "marked" }]];
  return script(model)[step] ?? ["There is nothing more to do."];
}

export async function startModel() {
  /** @type {Request[]} */
  const requests = [];
  let gate = Promise.resolve();
  const server = createServer(async (incoming, response) => {
    const request = /** @type {Request} */ (await json(incoming));
    requests.push(request);
    await gate;
    const [content, call] = reply(request);
    const tool_calls = call && [{ id: `call${request.messages.length}`, type: "function", function: { name: call[0], arguments: JSON.stringify(call[1]) } }];
    const choices = [{ message: { role: "assistant", content, tool_calls }, finish_reason: "stop" }];
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ choices, usage: { prompt_tokens: 400 + 150 * request.messages.length, completion_tokens: 40 } }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`,
    requests,
    /** Keeps every answer back until what it returns is called. */
    hold() {
      let release = () => {};
      gate = new Promise((resolve) => (release = resolve));
      return release;
    },
    stop: () => server.close().closeAllConnections(),
  };
}
