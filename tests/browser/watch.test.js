import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { beforeEach, test } from "node:test";

import { MARKUP, ROOT, failOnce, focused, open, parameter, press } from "./cairn.js";

const TINY = ["net.width=16", "selfplay.games=64", "evaluation.pairs=2", "evaluation.positions=50"].flatMap((setting) => ["--set", setting]);
const cairn = await open();
const runs = join(cairn.folder, "runs");

const train = (game, name, iterations, ...words) => {
  cairn.run(["train", game, "--out", `runs/${name}`, "--iterations", String(iterations), "--threads", "1", ...TINY, ...words]);
};
const cell = (page, name) => page.getByRole("cell", { name, exact: true }).waitFor();

/** Waits until the chart of a live run has been drawn again. */
async function redrawn(page) {
  const drawn = await page.getByAltText("Training losses").getAttribute("src");
  await page.waitForFunction((before) => document.querySelector("img[alt^='Training losses']").src !== before, drawn);
}

beforeEach(() => {
  rmSync(runs, { recursive: true });
  mkdirSync(runs);
});

test("every button works on the runs of a fresh clone", async () => {
  const shipped = execFileSync("git", ["ls-files", "-z", "runs"], { cwd: ROOT, encoding: "utf8" }).split("\0").filter(Boolean);
  for (const file of shipped) cpSync(join(ROOT, file), join(cairn.folder, file));
  const page = await cairn.visit("#watch");
  await page.getByRole("heading", { name: "runs/example: a run of kalah:6x4" }).waitFor();
  for (const box of await page.getByRole("checkbox").all()) await box.check();
  await page.getByRole("heading", { name: "2 runs of kalah:6x4" }).waitFor();
  await page.getByRole("heading", { name: "runs/example-oware: a run of oware:6x4" }).waitFor();
  // They are logs with no network, so there is nothing to test or to play.
  assert.equal(await page.getByRole("button").count(), 0);
  assert.equal(await page.getByRole("alert").count(), 0);
  await page.getByRole("link", { name: "Play" }).click();
  await page.getByLabel("Against", { exact: true }).waitFor();
  assert.deepEqual(await page.getByLabel("Against").locator("option").allInnerTexts(), ["The shipped model", "No network"]);
});

test("a live run is followed with no jump, and through a restart of the server", async () => {
  const page = await cairn.visit("#watch", { viewport: { width: 360, height: 600 } });
  await page.getByText("There is no run").waitFor();
  const run = cairn.start(["train", "kalah:4x3", "--out", `runs/${MARKUP}`, ...TINY]);
  await cell(page, "running");
  await page.getByRole("checkbox", { name: MARKUP }).check();
  await page.getByAltText("Training losses").waitFor();
  await page.getByRole("button", { name: "Mistakes" }).focus();
  const table = page.locator("#runs .scroll");
  await table.evaluate((table) => table.scrollTo(120, 0));
  await page.getByAltText("Training losses").scrollIntoViewIfNeeded();
  const place = async () => [await table.evaluate((table) => table.scrollLeft), (await page.getByAltText("Training losses").boundingBox()).y];
  const before = await place();
  await redrawn(page);
  assert.deepEqual([await place(), await focused(page)], [before, "Mistakes"]);
  assert.equal(await page.locator("img[src=x]").count(), 0);

  await cairn.stop(cairn.server);
  await page.locator("#runs").getByRole("alert").getByText("Cairn does not answer").waitFor();
  await cell(page, "unknown");
  await cairn.stop(run, "SIGINT");
  await cairn.serve();
  await cell(page, "stopped");
  await page.getByRole("alert").waitFor({ state: "detached" });
});

test("each curve and each chart says what it is", async () => {
  train("kalah:4x3", "seed-one", 1, "--seed", "1");
  train("kalah:4x3", "seed-two", 2, "--seed", "2");
  train("nim:1,2,3", "heaps", 1);
  const page = await cairn.visit("#watch?run=runs/seed-one&run=runs/seed-two&run=runs/heaps");
  await page.locator("#charts h2").first().waitFor();
  assert.deepEqual(await page.locator("#charts h2").allInnerTexts(), ["runs/heaps: a run of nim:1,2,3", "2 runs of kalah:4x3"]);
  const chart = page.getByAltText("Accuracy of the network alone, for runs/seed-one and runs/seed-two");
  const svg = decodeURIComponent(await chart.getAttribute("src"));
  assert.ok(svg.includes("runs/seed-one") && svg.includes("runs/seed-two") && !svg.includes("seeds"));
});

