// Scenarios and the other components, with search and tags.

import { remember } from "../lib/address.js";
import { get, post } from "../lib/api.js";
import { entitle, fill, h } from "../lib/dom.js";
import { capital, counted, matches } from "../lib/format.js";
import { button, choices, empty, heading, paged, prose, searchBox } from "../lib/parts.js";
import { packList } from "./packs.js";
import { startDialog } from "./start.js";

const PACKS = "(packs)";
const MOST_TAGS = 30;

/** @type {Page} */
export async function libraryPage(root, params, signal) {
  entitle("Library");
  /** @type {Library} */
  let library = await get("library", signal);
  const shown = { group: params.get("group") ?? "scenario", search: params.get("search") ?? "", tags: params.get("tags")?.split(",") ?? [] };
  const [tabs, tags, results, subtitle] = [h("div"), h("div"), h("div"), h("span", { role: "status" })];

  /** @param {Partial<typeof shown>} change */
  function show(change) {
    Object.assign(shown, change);
    remember("library", { ...shown, tags: shown.tags.join(",") });
    const { components, packs } = library;
    const inGroup = (/** @type {string} */ group) => components.filter((component) => component.group === group);
    const rejected = packs.filter((pack) => pack.status === "rejected").length;
    const groups = [...new Set(["scenario", "app", "agent", "evaluator", ...components.map(({ group }) => group)])];
    const options = groups.map((id) => ({ id, text: `${capital(id).replace(/y$/, "ie")}s`, count: inGroup(id).length }));
    const packTab = { id: PACKS, text: "Packs", class: rejected ? "alarm" : "" };
    fill(tabs, choices("Group", "tabs", [...options, packTab], shown.group, (group) => show({ group, tags: [] })));
    fill(subtitle, `${counted(inGroup("scenario").length, "scenario")} to play.`, rejected > 0 && ` ${counted(rejected, "file")} rejected: see Packs.`);

    const found = inGroup(shown.group).filter(
      (it) => shown.tags.every((tag) => it.tags.includes(tag)) && matches(shown.search, [it.id, it.summary, it.pack, ...it.tags]),
    );
    const toggle = (/** @type {string} */ tag) => show({ tags: shown.tags.includes(tag) ? shown.tags.filter((it) => it !== tag) : [...shown.tags, tag] });
    fill(tags, choices("Tags", "chips", commonTags(inGroup(shown.group)), shown.tags, toggle));
    if (shown.group === PACKS) fill(results, packList(library, shown.search));
    else if (found.length) fill(results, paged(found, (some) => h("ul", "cards", some.map((it) => card(it, library)))));
    else fill(results, empty("Nothing matches", "Try fewer words or tags. To add your own, run `soundstage new`, install the pack, and rescan."));
  }

  async function rescan() {
    library = await post("library/rescan", {}, signal);
    show({});
  }

  const filters = h("div", "filters", searchBox("Search the library", shown.search, (search) => show({ search })), tags);
  fill(root, heading("Library", subtitle, button("Rescan", rescan, { icon: "refresh" })), tabs, filters, results);
  show({});
}

/** @param {Component[]} components */
function commonTags(components) {
  const counts = new Map();
  for (const tag of components.flatMap(({ tags }) => tags)) counts.set(tag, (counts.get(tag) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]).slice(0, MOST_TAGS).map(([id, count]) => ({ id, count }));
}

/** @param {Component} component @param {Library} library */
function card(component, library) {
  const { id, group, summary, tags, pack } = component;
  const isProcedure = component.interfaces?.includes("procedure");
  const howToRun = isProcedure && h("p", "muted small", prose(`It drives its own run: \`soundstage experiment run ${id}\``));
  const play = group === "scenario" && !isProcedure && button("Play", () => startDialog(component, library), { icon: "play", key: id });
  if (play) play.ariaLabel = `Play ${id}`;
  const labels = h("div", "tags", tags.map((tag) => h("span", "tag", tag)), h("span", "pack", pack));
  return h("li", "card component", h("h2", null, id), h("p", "muted", prose(summary)), howToRun, h("footer", null, labels, play));
}
