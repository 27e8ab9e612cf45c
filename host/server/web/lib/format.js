// Numbers and times in words. A world's clock is in UTC.

/** @param {Intl.DateTimeFormatOptions} options */
function dateFormat(options) {
  const format = new Intl.DateTimeFormat("en-GB", { timeZone: "UTC", ...options });
  return (/** @type {number} */ seconds) => (Math.abs(seconds) < 8e12 ? format.format(seconds * 1000) : String(seconds));
}

export const day = dateFormat({ weekday: "short", day: "numeric", month: "short", year: "numeric" });
export const weekday = dateFormat({ weekday: "short", day: "numeric" });
export const month = dateFormat({ month: "long", year: "numeric" });
export const minute = dateFormat({ hour: "2-digit", minute: "2-digit" });
export const second = dateFormat({ hour: "2-digit", minute: "2-digit", second: "2-digit" });
export const moment = dateFormat({ day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" });

/** Such as 1:05 or 2:00:00. @param {number} seconds */
export function span(seconds) {
  const whole = Math.max(0, Math.floor(seconds + 1e-6));
  const [hours, minutes, rest] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60, String(whole % 60).padStart(2, "0")];
  return hours ? `${hours}:${String(minutes).padStart(2, "0")}:${rest}` : `${minutes}:${rest}`;
}

/** @param {number} seconds On the wall clock. */
export function ago(seconds) {
  const minutes = Math.round((Date.now() / 1000 - seconds) / 60);
  if (minutes < 1) return "just now";
  if (minutes < 90) return `${counted(minutes, "minute")} ago`;
  return minutes < 36 * 60 ? `${counted(Math.round(minutes / 60), "hour")} ago` : day(seconds);
}

/** @param {number} value */
export function number(value) {
  return value.toLocaleString("en", Math.abs(value) < 1 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 2 });
}

/** @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number | null | undefined} share */
export function percent(share) {
  return typeof share === "number" ? `${(share * 100).toFixed(1)}%` : "–";
}

/** A first word that is a name or a path is left as it is. @param {string} text */
export function capital(text) {
  return text.replace(/^[a-z](?=[a-z0-9]*(\s|$))/, (letter) => letter.toUpperCase());
}

/** @param {{agent: string | null, model: string | null}} player */
export function playerName({ agent, model }) {
  return [agent ?? "you", model].filter(Boolean).join(" · ");
}

/** A string as it is, and anything else as JSON. @param {Json | undefined} value */
export function plain(value) {
  return typeof value === "string" ? value : JSON.stringify(value ?? null);
}

/** Whether each word of a search is somewhere in the texts. @param {string} search @param {(string | null)[]} texts */
export function matches(search, texts) {
  if (!search) return true;
  const all = texts.join("\n").toLowerCase();
  return search.toLowerCase().split(/\s+/).every((word) => all.includes(word));
}
