// A server and a browser of the tests' own. Animation is on, as it is for most people.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, afterEach } from "node:test";

import { chromium } from "playwright-core";

export const ROOT = join(import.meta.dirname, "../..");
export const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true };
export const MARKUP = "<img src=x onerror=alert(1)>";

const CAIRN = process.env.CAIRN_BINARY ?? join(ROOT, "target/release/cairn");
const CHROMIUM = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
/** In milliseconds. */
const DEADLINE = 120_000;

const event = (source, name) => once(source, name, { signal: AbortSignal.timeout(DEADLINE) });

/** Starts both. They end with the test file, and each test's pages with the test. */
export async function open() {
  const folder = mkdtempSync(join(tmpdir(), "cairn-"));
  mkdirSync(join(folder, "runs"));
  const options = { cwd: folder, env: { ...process.env, XDG_CACHE_HOME: folder } };
  const browser = await chromium.launch({ executablePath: CHROMIUM });
  const children = [];
  /** Uncaught errors, and requests for anything but the page's own files. */
  const faults = [];

  const cairn = {
    folder,
    url: "",
    server: undefined,
    run: (words) => execFileSync(CAIRN, words, { ...options, encoding: "utf8", stdio: "pipe", timeout: DEADLINE }),

    start(words) {
      children.push(spawn(CAIRN, [...words, "--threads", "1"], { ...options, stdio: ["ignore", "pipe", "ignore"] }));
      children.at(-1).stdout.resume();
      return children.at(-1);
    },

    async stop(child, signal = "SIGKILL") {
      if (child.kill(signal)) await event(child, "exit");
    },

    /** After the first time, on the same port. */
    async serve(...words) {
      cairn.server = cairn.start(["serve", "runs", "--port", cairn.url ? new URL(cairn.url).port : "0", ...words]);
      [cairn.url] = await event(createInterface(cairn.server.stdout), "line");
    },

    /** `prepare` is given the page before anything is loaded. */
    async visit(address, { prepare, ...settings } = {}) {
      const page = await browser.newPage(settings);
      page.setDefaultTimeout(DEADLINE);
      page.on("pageerror", (error) => faults.push(error.message));
      page.on("request", (request) => {
        const isOwn = [cairn.url, "data:", "blob:", "file:"].some((prefix) => request.url().startsWith(prefix));
        if (!isOwn) faults.push(request.url());
      });
      // This tries a change to the page's files without building Cairn again.
      if (process.env.CAIRN_PAGE_FROM_DISK) await page.route(/^http.*\.(js|css)$/, fromDisk);
      await prepare?.(page);
      await page.goto(new URL(address, cairn.url).href);
      return page;
    },
  };

  afterEach(async () => {
    await Promise.all(browser.contexts().map((context) => context.close()));
    assert.deepEqual(faults.splice(0), []);
  });
  after(async () => {
    await browser.close();
    await Promise.all(children.map((child) => cairn.stop(child)));
    rmSync(folder, { recursive: true });
  });
  await cairn.serve();
  return cairn;
}

function fromDisk(route) {
  const name = new URL(route.request().url()).pathname;
  return route.fulfill({ path: join(ROOT, name === "/board.css" ? "crates/report/src" : "crates/serve/page", name) });
}

/** Plays every frame of an animation, with no wait between them. */
export function hurry(page) {
  return page.addInitScript(() => {
    const wait = setTimeout;
    window.setTimeout = (action, milliseconds) => wait(action, milliseconds < 1000 ? 0 : milliseconds);
  });
}

/** A slow server: calls of this name get no answer until the returned function is called. */
export async function hold(page, name) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route(`**/api/${name}`, (route) => released.then(() => route.fallback()));
  return release;
}

/** A failing server: the next call of this name gets a proxy's error page. */
export function failOnce(page, name) {
  return page.route(`**/api/${name}`, (route) => route.fulfill({ status: 502, body: "<h1>Bad Gateway</h1>" }), { times: 1 });
}

export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
export const state = (page, text) => page.locator(".state", { hasText: text }).waitFor();
export const parameter = (page, name) => new URLSearchParams(page.url().split("?")[1]).get(name);
export const focused = (page) => page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);
