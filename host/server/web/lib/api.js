// Talks to the server.

class Unreachable extends Error {}

/** @param {string} path @param {RequestInit} [init] */
async function respond(path, init) {
  const response = await fetch(`/api/${path}`, init).catch((error) => {
    throw error.name === "AbortError" ? error : new Unreachable("the server does not answer; if it has stopped, run `soundstage gui` again");
  });
  document.body.classList.remove("offline");
  if (response.ok) return response;
  const isOurs = response.headers.get("content-type") === "application/json";
  throw new Error(isOurs ? (await response.json()).detail : (await response.text()) || response.statusText);
}

/** @param {string} path @param {RequestInit} [init] @returns {Promise<any>} */
export async function request(path, init) {
  return (await respond(path, init)).json();
}

/** Saves a file. The browser would tell of a refusal without its reason, or not at all. @param {string} path */
export async function download(path) {
  const response = await respond(path);
  const link = document.createElement("a");
  link.download = response.headers.get("content-disposition")?.match(/filename="(.*)"/)?.[1] ?? "";
  link.href = URL.createObjectURL(await response.blob());
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** @param {string} path @param {AbortSignal} [signal] */
export function get(path, signal) {
  return request(path, { signal });
}

/** @param {string} path @param {unknown} [body] @param {AbortSignal} [signal] */
export function post(path, body = {}, signal) {
  return request(path, { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body), signal });
}

/**
 * Repeats some work until the page is left. It goes on through an outage, which a banner tells of.
 * @param {AbortSignal} signal @param {() => number} pause In milliseconds. @param {() => Promise<void>} work
 * @returns {() => void} Cuts the pause short.
 */
export function poll(signal, pause, work) {
  let hurried = false;
  let wake = () => {};
  (async () => {
    while (!signal.aborted && Number.isFinite(pause())) {
      if (!hurried) await new Promise((resolve) => setTimeout((wake = () => resolve(null)), pause()));
      hurried = false;
      try {
        await work();
      } catch (error) {
        if (!(error instanceof Unreachable)) throw error;
        document.body.classList.add("offline");
        await new Promise((resolve) => setTimeout(resolve, 2000));
      }
    }
  })();
  return () => {
    hurried = true;
    wake();
  };
}
