// Builds elements. A string only ever becomes a text node, so no text can turn into markup.

/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} Attributes */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Attributes | null} [attributes] A string is the class. A function is a listener.
 * @param {Child[]} children
 */
export function h(tag, attributes, ...children) {
  return dress(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
export function svg(tag, attributes, ...children) {
  return dress(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @template {Element} E
 * @param {E} element @param {string | Attributes | null | undefined} attributes @param {Child[]} children
 */
function dress(element, attributes, children) {
  for (const [name, value] of Object.entries(typeof attributes === "string" ? { class: attributes } : (attributes ?? {}))) {
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    else if (name.startsWith("aria-") && typeof value === "boolean") element.setAttribute(name, String(value));
    else if (value !== false && value !== null && value !== undefined) element.setAttribute(name, value === true ? "" : String(value));
  }
  element.append(...nodes(children));
  return element;
}

/** @param {Child} child @returns {(Node | string)[]} */
function nodes(child) {
  if (Array.isArray(child)) return child.flatMap(nodes);
  if (child === null || child === undefined || child === false) return [];
  return [child instanceof Node ? child : String(child)];
}

/**
 * Replaces an element's children. The keyboard's focus stays with whatever has the same `data-key`.
 * @param {Element} element @param {Child[]} children
 */
export function fill(element, ...children) {
  const focused = element.contains(document.activeElement) ? document.activeElement?.getAttribute("data-key") : null;
  element.replaceChildren(...nodes(children));
  const heir = focused ? element.querySelector(`[data-key="${CSS.escape(focused)}"]`) : null;
  if (heir instanceof HTMLElement) heir.focus({ preventScroll: true });
}

/**
 * The content security policy allows no `style` attribute, but does allow this.
 * @template {HTMLElement} E
 * @param {E} element @param {Record<string, string | number>} properties
 */
export function styled(element, properties) {
  for (const [name, value] of Object.entries(properties)) element.style.setProperty(name, String(value));
  return element;
}

/**
 * Scrolls a pane, and nothing around it, until something in it can be seen.
 * @param {Element} pane @param {Element | null | undefined} element
 */
export function reveal(pane, element) {
  if (!element) return;
  const [outer, inner] = [pane.getBoundingClientRect(), element.getBoundingClientRect()];
  const margin = 28;
  pane.scrollTop += Math.min(inner.top - outer.top - margin, Math.max(0, inner.bottom - outer.bottom + margin));
}

/** @param {string} title */
export function entitle(title) {
  document.title = `${title} · soundstage`;
}
