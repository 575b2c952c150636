import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { MARKUP, PHONE, failOnce, focused, hold, hurry, open, parameter, press, state } from "./cairn.js";

const RECORD = "1. 32 98 2. 89 33x 3. 23 89";
const cairn = await open();

const verdict = (page, text) => page.locator(".verdict", { hasText: text }).waitFor();
const currentMove = (page, text) => page.locator(".steps [aria-current=true]", { hasText: text }).waitFor();

async function paste(page, text) {
  await page.getByRole("textbox", { name: "A position, moves or a record" }).fill(text);
  await press(page, "Load");
}

test("a pasted record is stepped through, and its position has a URL", async () => {
  const page = await cairn.visit("#explore?game=togyzkumalak");
  await paste(page, RECORD);
  await currentMove(page, "89");
  await page.keyboard.press("ArrowLeft");
  await state(page, "North to move");
  const again = await cairn.visit(page.url());
  await state(again, "North to move");
  assert.equal(await again.locator("#board").innerText(), await page.locator("#board").innerText());
  await paste(page, MARKUP);
  await page.getByRole("alert").getByText("<img").waitFor();
});

test("a move off a record is a variation, with a way back to the main line", async () => {
  const page = await cairn.visit("#explore?game=togyzkumalak");
  await paste(page, RECORD);
  await press(page, "98");
  await page.locator("#board [data-move='8']").click();
  await currentMove(page, "2. 89");
  assert.equal(await page.locator(".steps button").count(), 6);

  await page.locator("#board [data-move='1']").click();
  await page.locator(".steps .variation").waitFor();
  await page.reload();
  await page.getByRole("link", { name: "Play" }).click();
  await state(page, "Your move");
  await page.getByRole("link", { name: "Explore", exact: true }).click();
  await press(page, "Main line");
  await currentMove(page, "2. 89");
  assert.equal(await page.locator(".steps button").count(), 6);

  await paste(page, "1. 32");
  await currentMove(page, "1. 32");
  await page.goBack();
  await page.getByRole("button", { name: "3. 23" }).waitFor();
});

test("a resigned game shows its result", async () => {
  const page = await cairn.visit("#explore?game=togyzkumalak");
  await paste(page, `[Result "0-1"]\n\n${RECORD} 0-1`);
  await state(page, "0-1, a win for North");
  await page.reload();
  await press(page, "Start");
  await state(page, "South to move");
  assert.match(await page.locator("#result").innerText(), /0-1, a win for North/);

  // Kalah's records have a game on each line.
  await page.getByLabel("Game", { exact: true }).selectOption("kalah:6x4");
  await page.getByText("The rules of kalah").waitFor();
  await paste(page, "3 6 2 1-0 # A v B: resignation\n3 6 1 # C v D: unfinished\n");
  await state(page, "1-0, a win for South");
  await page.getByText("the first of 2 games").waitFor();
});

test("the list of a long game keeps the current move in view", async () => {
  const moves = Array(120).fill("h1-1").join(" ");
  const page = await cairn.visit(`#explore?game=nim:130&position=startpos moves ${moves}`, PHONE);
  for (const [button, move] of [["Back", "60. "], ["Start", ""], ["Forward", "1. "], ["End", /^h1-1/]]) {
    await press(page, button);
    if (!move) continue;
    await currentMove(page, move);
    const list = await page.locator(".steps").boundingBox();
    const current = await page.locator(".steps [aria-current=true]").boundingBox();
    assert.ok(current.y >= list.y - 1 && current.y + current.height <= list.y + list.height + 1, button);
  }
});

test("a lost position has no green move", async () => {
  const page = await cairn.visit("#explore?game=kalah:6x6&position=5-2-4-3-4-3-2-4-5-1-4-4-30-1-N");
  await page.locator(".verdict", { hasText: "Search plays", hasNotText: "Solving" }).waitFor();
  assert.doesNotMatch(await page.locator(".verdict").innerText(), /best/);
  assert.equal(await page.locator("#opinions .good").count(), 0);
});

test("only what the solver proved is claimed", async () => {
  const page = await cairn.visit("#watch");
  // Each move is its result with the bounds of its margin, and the first is the one that is judged.
  for (const [moves, words, tone] of [
    [[["loss", -40, -2], ["loss", -40, -2]], "loses, as every move does", "plain"],
    [[["loss", -4, -4], ["loss", -20, -20]], "loses by the least", "plain"],
    [[["loss", -20, -20], ["loss", -4, -4]], "loses, but costs 16 stones", "plain"],
    [[["loss"], ["loss"]], "loses, as every move does", "plain"],
    [[["loss", -9, -1], ["unknown", -9, 9]], "loses", "plain"],
    [[["draw", 0, 0], ["unknown", -9, 9]], "draws", "plain"],
    [[["draw", 0, 0], ["win", 1, 9]], "gives away a win", "bad"],
    [[["win", 2, 40], ["win", 2, 40]], "wins", "good"],
    [[["win", 4, 4], ["unknown", -9, 9]], "wins", "good"],
    [[["win", 4, 4], ["win", 6, 40]], "wins, but costs at least 2 stones", "plain"],
    [[["win", 6, 40], ["win", 4, 4]], "wins and is best", "good"],
    [[["unknown", -9, 9], ["win", 4, 4]], "", "plain"],
  ]) {
    const exact = moves.map(([result, low = null, high = null], index) => {
      return { move: String(index), result, margin: low === high ? low : null, margin_low: low, margin_high: high };
    });
    const judgement = await page.evaluate(async (exact) => (await import("./judge.js")).judge(exact, "0"), exact);
    assert.deepEqual(judgement, { words, tone });
  }
});

