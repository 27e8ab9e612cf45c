// Scenarios, suites and the other components, with search and tags. It follows the files as they are saved.

import { query, remember } from "../lib/address.js";
import { get, poll, post } from "../lib/api.js";
import { entitle, fill, h } from "../lib/dom.js";
import { capital, counted, matches } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { button, choices, empty, heading, notice, paged, prose, searchBox } from "../lib/parts.js";
import { Checks, findingsNote } from "./findings.js";
import { isPlayable, packList } from "./packs.js";
import { startDialog } from "./start.js";

const PACKS = "(packs)";
const MOST_TAGS = 30;
const MOST_REJECTED = 3;

/** @type {Page} */
export async function libraryPage(root, params, signal) {
  entitle("Library");
  /** @type {Library} */
  let library = await get("library", signal);
  let checks = new Checks(signal);
  const shown = { group: params.get("group") ?? "scenario", suite: params.get("suite"), search: params.get("search") ?? "", tags: params.get("tags")?.split(",") ?? [] };
  const [tabs, tags, faults, results, subtitle] = [h("div"), h("div"), h("div", "notes"), h("div", "results"), h("span", { role: "status" })];

  /** @param {Partial<typeof shown>} change */
  function show(change) {
    Object.assign(shown, change);
    remember("library", { ...shown, tags: shown.tags.join(",") });
    const { components, packs } = library;
    const inGroup = (/** @type {string} */ group) => components.filter((component) => tabOf(component) === group);
    const rejected = packs.filter((pack) => pack.status === "rejected");
    const groups = [...new Set(["scenario", "app", "agent", "evaluator", ...components.map(tabOf)])];
    const options = groups.map((id) => ({ id, text: id === "suite" ? "Suite readers" : `${capital(id).replace(/y$/, "ie")}s`, count: inGroup(id).length }));
    const packTab = { id: PACKS, text: "Packs", class: packs.some((pack) => pack.error || pack.replaces) ? "alarm" : "" };
    fill(tabs, choices("Group", "tabs", [...options, packTab], shown.group, (group) => show({ group, suite: null, tags: [] })));
    fill(subtitle, `${counted(inGroup("scenario").length, "scenario")} to play.`, rejected.length > 0 && ` ${counted(rejected.length, "file")} rejected: see Packs.`);
    const fault = (/** @type {Pack} */ { path, error }) => notice("fail", [h("code", null, path), " is rejected: ", h("span", "text", prose(error ?? ""))]);
    fill(faults, shown.group === "scenario" && rejected.length <= MOST_REJECTED && rejected.map(fault));

    const among = inGroup(shown.group).filter((it) => !shown.suite || suiteOf(it) === shown.suite);
    const found = among.filter((it) => shown.tags.every((tag) => it.tags.includes(tag)) && matches(shown.search, [it.id, it.summary, it.pack, ...it.tags]));
    const toggle = (/** @type {string} */ tag) => show({ tags: shown.tags.includes(tag) ? shown.tags.filter((it) => it !== tag) : [...shown.tags, tag] });
    fill(tags, choices("Tags", "chips", commonTags(among), shown.tags, toggle));
    if (shown.group === PACKS) return fill(results, packList(library, shown.search, checks));

    const entries = [...Map.groupBy(found, (it) => (shown.suite ? null : suiteOf(it)) ?? it)];
    // What the user wrote comes before what is built in, and a pack stays together.
    entries.sort(([, [a]], [, [b]]) => Number(a.built_in) - Number(b.built_in) || a.pack.localeCompare(b.pack));
    const cardOf = (/** @type {typeof entries[0]} */ [key, own]) =>
      typeof key === "string" && own.length > 1 ? suiteCard(key, own, checks, () => show({ suite: key })) : card(own[0], library, checks);
    const back = button("All scenarios", () => show({ suite: null }), { icon: "left", look: "quiet" });
    const advice = "Try fewer words or tags. To add your own, run `soundstage new`, and put it in `./plugins`.";
    fill(results,
      shown.suite && h("header", "row", back, h("h2", null, shown.suite, " ", h("span", "count", counted(among.length, "task")))),
      found.length ? paged(entries, (some) => h("ul", "cards", some.map(cardOf))) : empty("Nothing matches", advice),
    );
  }

  /** @param {Library | null} newer */
  function update(newer) {
    if (!newer) return;
    [library, checks] = [newer, new Checks(signal)];
    show({});
  }

  const rescan = button("Rescan", async () => update(await post("library/rescan", {}, signal)), { icon: "refresh" });
  const filters = h("div", "filters", searchBox("Search the library", shown.search, (search) => show({ search })), tags);
  fill(root, heading("Library", subtitle, rescan), tabs, filters, faults, results);
  show({});
  poll(signal, () => 1000, async () => update(await get(`library?${query({ revision: library.revision })}`, signal)));
}

/** @param {Component} component */
function tabOf(component) {
  return component.group === "scenario" && !isPlayable(component) ? "procedure" : component.group;
}

/** A suite's task is `SUITE#ID`. @param {Component} component */
function suiteOf({ id, group }) {
  return group === "scenario" && id.includes("#") ? id.split("#")[0] : null;
}

/** @param {Component[]} components */
function commonTags(components) {
  const counts = new Map();
  for (const tag of components.flatMap(({ tags }) => tags)) counts.set(tag, (counts.get(tag) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]).slice(0, MOST_TAGS).map(([id, count]) => ({ id, count }));
}

/** @param {string[]} tags @param {string} pack @param {Child} action */
function footer(tags, pack, action) {
  return h("footer", null, h("div", "tags", tags.map((tag) => h("span", "tag", tag)), h("span", "pack", pack)), action);
}

/** @param {Component} component @param {Library} library @param {Checks} checks */
function card(component, library, checks) {
  const { id, summary, tags, pack, is_checked } = component;
  const howToRun = tabOf(component) === "procedure" && h("p", "muted small", prose(`It drives its own run: \`soundstage experiment run ${id}\``));
  const isFamily = tags.includes("training") && h("div", "family-note muted small", icon("dice"), "Each seed draws another task");
  const play = isPlayable(component) && button("Play", () => startDialog(component, library), { icon: "play", key: id });
  if (play) play.ariaLabel = `Play ${id}`;
  return h("li", "card component", h("h2", null, id), h("p", "muted", h("span", { class: "summary", title: summary }, prose(summary))), howToRun, isFamily, play && is_checked && findingsNote([id], checks), footer(tags, pack, play));
}

/** @param {string} name @param {Component[]} tasks @param {Checks} checks @param {() => void} open */
function suiteCard(name, tasks, checks, open) {
  const list = button(counted(tasks.length, "task"), open, { icon: "right", key: name });
  list.ariaLabel = `The tasks of ${name}`;
  const ids = tasks.map(({ id }) => id);
  const some = `A suite: ${ids.slice(0, 4).map((id) => id.slice(name.length + 1)).join(", ")}${ids.length > 4 ? ", …" : ""}`;
  const tags = commonTags(tasks).slice(0, 4).map(({ id }) => id);
  return h("li", "card component suite", h("h2", null, name), h("p", "muted", some), findingsNote(ids, checks), footer(tags, tasks[0].pack, list));
}
