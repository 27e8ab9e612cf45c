// What every view of runs has: what the reader has chosen in it, and long lists.

import { h } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { button } from "../lib/parts.js";
import { redrawing } from "../lib/patch.js";

export const NO_CHOICE = { search: "", verdict: "", by: "", name: "", tab: "", agent: "", artifact: "", statistic: "" };

/** It is in the page's address. `by` and `name` are one group of episodes. @typedef {typeof NO_CHOICE} Choice */
/**
 * A report in a file has none of these.
 * @typedef {{open?: (run: Run, episode: RunEpisode) => unknown, chosen?: () => void, society?: (part: Record<string, string | number>) => Promise<any>}} Hooks
 */

export class View {
  root = h("div", "stack");
  /** How many rows each list shows. @type {Record<string, number>} */
  shown = {};

  /** @param {(view: View) => Child} render @param {Choice} choice @param {Hooks} hooks */
  constructor(render, choice = { ...NO_CHOICE }, hooks = {}) {
    this.choice = choice;
    this.hooks = hooks;
    this.draw = redrawing(this.root, () => render(this));
  }

  /** @param {Partial<Choice>} changes */
  choose(changes) {
    Object.assign(this.choice, changes);
    this.hooks.chosen?.();
    this.draw();
  }

  /** Leads to some of the episodes. @param {Partial<Choice>} only */
  narrow(only) {
    this.choose({ search: "", verdict: "", by: "", name: "", ...only });
    this.reveal(".found");
  }

  /** @param {string} selector */
  reveal(selector) {
    const section = this.root.querySelector(selector);
    if (!(section instanceof HTMLElement)) return;
    section.tabIndex = -1;
    section.focus({ preventScroll: true });
    section.scrollIntoView();
  }

  /** @template T @param {string} name @param {number} first @param {T[]} items @param {(items: T[]) => Child} draw */
  list(name, first, items, draw) {
    const left = items.length - (this.shown[name] ?? first);
    return [draw(items.slice(0, this.shown[name] ?? first)), left > 0 && this.more(name, first, `Show more (${number(left)} left)`)];
  }

  /** @param {string} name @param {number} first @param {string} label */
  more(name, first, label) {
    const double = () => {
      this.shown[name] = Math.max(2 * (this.shown[name] ?? first), 40);
      this.draw();
    };
    return button(label, double, { look: "more", key: `more ${name}` });
  }
}
