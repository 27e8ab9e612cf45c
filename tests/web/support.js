// The real binary, a real browser, and a folder for both.

import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { chromium } from "playwright-core";
import { scenario } from "./lunch.js";
import { startModel } from "./model.js";

/** @typedef {import("playwright-core").Page} Tab */

export const BINARY = process.env.SOUNDSTAGE_BIN ?? assert.fail("run these with tests/web/run");
/** Long enough for a machine that is heavily loaded. Nothing waits for it when all is well. */
const TIMEOUT = Number(process.env.TIMEOUT_SECONDS ?? 120) * 1000;
const LAPTOP = { width: 1360, height: 820 };

export const folder = mkdtempSync(join(tmpdir(), "soundstage-web-"));
const options = { cwd: folder, env: { PATH: process.env.PATH, HOME: folder, TMPDIR: folder } };
export const model = await startModel();
export const JUDGE = ["--judge-model", "judge", "--judge-endpoint", model.url];

/** Writes a file under the tests' folder, and returns its path. @param {string} name @param {unknown} contents */
export function save(name, contents) {
  const path = join(folder, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof contents === "string" || contents instanceof Buffer ? contents : JSON.stringify(contents));
  return path;
}

/** Runs a command that must not be refused, nor break. @param {string[]} args @param {string} [input] @returns {Promise<string>} */
export function soundstage(args, input = "") {
  return new Promise((resolve, reject) => {
    const child = execFile(BINARY, args, { ...options, maxBuffer: Infinity }, (error, output) => (error && error.code !== 1 ? reject(error) : resolve(output)));
    child.stdin?.end(input);
  });
}

/** Copies one of the tests' packs into a folder of its own, and returns that. @param {string} name */
export function packFolder(name) {
  const library = readdirSync(dirname(BINARY)).find((file) => new RegExp(`^(lib)?${name}\\.(so|dylib|dll)$`).test(file)) ?? assert.fail(`build the pack \`${name}\``);
  return dirname(save(`${name}/${library}`, readFileSync(join(dirname(BINARY), library))));
}

/** @param {string[]} args @param {Record<string, string | undefined>} [env] */
export async function startGui(args, env = {}) {
  const child = spawn(BINARY, ["gui", "--port", "0", "--json", ...args], { cwd: folder, env: { ...options.env, ...env }, stdio: ["ignore", "pipe", "ignore"] });
  const ended = once(child, "exit");
  const [line] = await Promise.race([once(createInterface(child.stdout), "line"), ended]);
  assert.equal(typeof line, "string", `\`soundstage gui ${args.join(" ")}\` ended with ${line}`);
  return { url: /** @type {string} */ (JSON.parse(line).url), pid: child.pid, stop: (/** @type {NodeJS.Signals} */ signal = "SIGTERM") => child.kill(signal) && ended };
}

/** Runs some work with a server of its own. @param {Tab} tab @param {Parameters<typeof startGui>} how @param {(own: Awaited<ReturnType<typeof startGui>>) => Promise<void>} work */
export async function withGui(tab, how, work) {
  const own = await startGui(...how);
  try {
    await tab.goto(own.url);
    await work(own);
    await tab.goto("about:blank");
  } finally {
    await own.stop();
  }
}

save("plugins/lunch.json", scenario("lunch"));
export const gui = await startGui(["--model", "careful", "--endpoint", model.url, "--thinking", "fixed", ...JUDGE]);
const quiet = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: quiet });

after(async () => {
  await Promise.all([browser.close(), gui.stop()]);
  model.stop();
  rmSync(folder, { recursive: true });
});

/**
 * A test in a tab of its own. It fails on any error in the console, but for the `refusals` of the
 * server that it provokes, which Chromium logs.
 * @param {string} name @param {(tab: Tab) => Promise<void>} body
 */
export function inBrowser(name, body, { refusals = 0, skip = /** @type {string | false} */ (false) } = {}) {
  test(name, { skip }, async () => {
    const tab = await browser.newPage({ viewport: LAPTOP });
    tab.setDefaultTimeout(TIMEOUT);
    /** @type {string[]} */
    const errors = [];
    tab.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    tab.on("pageerror", (error) => errors.push(String(error.stack)));
    try {
      await body(tab);
      assert.deepEqual(await tab.locator(".toast").allTextContents(), []);
      const logged = errors.filter((error) => /status of 4\d\d/.test(error));
      assert.deepEqual(errors.filter((error) => !logged.includes(error)), []);
      assert.equal(logged.length, refusals);
    } catch (error) {
      if (process.env.SCREENSHOTS) await tab.screenshot({ path: join(process.env.SCREENSHOTS, `failed ${name}.png`) });
      console.error(...errors);
      throw error;
    } finally {
      await tab.context().close();
    }
  });
}

