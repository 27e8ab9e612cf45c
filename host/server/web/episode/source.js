// The file that an episode's scenario is from: what `check` finds in it, and what happens when it is saved.

import { go, link } from "../lib/address.js";
import { get, poll, request } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { button, notice, prose } from "../lib/parts.js";
import { Checks, findingsNote } from "../library/findings.js";

/**
 * An episode in which nothing has been played gives way to the new version.
 * @param {import("./episode.js").Episode} episode
 * @returns {{brief: Child, notes: Child}} The first is for the heading, and has all there is to say of a sound file.
 */
export function sourceNotes(episode) {
  const { file, name, mode } = episode.status;
  if (!file || mode !== "play") return { brief: null, notes: null };
  const path = () => h("code", { title: file.path }, file.path.split(/[\\/]/).findLast(Boolean));
  const [brief, news, found] = [h("span", "source"), h("div", "notes"), h("div", "notes source")];

  /** @param {boolean} isReadable */
  function check(isReadable) {
    /** @type {HTMLElement | false | undefined} */
    const note = isReadable && file?.is_checked && findingsNote([name], new Checks(episode.signal), (tone) => tone !== "pass" && note && note.isConnected && fill(found, note));
    fill(brief, path(), note);
    fill(found);
  }
  let seen = JSON.stringify([file.digest, null]);

  async function replace() {
    const next = await episode.again(false);
    episode.signal.addEventListener("abort", () => request(episode.path, { method: "DELETE" }));
    location.replace(link("episode", { ...Object.fromEntries(new URLSearchParams(location.hash.split("?")[1])), ...next, step: null }));
  }

  check(true);
  poll(episode.signal, () => 1000, async () => {
    /** @type {{digest: string | null, error: string | null}} */
    const { digest, error } = await get(`${episode.path}/file`, episode.signal);
    if (seen === (seen = JSON.stringify([digest, error]))) return;
    check(!error);
    if (error) return fill(news, notice("fail", [path(), " cannot be used as it is now: ", h("span", "text", prose(error))]));
    if (digest === file.digest) return fill(news);
    const playAnew = button("Play the new version", async () => go("episode", await episode.again(false)), { icon: "refresh" });
    fill(news, notice("undecided", [path(), " has been saved since this episode began."], playAnew));
    // If the new version cannot be built, the findings say why.
    if (!episode.status.played) await replace().catch(() => {});
  });
  return { brief: [" · ", brief], notes: [news, found] };
}
