import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, test } from "node:test";
import { pathToFileURL } from "node:url";

import { open } from "./cairn.js";

const TINY = ["net.width=16", "selfplay.games=64", "evaluation.pairs=2", "evaluation.positions=50"].flatMap((setting) => ["--set", setting]);
const MARKUP = "<img src=x onerror=alert(1)>";

const cairn = await open();
after(() => cairn.close());
afterEach(() => assert.deepEqual(cairn.faults, []));

test("a game is played to its end by keyboard, and its record replays", async () => {
  const page = await cairn.visit("#play?game=kalah:4x3&level=2&seat=second");
  const [move, end] = [page.locator("#board button:enabled"), page.locator(".state", { hasText: /You win|You lose|A draw/ })];
  await move.first().waitFor();
  await page.getByRole("button", { name: "Hint" }).click();
  await page.locator("#board .hint").waitFor();
  while (!(await end.count())) {
    const board = await page.locator("#board").innerText();
    await move.first().press("Enter");
    await page.waitForFunction((before) => document.querySelector("#board").innerText !== before, board);
    await move.or(end).first().waitFor();
  }
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name: "Save the record" }).click()]);
  const { winner } = JSON.parse(cairn.run(["replay", "kalah:4x3", await download.path(), "--json"]));
  assert.match(await end.innerText(), { first: /You lose/, second: /You win/, draw: /A draw/ }[winner]);

  await page.getByRole("button", { name: "Undo" }).click();
  await move.first().waitFor();
  await page.getByRole("button", { name: "Resign" }).click();
  await page.getByText("You resigned.").waitFor();
});

test("a live run is followed, and its mistake opens on the board", async () => {
  const page = await cairn.visit("#watch");
  await page.getByText("There is no run").waitFor();
  const run = cairn.start(["train", "kalah:4x3", "--out", `runs/${MARKUP}`, "--threads", "1", ...TINY]);
  await page.getByRole("cell", { name: "running" }).waitFor();
  await page.getByRole("checkbox", { name: MARKUP }).check();
  const chart = page.getByAltText("Chart: accuracy", { exact: true });
  const drawn = await chart.getAttribute("src");
  await page.waitForFunction((before) => document.querySelector("img[alt='Chart: accuracy']").src !== before, drawn);
  run.kill("SIGINT");
  await once(run, "exit");
  await page.getByRole("cell", { name: "stopped" }).waitFor();

  await page.getByRole("button", { name: "Mistakes" }).click();
  await page.locator("#mistakes a").first().click();
  await page.locator(".verdict .bad", { hasText: /The network plays \d, which gives away/ }).waitFor();
  await page.getByRole("slider").press("Home");
  await page.getByText("After iteration 0,").waitFor();
  assert.equal(await page.locator("img[src=x]").count(), 0);
});

test("a pasted record is stepped through, and its position has a URL", async () => {
  const page = await cairn.visit("#explore?game=togyzkumalak");
  const paste = async (text) => {
    await page.getByRole("textbox", { name: "A position, moves or a record" }).fill(text);
    await page.getByRole("button", { name: "Load" }).click();
  };
  await paste("1. 32 98 2. 89 33x 3. 23 89");
  await page.getByRole("button", { name: "3. 23" }).waitFor();
  await page.keyboard.press("ArrowLeft");
  await page.getByText("North to move").waitFor();
  const again = await cairn.visit(page.url());
  await again.getByText("North to move").waitFor();
  assert.equal(await again.locator("#board").innerText(), await page.locator("#board").innerText());
  await paste(MARKUP);
  await page.getByRole("alert").getByText("<img").waitFor();
  await Promise.all([page.close(), again.close()]);
});

test("every game can be explored at a phone's width, while the solver is at work", async () => {
  const page = await cairn.visit("#explore", { viewport: { width: 360, height: 740 }, colorScheme: "dark" });
  const games = page.getByRole("combobox", { name: "Game" });
  await games.waitFor();
  for (const game of await games.locator("option").allInnerTexts()) {
    await games.selectOption(game);
    await page.waitForFunction((id) => document.querySelector("input").value === id, game);
    await page.locator("#board [data-move]").first().click();
    await page.locator(".steps button").waitFor();
    await page.locator("#opinions table").waitFor();
    assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= 360, game);
  }
  await page.close();
});

test("a review is one file with a board, in which names stay text", async () => {
  const [record, review] = ["game.pgn", "review/report.html"].map((name) => join(cairn.folder, name));
  writeFileSync(record, `[White "${MARKUP}"]\n[Black "B"]\n\n1. 32 98 2. 89 33x 3. 23 89 *\n`);
  cairn.run(["review", "togyzkumalak", "builtin@8", record, "--out", "review"]);
  assert.ok(!readFileSync(review, "utf8").includes(MARKUP));
  const page = await cairn.visit(pathToFileURL(review).href);
  await page.getByText(MARKUP).first().waitFor();
  const start = await page.locator(".shown").innerText();
  await page.locator(".moves button").nth(1).click();
  assert.notEqual(await page.locator(".shown").innerText(), start);
  await page.keyboard.press("ArrowLeft");
  await page.keyboard.press("ArrowLeft");
  assert.equal(await page.locator(".shown").innerText(), start);
});
