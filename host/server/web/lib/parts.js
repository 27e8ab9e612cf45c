// The small parts that every page is made of.

import { fill, h } from "./dom.js";
import { capital, number } from "./format.js";
import { icon } from "./icons.js";

/**
 * With the look `bare`, only the icon is drawn. A click is ignored while the last one is at work.
 * @param {string} label @param {() => unknown} act
 * @param {{icon?: import("./icons.js").IconName, look?: string, disabled?: boolean, title?: string, key?: string}} [options]
 */
export function button(label, act, { icon: name, look = "", disabled, title, key = label } = {}) {
  const isBare = look.includes("bare");
  const onclick = () => whileBusy(element, act);
  const attributes = { type: "button", class: `button ${look}`, "aria-label": label, title: title ?? (isBare && label), disabled, "data-key": key, onclick };
  /** @type {HTMLButtonElement} */
  const element = h("button", attributes, name && icon(name), !isBare && h("span", null, label));
  return element;
}

/** @param {HTMLElement} element @param {() => unknown} work */
export async function whileBusy(element, work) {
  if (element.ariaBusy) return;
  element.ariaBusy = "true";
  try {
    await work();
  } finally {
    element.ariaBusy = null;
  }
}

/** @type {Record<string, import("./icons.js").IconName>} */
const TONE_ICONS = { pass: "check", fail: "close", undecided: "question", error: "warning" };

/** @param {string} tone A verdict, or `neutral` or `live`. @param {string} [text] */
export function badge(tone, text = capital(tone)) {
  return h("span", `badge ${tone}`, TONE_ICONS[tone] && icon(TONE_ICONS[tone]), text);
}

/** A message with its `quoted` parts set as code. @param {string} text */
export function prose(text) {
  return text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? h("code", null, part) : part));
}

/** @param {string} title @param {string} advice @param {Child} [ways] */
export function empty(title, advice, ways) {
  return h("div", "empty", h("h2", null, title), h("p", null, prose(capital(advice))), ways && h("div", "row", ways));
}

/** @param {string} title @param {string} advice @param {Child} [ways] */
export function failed(title, advice, ways) {
  const root = empty(title, advice, ways);
  root.prepend(warningSign());
  return root;
}

function warningSign() {
  return h("span", "sign fail", icon("warning"));
}

/** A line that asks for attention. @param {string} tone A verdict. @param {Child} text @param {Child[]} ways */
export function notice(tone, text, ...ways) {
  return h("div", { class: `notice ${tone}`, role: "status" }, h("span", "sign", icon("warning")), h("p", null, text), ways);
}

/** @param {string} text */
export function loading(text) {
  return h("p", { class: "loading", role: "status" }, text);
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/** @param {string} message */
export function toast(message) {
  document.querySelector(".toast")?.remove();
  const dismiss = button("Dismiss", () => note.remove(), { icon: "close", look: "quiet bare" });
  const note = h("div", { class: "toast", role: "alert" }, warningSign(), h("p", null, prose(capital(message))), dismiss);
  document.body.append(note);
  addEventListener("hashchange", () => note.remove(), { once: true });
}

/** @param {Child} title @param {Child} subtitle @param {Child[]} actions */
export function heading(title, subtitle, ...actions) {
  return h("header", "heading", h("div", null, h("h1", null, title), h("p", "muted", subtitle)), h("div", "row", actions));
}

/**
 * A row of buttons, of which the `chosen` are pressed.
 * @param {string} label @param {string} look `tabs`, `chips` or `segments`.
 * @param {{id: string, text?: Child, count?: number, class?: string}[]} options
 * @param {string | string[] | null} chosen @param {(id: string) => unknown} choose
 */
export function choices(label, look, options, chosen, choose) {
  const buttons = options.map(({ id, text = id, count, class: own }) => {
    const attributes = { type: "button", class: own, "aria-pressed": [chosen].flat().includes(id), "data-key": `${label}:${id}`, onclick: () => choose(id) };
    return h("button", attributes, h("span", null, text), count !== undefined && h("span", "count", number(count)));
  });
  return h("div", { class: look, role: "group", "aria-label": label }, buttons);
}

/** @param {string} label @param {string} value @param {(text: string) => unknown} change */
export function searchBox(label, value, change) {
  const oninput = () => change(input.value.trim());
  /** @type {HTMLInputElement} */
  const input = h("input", { type: "search", class: "search", placeholder: label, "aria-label": label, value, oninput });
  return input;
}

/** @param {[string, Child][]} pairs */
export function facts(pairs) {
  return h("dl", "facts", pairs.map(([name, value]) => [h("dt", null, name), h("dd", null, value)]));
}

/** A head that begins with `#` is that of a column of numbers. @param {string[]} heads @param {Child} rows */
export function table(heads, rows) {
  const cells = heads.map((head) => h("th", { scope: "col", class: head.startsWith("#") && "number" }, head.replace(/^#/, "")));
  return h("div", "card scroll", h("table", null, h("thead", null, h("tr", null, cells)), h("tbody", null, rows)));
}

/**
 * Draws a long list a page at a time.
 * @template T
 * @param {T[]} items @param {(items: T[]) => Child} draw @param {{shown: number}} [memory] Kept between drawings.
 */
export function paged(items, draw, memory = { shown: 60 }) {
  const root = h("div", "paged");
  const render = () => {
    const more = () => {
      memory.shown *= 2;
      render();
    };
    const label = `Show more (${number(items.length - memory.shown)} left)`;
    fill(root, draw(items.slice(0, memory.shown)), items.length > memory.shown && button(label, more, { look: "more", key: "more" }));
  };
  render();
  return root;
}

/** A form whose failure is shown in it. @param {Child} fields @param {Child} buttons @param {() => unknown} submit */
export function form(fields, buttons, submit) {
  const fault = h("p", { class: "fault", role: "alert" });
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    fill(fault);
    whileBusy(element, submit).catch((error) => fill(fault, prose(capital(messageOf(error)))));
  };
  const onkeydown = (/** @type {KeyboardEvent} */ event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && element.requestSubmit();
  // The first click of a double one is often answered before the second.
  const onclick = (/** @type {MouseEvent} */ event) => event.detail > 1 && event.preventDefault();
  /** @type {HTMLFormElement} */
  const element = h("form", { onsubmit, onkeydown }, h("div", "fields", fields), fault, h("div", { class: "row end", onclick }, buttons));
  return element;
}

/** @param {string} title @param {Child} fields @param {string} verb @param {() => Promise<unknown>} submit */
export function dialog(title, fields, verb, submit) {
  const buttons = [button("Cancel", () => box.close()), h("button", "button primary", verb)];
  const body = form(fields, buttons, () => submit().then(() => box.close()));
  /** @type {HTMLDialogElement} */
  const box = h("dialog", { "aria-label": title, onclose: () => box.remove() }, h("h2", null, title), body);
  document.body.append(box);
  box.showModal();
}

/** @param {string} label @param {Child} control @param {Child} [hint] */
export function field(label, control, hint) {
  return h("div", "field", h("label", null, h("span", "name", label.split(/(?<=_)/).map((part, at) => [at > 0 && h("wbr"), part])), control), hint && h("p", "hint", hint));
}
