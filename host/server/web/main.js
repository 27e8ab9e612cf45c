// The frame around every page, and the way from an address to a page.

import { comparePage } from "./episode/compare.js";
import { episodesPage } from "./episode/list.js";
import { episodePage } from "./episode/page.js";
import { openTraceButton, takeDroppedFiles } from "./episode/upload.js";
import { link } from "./lib/address.js";
import { get } from "./lib/api.js";
import { entitle, fill, h } from "./lib/dom.js";
import { button, empty, failed, loading, messageOf, toast } from "./lib/parts.js";
import { libraryPage } from "./library/page.js";
import { runsPage } from "./runs/list.js";
import { comparisonPage, runPage, trialPage } from "./runs/pages.js";

/** @type {Map<string, [section: string, page: Page]>} */
const PAGES = new Map([
  ["library", ["library", libraryPage]],
  ["episodes", ["episodes", episodesPage]],
  ["episode", ["episodes", episodePage]],
  ["branches", ["episodes", comparePage]],
  ["runs", ["runs", runsPage]],
  ["run", ["runs", runPage]],
  ["trial", ["runs", trialPage]],
  ["comparison", ["runs", comparisonPage]],
]);

const main = /** @type {HTMLElement} */ (document.getElementById("page"));
let visit = new AbortController();

async function route() {
  visit.abort();
  const { signal } = (visit = new AbortController());
  if (location.hash.length <= "#/".length) {
    const [home, params] = await get("home", signal);
    history.replaceState(null, "", link(home, params));
  }
  const [name, query] = location.hash.slice("#/".length).split("?");
  const [section, page] = PAGES.get(name) ?? [];
  for (const tab of document.querySelectorAll("nav a")) {
    tab.ariaCurrent = tab.getAttribute("href") === `#/${section}` ? "page" : null;
  }
  const root = h("div", "page", loading("Loading…"));
  fill(main, root);
  document.body.classList.remove("offline");
  scrollTo(0, 0);
  if (!page) {
    entitle("No such page");
    return fill(root, empty("There is no page at this address", "Check the link, or start from the library.", libraryLink("primary")));
  }
  try {
    await page(root, new URLSearchParams(query), signal);
  } catch (error) {
    if (signal.aborted) return;
    root.className = "page";
    entitle("This cannot be shown");
    fill(root, failed("This cannot be shown", messageOf(error), [button("Try again", route, { icon: "refresh" }), libraryLink()]));
  }
}

function libraryLink(look = "") {
  return h("a", { class: `button ${look}`, href: "#/library" }, "Go to the library");
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
  localStorage.setItem("theme", dataset.theme);
}

const themeButton = button("Switch between light and dark", switchTheme, { icon: "contrast", look: "quiet bare" });
document.getElementById("tools")?.append(openTraceButton(), themeButton);
takeDroppedFiles();
addEventListener("hashchange", () => {
  main.focus({ preventScroll: true });
  route();
});
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  if (event.reason?.name !== "AbortError") toast(messageOf(event.reason));
});
route();
