// What a page shows is in its address, so that it survives a reload.

/** @typedef {Record<string, string | number | null | undefined>} Params */

/** Empty values are left out. @param {Params} params */
export function query(params) {
  const given = Object.entries(params).filter(([, value]) => value || value === 0);
  return String(new URLSearchParams(given.map(([name, value]) => [name, String(value)])));
}

/** @param {string} page @param {Params} params */
export function link(page, params) {
  return `#/${page}?${query(params)}`.replace(/\?$/, "");
}

/** @param {string} page @param {Params} params */
export function go(page, params) {
  location.hash = link(page, params);
}

let timer = 0;

/** Rewrites the address without a visit. Browsers limit how often, so it waits for a lull. @param {string} page @param {Params} params */
export function remember(page, params) {
  const before = location.hash;
  clearTimeout(timer);
  timer = window.setTimeout(() => location.hash === before && history.replaceState(null, "", link(page, params)), 80);
}