test("a mistake opens with the network that made it, and the list stays", async () => {
  train("kalah:4x3", "run", 3);
  // The newest network is often in no checkpoint.
  rmSync(join(runs, "run/checkpoints/model-000003.safetensors"), { force: true });
  const page = await cairn.visit("#watch", { prepare: (page) => failOnce(page, "mistakes") });
  await press(page, "Mistakes");
  await page.getByRole("button", { name: "Try again" }).waitFor();
  assert.doesNotMatch(await page.locator("#mistakes").innerText(), /Solving/);
  await press(page, "Try again");
  await page.getByRole("heading", { name: "runs/run after iteration 3" }).waitFor();
  const list = await page.locator("#mistakes tbody").innerText();
  for (const row of list.split("\n")) assert.match(row, /(becomes a (loss|draw), \d+ stones?|stones?, still a \w+)$/);

  train("kalah:4x3", "run", 5);
  await page.getByText("The run has since reached iteration").waitFor();
  const move = await page.locator("#mistakes td").nth(1).innerText();
  await page.locator("#mistakes a").first().click();
  await page.locator("#network", { hasText: "runs/run after iteration 3" }).waitFor();
  await page.locator(".verdict .bad", { hasText: `The network plays ${move}, which gives away` }).waitFor();
  await page.getByRole("slider").press("Home");
  await page.locator("#network", { hasText: "after iteration 0" }).waitFor();
  assert.equal(parameter(page, "iteration"), "0");

  await page.goBack();
  assert.equal(await page.locator("#mistakes tbody").innerText(), list);
  await press(page, "Look again");
  await page.getByRole("heading", { name: /runs\/run after iteration [4-9]/ }).waitFor();
});

test("a run with no checkpoints is offered under its own name, and one that is gone is not replaced", async () => {
  mkdirSync(join(runs, "bare"));
  for (const file of ["config.toml", "metrics.csv"]) cpSync(join(ROOT, "runs/example", file), join(runs, "bare", file));
  cpSync(join(ROOT, "models/kalah-6x4.safetensors"), join(runs, "bare/model.safetensors"));
  const page = await cairn.visit("#explore?game=kalah:6x4&position=1-0-2-0-1-1-0-1-2-0-1-1-19-19-S");
  await page.getByLabel("Model").selectOption("runs/bare");
  await page.locator("#network", { hasText: /runs\/bare after iteration \d+/ }).waitFor();
  await page.getByText("The network plays").waitFor();

  rmSync(join(runs, "bare"), { recursive: true });
  await page.reload();
  await page.getByRole("alert").getByText("there is no run").waitFor();
  assert.equal(await page.getByLabel("Model").inputValue(), "runs/bare");
});

test("runs whose names are not UTF-8 are listed apart, and work", { skip: process.platform !== "linux" }, async () => {
  for (const byte of [0xe8, 0xe9]) {
    train("kalah:4x3", "plain", 1);
    renameSync(join(runs, "plain"), Buffer.from([...Buffer.from(join(runs, "caf")), byte]));
  }
  const page = await cairn.visit("#watch");
  await page.getByRole("checkbox", { name: "runs/caf\\xe9" }).waitFor();
  await page.getByRole("heading", { name: "runs/caf\\xe8: a run of" }).waitFor();
  await page.getByRole("button", { name: "Mistakes" }).last().click();
  await page.locator("#mistakes a").first().click();
  await page.getByText("The network plays").waitFor();
});

test("the refusal of a name gives the option that allows it", async () => {
  const ask = async () => {
    const request = get(cairn.url, { headers: { host: "lab.example" }, agent: false, signal: AbortSignal.timeout(60_000) });
    const [response] = await once(request, "response");
    return [response.statusCode, (await response.toArray()).join("")];
  };
  const [status, message] = await ask();
  assert.equal(status, 403);
  await cairn.stop(cairn.server);
  await cairn.serve(...message.match(/--allow-host [\w.]+/)[0].split(" "));
  assert.equal((await ask())[0], 200);
});
