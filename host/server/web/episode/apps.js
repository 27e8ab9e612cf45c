// The panel of apps. It shows the one that was last used, unless the user has picked one.

import { stateView } from "../apps/state.js";
import { laidOutView } from "../apps/view.js";
import { fill, h, reveal } from "../lib/dom.js";
import { day } from "../lib/format.js";
import { button, choices, empty, failed, messageOf, searchBox } from "../lib/parts.js";

/** @param {import("./episode.js").Episode} episode @param {{app: string | null}} shown @returns {import("./page.js").Panel} */
export function appsPanel(episode, shown) {
  const { apps } = episode.about;
  const [picker, about, body] = [h("div", "picker"), h("p", "muted line"), h("div", "app")];
  /** Where the user is in each app. @type {Map<number, import("../apps/view.js").Place>} */
  const places = new Map();
  let [search, searchedIn] = ["", ""];
  const change = (/** @type {() => unknown} */ make) => {
    make();
    episode.announce();
  };
  const follow = button("Follow the action", () => change(() => (shown.app = null)), { look: "link" });
  const box = searchBox("Search this app", "", (text) => change(() => (search = text)));
  const bar = h("div", "app-bar", about, follow, box);
  const root = h("div", "apps", picker, bar, body);

  function current() {
    const named = (/** @type {string | null} */ name) => apps.findIndex((app) => app.name === name);
    if (named(shown.app) >= 0) return named(shown.app);
    const isWork = (/** @type {Step} */ step) => step.kind === "call" && !step.role && named(step.app) >= 0 && (step.who !== "agent" || isPlain(apps[named(step.app)]));
    const used = episode.steps.slice(0, episode.step + 1).findLast(isWork);
    return used?.kind === "call" ? named(used.app) : Math.max(0, apps.findIndex(isPlain));
  }

  async function draw() {
    if (!apps.length) return fill(root, empty("This world has no apps", "Its events are under Events."));
    const [app, step] = [current(), episode.step];
    const options = apps.map(({ name }, at) => ({ id: name, class: episode.lastChange(at, step) ? "touched" : "" }));
    follow.hidden = !shown.app;
    fill(picker, choices("App", "chips", options, apps[app].name, (name) => change(() => (shown.app = name))));
    about.textContent = apps[app].summary;

    const version = episode.lastChange(app, step);
    // A search that was left behind would hide what has just happened.
    if (searchedIn !== (searchedIn = `${app}@${version}`) && document.activeElement !== box) search = box.value = "";
    try {
      const [start, before, now] = await Promise.all([0, Math.max(0, version - 1), version].map((at) => episode.contents(app, at)));
      const place = places.get(app) ?? {};
      places.set(app, place);
      const setting = { search, place, now: episode.time, version };
      fill(body, now.view ? laidOutView(now.view, start.view, before.view, setting) : stateView(now.state ?? null, start.state ?? null, search));
      reveal(body, body.querySelector(".item.fresh"));
    } catch (error) {
      fill(body, failed(`${apps[app].name} cannot be shown`, `${messageOf(error)}. The other apps and the timeline still can.`));
    }
  }

  const depends = () => [current(), apps.map((_, app) => episode.lastChange(app, episode.step)), shown.app, search, day(episode.time)];
  return { root, depends, draw };
}

/** Whether it is more than a way to talk or to wait, both of which the timeline shows. @param {App} app */
function isPlain(app) {
  return app.tools.every((tool) => !tool.role);
}