/** Checks that the page fits a phone, and takes its pictures if they are wanted. @param {Tab} tab @param {string} name */
export async function look(tab, name) {
  /** @param {string} suffix @param {"light" | "dark"} colorScheme */
  async function picture(suffix, colorScheme) {
    if (!process.env.SCREENSHOTS) return;
    await tab.emulateMedia({ colorScheme });
    await tab.screenshot({ path: join(process.env.SCREENSHOTS, `${name}-${suffix}.png`), fullPage: suffix.startsWith("narrow") });
  }
  await picture("dark", "dark");
  await picture("light", "light");
  await tab.setViewportSize({ width: 390, height: 800 });
  await picture("narrow", "light");
  await picture("narrow-dark", "dark");
  assert.equal(await tab.evaluate(() => document.documentElement.scrollWidth), 390, `${name} is wider than a phone`);
  await tab.setViewportSize(LAPTOP);
}

/** Waits for an element that holds this text. @param {Tab} tab @param {string} selector @param {string | RegExp} [hasText] */
export function see(tab, selector, hasText) {
  return tab.locator(selector, { hasText }).first().waitFor();
}

/** @param {Tab} tab @param {string | RegExp} name */
export function press(tab, name) {
  return tab.getByRole("button", { name, exact: true }).click();
}

/**
 * Starts an episode as the library's dialog would, paused, and opens it.
 * @param {Tab} tab @param {string} id @param {string | null} agent @param {string | null} [name] Of the model. @param {object} [more]
 */
export async function begin(tab, id, agent, name = null, more = {}) {
  const response = await tab.request.post(`${gui.url}api/episodes`, { data: { scenario: id, player: { agent, model: name }, ...more } });
  assert.ok(response.ok(), await response.text());
  await tab.goto(`${gui.url}#/episode?id=${(await response.json()).id}`);
  await see(tab, ".step");
}

/** @param {Tab} tab @param {string} verdict */
export async function playOut(tab, verdict) {
  await tab.getByLabel("Speed").selectOption("Max");
  await press(tab, "Play");
  await see(tab, "h1 .badge", verdict);
}

/** Presses Step until the episode has so many. @param {Tab} tab @param {number} last */
export async function stepTo(tab, last) {
  for (let step = await tab.locator(".step").count(); step <= last; step += 1) {
    await press(tab, "Step");
    await see(tab, ".scrubber", `Step ${step} of`);
  }
}

/** Writes as the user, and presses a button. @param {Tab} tab @param {string} words */
export async function say(tab, words, verb = "Send") {
  if (!(await tab.getByLabel("Message to the agent").count())) await press(tab, "Write as the user");
  await tab.getByLabel("Message to the agent").fill(words);
  await press(tab, verb);
}

/** @param {Tab} tab @param {string} path */
export function openFile(tab, path) {
  return tab.locator(".bar input[type=file]").setInputFiles(path);
}

/** The trace of the episode that is shown. @param {Tab} tab */
export async function traceOf(tab) {
  const path = await download(tab, "Download the trace");
  return { path, trace: JSON.parse(readFileSync(path, "utf8")) };
}

/** Fills the open form of a tool. @param {Tab} tab @param {string} tool @param {Record<string, string>} args */
export async function fillCall(tab, tool, args) {
  await tab.locator(".composer [name=tool]").selectOption(tool);
  for (const [name, value] of Object.entries(args)) await tab.locator(`.composer [name=${name}]`).fill(value);
}

/** @param {Tab} tab */
export function rescan(tab) {
  return tab.request.post(`${gui.url}api/library/rescan`);
}

/** Saves what a link or a button downloads, and returns its path. @param {Tab} tab @param {string} name */
export async function download(tab, name) {
  const [file] = await Promise.all([tab.waitForEvent("download"), tab.getByRole("link", { name }).or(tab.getByRole("button", { name })).click()]);
  const path = join(folder, file.suggestedFilename());
  await file.saveAs(path);
  return path;
}
