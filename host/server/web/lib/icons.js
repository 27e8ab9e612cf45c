import { svg } from "./dom.js";

/** Strokes on a square of 16. */
const PATHS = {
  agent: "M8 1.8l1.6 4.6L14.2 8l-4.6 1.6L8 14.2 6.4 9.6 1.8 8l4.6-1.6z",
  bell: "M4 11V7a4 4 0 0 1 8 0v4l1.2 1.3H2.8zM6.8 14.3h2.4",
  branch: "M4.5 2v12M4.5 10.5c0-3.5 7-1.5 7-6.5M9.3 5.2L11.5 3l2.2 2.2",
  check: "M3 8.5l3.2 3.2L13 4.8",
  clock: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2zM8 4.8V8l2.2 1.4",
  close: "M4 4l8 8M12 4l-8 8",
  contrast: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2zM8 2v12M8 5h4.8M8 8h6M8 11h4.8",
  dice: "M2.5 4.5a2 2 0 0 1 2-2h7a2 2 0 0 1 2 2v7a2 2 0 0 1-2 2h-7a2 2 0 0 1-2-2zM5.5 5.5h.1M8 8h.1M10.5 10.5h.1",
  download: "M8 2.5v8M4.8 7.5L8 10.7l3.2-3.2M3 13.5h10",
  file: "M4 2h5l3.5 3.5V14H4zM9 2v3.5h3.5",
  flag: "M4 14V2.5h8.5L10.6 5.6l1.9 3H4",
  left: "M10 3.5L5.5 8l4.5 4.5",
  oracle: "M1.5 8S4 3.5 8 3.5 14.5 8 14.5 8 12 12.5 8 12.5 1.5 8 1.5 8zM8 6.3a1.7 1.7 0 1 0 0 3.4 1.7 1.7 0 0 0 0-3.4z",
  pause: "M5.5 3.5v9M10.5 3.5v9",
  play: "M5 3l8 5-8 5z",
  question: "M5.5 6a2.5 2.5 0 1 1 3.8 2.1C8.4 8.7 8 9.2 8 10M8 12.8v.2",
  refresh: "M13.3 8a5.3 5.3 0 1 1-1.7-3.9L13.3 5.6M13.3 2.4v3.2h-3.2",
  right: "M6 3.5L10.5 8 6 12.5",
  step: "M3.5 3.5L10 8l-6.5 4.5zM12.8 3.5v9",
  thought: "M3.5 8h.2M7.9 8h.2M12.3 8h.2",
  upload: "M8 11V3M4.8 6L8 2.8 11.2 6M3 13.5h10",
  user: "M8 2.5a2.6 2.6 0 1 0 0 5.2 2.6 2.6 0 0 0 0-5.2zM3 13.5c.6-2.3 2.5-3.3 5-3.3s4.4 1 5 3.3",
  warning: "M8 3.5v5.5M8 12.3v.2",
  world: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2zM2 8h12M8 2c-3 3.5-3 8.5 0 12M8 2c3 3.5 3 8.5 0 12",
};

/** @typedef {keyof typeof PATHS} IconName */

/** @param {IconName} name */
export function icon(name) {
  return svg("svg", { class: "icon", viewBox: "0 0 16 16", "aria-hidden": true }, svg("path", { d: PATHS[name] }));
}
