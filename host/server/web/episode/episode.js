// One episode as the page knows it: its steps so far, and the step that is being looked at.

import { go } from "../lib/address.js";
import { get, poll, post } from "../lib/api.js";

const MOST_KEPT_CONTENTS = 24;

export class Episode {
  /** `null` follows the latest. @type {number | null} */
  pinned = null;
  /** @type {(() => void)[]} */
  #listeners = [];
  /** @type {Map<string, Promise<Contents>>} */
  #contents = new Map();
  #hurry = () => {};
  /** Opens the form of the call at a step, to make another in its place. @type {(step: number) => void} */
  redo = () => {};

  /** @param {About} about @param {Status} status @param {AbortSignal} signal */
  constructor(about, status, signal) {
    this.about = about;
    this.status = status;
    this.steps = status.steps;
    this.signal = signal;
    this.path = `episodes/${status.id}`;
  }

  /** @param {string | null} id @param {AbortSignal} signal */
  static async load(id, signal) {
    const path = `episodes/${encodeURIComponent(id || "none")}`;
    const about = await get(`${path}/about`, signal);
    let status = await get(path, signal);
    while (status.phase === "catching_up" || !status.length) {
      await new Promise((resolve) => setTimeout(resolve, 40));
      status = await get(path, signal);
    }
    return new Episode(about, status, signal);
  }

  get last() {
    return this.steps.length - 1;
  }

  get step() {
    return Math.min(this.pinned ?? Infinity, this.last);
  }

  get isOver() {
    return this.status.phase === "over";
  }

  /** Whether something done now would be done in this episode, and not in a branch. */
  get isPresent() {
    return !this.isOver && this.step === this.last;
  }

  /** On the world's clock, at the step that is being looked at. */
  get time() {
    return this.isPresent ? this.status.time : this.steps[this.step].time;
  }

  /** Calls `draw` now, and whenever what `depends` returns has changed. @param {() => unknown[]} depends @param {() => unknown} draw */
  watch(depends, draw) {
    let seen = "";
    const listener = () => seen !== (seen = JSON.stringify(depends())) && draw();
    this.#listeners.push(listener);
    listener();
  }

  announce() {
    for (const listener of this.#listeners) listener();
  }

  /** @param {number} step */
  goTo(step) {
    this.pinned = step >= this.last ? null : Math.max(0, step);
    this.announce();
  }

  /** Keeps up with the server until the episode is over. */
  follow() {
    const pause = () => {
      const { phase, queued, playing, due } = this.status;
      if (phase === "over") return Infinity;
      return phase === "ready" && !queued && !(playing && due !== null) ? 1000 : 100;
    };
    this.#hurry = poll(this.signal, pause, async () => {
      this.status = await get(`${this.path}?since=${this.steps.length}`, this.signal);
      this.steps = this.steps.concat(this.status.steps);
      this.announce();
    });
  }

  /** @param {Order} order */
  async order(order) {
    await post(`${this.path}/orders`, order);
    this.#hurry();
  }

  /** Starts another episode from a step, and goes there. @param {Player} player @param {Order} [then] */
  async branch(player, then, step = this.step) {
    go("episode", await post(`${this.path}/branches`, { step, player, then, playing: player.agent !== null }));
  }

  /** Starts its scenario anew, as its file is now. @param {boolean} reseed With the next seed. @returns {Promise<{id: string}>} */
  again(reseed) {
    return post(`${this.path}/repeats`, { reseed }, this.signal);
  }

  /** @param {{at: string, step?: number, app?: number}} look */
  look(look) {
    return post(`${this.path}/looks`, look, this.signal);
  }

  /** The last step up to this one that changed an app, or 0. @param {number} app @param {number} step */
  lastChange(app, step) {
    let at = step;
    while (at > 0 && !this.steps[at].changed.includes(app)) at -= 1;
    return Math.max(at, 0);
  }

  /** What an app holds at a step. @param {number} app @param {number} step */
  contents(app, step) {
    const change = this.lastChange(app, step);
    const key = `${app}@${change}`;
    /** @type {Promise<Contents>} */
    const contents = this.#contents.get(key) ?? this.look({ at: "app", app, step: change });
    contents.catch(() => this.#contents.delete(key));
    this.#contents.delete(key);
    this.#contents.set(key, contents);
    if (this.#contents.size > MOST_KEPT_CONTENTS) this.#contents.delete([...this.#contents.keys()][0]);
    return contents;
  }
}

/**
 * Runs some work one at a time, and of the calls that come meanwhile only the last. So a drag of the
 * scrubber asks the server no faster than it answers.
 * @param {() => Promise<void>} work
 */
export function latestOnly(work) {
  let [isBusy, isStale] = [false, false];
  return async () => {
    isStale = true;
    if (isBusy) return;
    isBusy = true;
    try {
      while (isStale) {
        isStale = false;
        await work();
      }
    } finally {
      isBusy = false;
    }
  };
}
