// Every test in one process, so that they share one browser and one server.

import "./library.js";
import "./live.js";
import "./taking-part.js";
import "./time-travel.js";
import "./timing.js";
import "./forms.js";
import "./verdict.js";
import "./traces.js";
import "./conversations.js";
import "./authoring.js";
import "./restarts.js";
import "./runs.js";
import "./run-figures.js";
import "./run-folders.js";
import "./societies.js";
import "./hardiness.js";
