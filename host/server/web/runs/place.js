// Going back to a page leads to the place from which it was left.

/**
 * Call it once the page has its data. Whatever leads away begins with a click, so each one is noted.
 * @param {import("./view.js").View} view @param {() => string} address
 */
export function keepPlace(view, address) {
  const { shown = {}, top, key } = history.state ?? {};
  view.shown = shown;
  view.draw();
  if (top !== undefined) scrollTo(0, top);
  const left = key && view.root.querySelector(`:is(a, button)[data-key="${CSS.escape(key)}"]`);
  if (left instanceof HTMLElement) left.focus({ preventScroll: true });
  view.root.addEventListener("click", ({ target }) => {
    const clicked = target instanceof Element ? target.closest("a, button")?.getAttribute("data-key") : null;
    history.replaceState({ shown: view.shown, top: scrollY, key: clicked }, "", address());
  }, { capture: true });
}
