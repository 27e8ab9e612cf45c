// Draws something again without disturbing whoever is clicking or selecting in it.

import { h } from "./dom.js";

/** They hold what the user has done, and not what was drawn. */
const OWN_ATTRIBUTES = ["aria-busy", "open"];

/**
 * Returns what brings `root` up to date with `render`, as soon as no button of the mouse is held.
 *
 * An element that stays keeps its first listeners, so its `data-key` must stand for what they do.
 * One with a `data-keep` draws itself, and is replaced whole if that differs.
 * @param {HTMLElement} root @param {() => Child} render
 */
export function redrawing(root, render) {
  let [isHeld, isDue] = [false, false];
  function draw() {
    isDue = isHeld;
    if (!isHeld) patch(root, h("div", null, render()));
  }
  function release() {
    isHeld = false;
    if (isDue) draw();
  }
  root.addEventListener("pointerdown", ({ button }) => {
    if (button) return;
    const pressed = new AbortController();
    isHeld = true;
    // The click comes straight after, and must find its target.
    const lifted = () => {
      pressed.abort();
      setTimeout(release);
    };
    for (const type of ["pointerup", "pointercancel"]) addEventListener(type, lifted, { signal: pressed.signal });
  });
  root.addEventListener("click", () => (isHeld = false), { capture: true });
  return draw;
}

/** @param {Node} node */
function keyOf(node) {
  return node instanceof Element ? node.getAttribute("data-key") : null;
}

/** @param {Element} parent @param {Element} fresh */
function patch(parent, fresh) {
  const wanted = [...fresh.childNodes];
  const keys = new Set(wanted.map(keyOf));
  for (const old of [...parent.childNodes]) if (!keys.has(keyOf(old))) old.remove();
  const keyed = new Map([...parent.childNodes].map((old) => [keyOf(old), old]));
  let cursor = parent.firstChild;
  for (const next of wanted) {
    const key = keyOf(next);
    const old = key === null ? cursor && keyOf(cursor) === null && cursor : keyed.get(key);
    keyed.delete(key);
    const kept = old && update(old, next) ? old : next;
    if (kept === cursor) cursor = cursor.nextSibling;
    else parent.insertBefore(kept, cursor);
  }
  while (cursor) {
    const left = cursor;
    cursor = cursor.nextSibling;
    left.remove();
  }
}

/** Whether it could be made like the other. @param {Node} old @param {Node} next */
function update(old, next) {
  if (old.nodeName !== next.nodeName) return false;
  if (!(old instanceof Element && next instanceof Element)) {
    if (old.nodeValue !== next.nodeValue) old.nodeValue = next.nodeValue;
    return true;
  }
  if (old.hasAttribute("data-keep") || next.hasAttribute("data-keep")) return old.getAttribute("data-keep") === next.getAttribute("data-keep");
  for (const name of new Set([...old.getAttributeNames(), ...next.getAttributeNames()])) {
    const value = next.getAttribute(name);
    if (OWN_ATTRIBUTES.includes(name) || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else if (name === "style" && old instanceof HTMLElement) old.style.cssText = value;
    else old.setAttribute(name, value);
  }
  if (old instanceof HTMLInputElement && next instanceof HTMLInputElement) {
    old.checked = next.checked;
    if (old !== document.activeElement) old.value = next.value;
  }
  patch(old, next);
  return true;
}