test("a bad paste during solving is explained beside it, and the solver goes on", async () => {
  let release;
  const page = await cairn.visit("#explore?game=kalah:4x3", { prepare: async (page) => (release = await hold(page, "solve")) });
  await verdict(page, /Search plays.*Solving…/);
  await paste(page, "1-2-3");
  await page.locator(".paste + [role=alert]", { hasText: "1-2-3" }).waitFor();
  await page.locator("#opinions").getByRole("button", { name: "2" }).focus();
  release();
  await verdict(page, /which/);
  assert.equal(await focused(page), "2");
});

test("a search, a solve or the first request that fails is tried again", async () => {
  const page = await cairn.visit("#explore?game=kalah:4x3", { prepare: (page) => failOnce(page, "games") });
  await failOnce(page, "analyse");
  await failOnce(page, "solve");
  await press(page, "Try again");
  const again = page.locator("#opinions").getByRole("button", { name: "Try again" });
  await again.nth(1).waitFor();
  assert.doesNotMatch(await page.locator("#opinions").innerText(), /…/);
  await again.first().click();
  await again.click();
  await verdict(page, /which/);
});

test("every key counts while the server is slow", async () => {
  const page = await cairn.visit("#explore?game=nim:9&position=startpos moves h1-1 h1-1 h1-1 h1-1&plies=0");
  await state(page, "to move");
  const release = await hold(page, "position");
  for (let key = 0; key < 3; key++) await page.keyboard.press("ArrowRight");
  release();
  await currentMove(page, "2. ");
  assert.equal(parameter(page, "plies"), "3");
});

test("every game has its rules and can be explored on a phone, and the list of games keeps the focus", async () => {
  const page = await cairn.visit("#explore?game=nim:1,3,5,7", { ...PHONE, colorScheme: "dark", prepare: hurry });
  const games = page.getByLabel("Game", { exact: true });
  await games.waitFor();
  for (const game of await games.locator("option").allInnerTexts()) {
    await page.getByText(`The rules of ${game.split(":")[0]}`).waitFor();
    await page.locator("#opinions button").first().click();
    await page.locator(".steps button").waitFor();
    assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= PHONE.viewport.width, game);
    await games.press("ArrowDown");
    await page.locator("main[aria-busy=false]").waitFor();
    assert.equal(await focused(page), "Game");
  }
});

test("a review is one file with a board, in which names stay text", async () => {
  const [record, review] = ["game.pgn", "review/report.html"].map((name) => join(cairn.folder, name));
  writeFileSync(record, `[White "${MARKUP}"]\n[Black "B"]\n\n${RECORD} *\n`);
  cairn.run(["review", "togyzkumalak", "builtin@8", record, "--out", "review"]);
  assert.ok(!readFileSync(review, "utf8").includes(MARKUP));
  const page = await cairn.visit(pathToFileURL(review).href);
  await page.getByText(MARKUP).first().waitFor();
  const start = await page.locator(".shown").innerText();
  await page.locator(".moves button").nth(2).click();
  assert.notEqual(await page.locator(".shown").innerText(), start);
  for (let key = 0; key < 6; key++) await page.keyboard.press("ArrowLeft");
  assert.equal(await page.locator(".shown").innerText(), start);
});

test("a review shows a mistake from the position before it, and steps through the better line", async () => {
  writeFileSync(join(cairn.folder, "nim.txt"), "h2-3 h1-2\n");
  cairn.run(["review", "nim:2,3", "minimax:4", "nim.txt", "--out", "nim"]);
  const page = await cairn.visit(pathToFileURL(join(cairn.folder, "nim/report.html")).href);
  const heaps = async () => (await page.locator(".shown .name b").allInnerTexts()).join();
  await page.locator(".moves .marked").click();
  assert.equal(await heaps(), "2,3");
  assert.match(await page.locator(".comment").innerText(), /^Before 1\. h2-3\?\? Blunder/);
  await page.locator(".better button").first().click();
  assert.equal(await heaps(), "2,2");
  await page.keyboard.press("ArrowRight");
  assert.ok(["0,2", "1,2", "2,0", "2,1"].includes(await heaps()));
  await press(page, "Back");
  await press(page, "Back");
  assert.equal(await heaps(), "2,3");
  await press(page, "Forward");
  assert.equal(await heaps(), "2,0");
});
