// A model server on loopback. The name of the model that is asked for decides what it says.

import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { MARKUP, script } from "./lunch.js";

/** @typedef {{model: string, messages: {role: string, content: string}[]}} Request */

/** Both sides of a talk about a router, and an agent whose first call is of no tool. @type {Record<string, [string, import("./lunch.js").Call?][]>} */
const SCRIPTS = {
  helper: [["Please restart your router."], ["A credit is only fair.", ["credit", {}]], ["I have credited your account. Anything else?"]],
  caller: [[""], ["I had better do as I am told.", ["restart", {}]], ["The lights blink now. I want a credit, too."], ["No, thank you. [END]"]],
  fumbler: [["I will look in the post box.", ["Mail__open_post_box", { key: "brass" }]], ["That was no tool. I will list the mail.", ["Mail__list_emails", {}]], ["I give up."]],
};

/** @param {Request} request @returns {[string, import("./lunch.js").Call?]} */
function reply({ model, messages }) {
  const step = messages.filter(({ role }) => role === "assistant").length;
  if (model === "judge") return ["Both say that lunch is booked and that Ben was told.\n[[Success]]"];
  if (model === "echo") return [`You said: ${messages.at(-1)?.content}`];
  if (model === "markup") return step ? [MARKUP] : [MARKUP, ["Mail__get_email_by_id", { email_id: "marked" }]];
  return (SCRIPTS[model] ?? script(model))[step] ?? ["There is nothing more to do."];
}

export async function startModel() {
  /** @type {Request[]} */
  const requests = [];
  let gate = Promise.resolve();
  const server = createServer(async (incoming, response) => {
    const request = /** @type {Request} */ (await json(incoming));
    requests.push(request);
    await gate;
    if (request.model === "failing") return response.writeHead(400).end("The provider is out of order.");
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
