// Draws the file that `report --html` writes, from the data inside it.

import { entitle, fill, h } from "../lib/dom.js";
import { heading } from "../lib/parts.js";
import { stateBadges } from "./figures.js";
import { drawRun, drawTogether, subtitleOf } from "./kinds.js";
import { View } from "./view.js";

/** @type {{runs: Run[], together: Findings | null}} */
const { runs, together } = JSON.parse(document.getElementById("data")?.textContent ?? "");
const names = runs.map(({ folder }) => folder).join(", ");

const views = runs.map((run) => new View((view) => [heading([h("span", null, run.folder), stateBadges(run)], subtitleOf(run)), drawRun(run, view)]));
if (together && Object.keys(together).length) views.unshift(new View((view) => [heading("The runs compared", names), drawTogether(runs, together, view)]));
views.forEach((view) => view.draw());
entitle(names);
fill(/** @type {HTMLElement} */ (document.getElementById("page")), views.map((view) => h("article", "page", view.root)));
