// Opens a trace or a scenario file from the user's disk.

import { go, query } from "../lib/address.js";
import { request } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { button, whileBusy } from "../lib/parts.js";

/** What the server takes in one request. A larger file is packed first. */
const MOST_BYTES = 8 << 20;
const MOST_UNPACKED = 256 << 20;

/** @param {File} file */
async function open(file) {
  const shouldPack = file.size > MOST_BYTES && file.size <= MOST_UNPACKED && !file.name.endsWith(".gz");
  const body = shouldPack ? await new Response(file.stream().pipeThrough(new CompressionStream("gzip"))).blob() : file;
  if (body.size > MOST_BYTES) throw new Error(`${file.name} is over 8 MiB when packed; open it with \`soundstage gui FILE\``);
  go("episode", await request(`uploads?${query({ name: file.name })}`, { method: "POST", body }));
}

export function openTraceButton() {
  const onchange = () => whileBusy(opener, () => input.files?.[0] && open(input.files[0])).finally(() => (input.value = ""));
  /** @type {HTMLInputElement} */
  const input = h("input", { type: "file", accept: ".json,.gz", hidden: true, onchange });
  const opener = button("Open a trace", () => input.click(), { icon: "upload", look: "shrinks" });
  return h("span", null, opener, input);
}

export function takeDroppedFiles() {
  addEventListener("dragover", (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
  addEventListener("drop", (event) => {
    const file = event.dataTransfer?.files[0];
    if (!file) return;
    event.preventDefault();
    open(file);
  });
}
