// A server and a browser of the tests' own.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

import { chromium } from "playwright-core";

const CAIRN = process.env.CAIRN_BINARY ?? join(import.meta.dirname, "../../target/release/cairn");
const CHROMIUM = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();

export async function open() {
  const folder = mkdtempSync(join(tmpdir(), "cairn-"));
  mkdirSync(join(folder, "runs"));
  const options = { cwd: folder, env: { ...process.env, XDG_CACHE_HOME: folder } };
  const children = [];
  const start = (words, stdout = "ignore") => {
    children.push(spawn(CAIRN, words, { ...options, stdio: ["ignore", stdout, "ignore"] }));
    return children.at(-1);
  };
  const [url] = await once(createInterface(start(["serve", "runs", "--port", "0"], "pipe").stdout), "line");
  const browser = await chromium.launch({ executablePath: CHROMIUM });
  const faults = [];

  return {
    folder,
    url,
    start,
    /** Uncaught errors, and requests for anything but the page's own files. */
    faults,
    run: (words) => execFileSync(CAIRN, words, { ...options, encoding: "utf8", stdio: "pipe" }),

    async visit(address, settings = {}) {
      const page = await browser.newPage({ reducedMotion: "reduce", ...settings });
      page.setDefaultTimeout(120_000);
      page.on("pageerror", (error) => faults.push(error.message));
      page.on("request", (request) => {
        const isOwn = [url, "data:", "blob:", "file:"].some((prefix) => request.url().startsWith(prefix));
        if (!isOwn) faults.push(request.url());
      });
      await page.goto(new URL(address, url).href);
      return page;
    },

    async close() {
      await browser.close();
      const running = children.filter((child) => child.kill("SIGKILL"));
      await Promise.all(running.map((child) => once(child, "exit")));
      rmSync(folder, { recursive: true });
    },
  };
}
