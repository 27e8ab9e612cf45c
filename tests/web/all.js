// Every test in one process, so that they share one browser and one server.

import "./library.js";
import "./live.js";
import "./taking-part.js";
import "./time-travel.js";
import "./verdict.js";
import "./runs.js";
import "./hardiness.js";
