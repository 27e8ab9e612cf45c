// Draws the file that `report --html` writes, from the data inside it.

import { entitle, fill, h } from "../lib/dom.js";
import { heading } from "../lib/parts.js";
import { runView, subtitleOf, togetherView } from "./kinds.js";

/** @type {{runs: Run[], together: Findings | null}} */
const { runs, together } = JSON.parse(document.getElementById("data")?.textContent ?? "");
const names = runs.map(({ folder }) => folder).join(", ");

const pages = runs.map((run) => {
  const view = runView(run, { search: "", verdict: "", group: "" }, {});
  view.show(run);
  return h("article", "page", heading(run.folder, subtitleOf(run)), view.root);
});
const compared = together && togetherView(runs, together);
entitle(names);
fill(/** @type {HTMLElement} */ (document.getElementById("page")), compared && h("article", "page", heading("The runs compared", names), compared), pages);
