import assert from "node:assert/strict";
import { test } from "node:test";

import { PHONE, failOnce, focused, hold, hurry, open, parameter, press, state } from "./cairn.js";

const END = /You win|You lose|A draw/;
const cairn = await open();

const pit = (page, number) => page.getByRole("button", { name: `South's pit ${number},` });

/** Plays to the end, doing only what the page says. Returns the instructions that were followed. */
async function playAsTold(page, ways) {
  const followed = new Set();
  for (;;) {
    await state(page, new RegExp(`Your move|${END.source}`));
    const text = await page.locator(".state").innerText();
    if (END.test(text)) return followed;
    const instruction = Object.keys(ways).find((words) => text.includes(words));
    assert.ok(instruction, text);
    followed.add(instruction);
    await ways[instruction]().tap();
  }
}

test("a game is played to its end by keyboard, and its record replays", async () => {
  const page = await cairn.visit("#play?game=kalah:4x3&level=2&seat=second", { prepare: hurry });
  await press(page, "Hint");
  await page.locator("#board .marked").waitFor();
  await page.locator("#board button:enabled").first().focus();
  while (!END.test(await page.locator(".state").innerText())) {
    assert.match(await focused(page), /North's pit/);
    await page.keyboard.press("Enter");
    await state(page, new RegExp(`Your move|${END.source}`));
  }
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Save the record")]);
  const { winner } = JSON.parse(cairn.run(["replay", "kalah:4x3", await download.path(), "--json"]));
  await state(page, { first: "You lose", second: "You win", draw: "A draw" }[winner]);

  await press(page, "Undo");
  await state(page, "Your move");
  await press(page, "Resign");
  await state(page, "You resigned.");
  await page.getByRole("link", { name: "Explore this game" }).click();
  await state(page, "1-0, a win for South");
});

test("a beginner finishes Chisolo by doing what the page says", async () => {
  const prepare = async (page) => {
    await hurry(page);
    await page.addInitScript(() => (Math.random = () => 0.5));
  };
  const page = await cairn.visit("#play?game=chisolo&level=1", { ...PHONE, prepare });
  await page.getByText("Each player owns two rows.").waitFor();
  const ways = {
    "Click a ringed pit to sow it": () => page.getByRole("button", { name: "South's pit" }).first(),
    "Choose the direction": () => page.getByRole("button", { name: "Anticlockwise" }),
    "Click one more of the opponent's pits": () => page.getByRole("button", { name: "North's pit" }).first(),
  };
  assert.equal((await playAsTold(page, ways)).size, 3);
  assert.match(await page.locator(".side.first").innerText(), /sows anticlockwise/);
});

test("a beginner finishes Kayles by clicking stones", async () => {
  const page = await cairn.visit("#play?game=kayles:9,7&level=1", { ...PHONE, prepare: hurry });
  await page.getByText("one stone, or two neighbours").waitFor();
  const ways = {
    "Click the first stone to take": () => page.getByRole("button", { name: "Stone" }).last(),
    "Click it again": () => page.locator(".stone.end").first(),
  };
  assert.equal((await playAsTold(page, ways)).size, 2);
});

test("the stones that are clicked are the ones that are taken", async () => {
  for (const [game, places, move] of [
    ["nim:9", [7], "h1-3"],
    ["grundy:9", [8], "h1:2+7"],
    ["kayles:9", [3, 3], "h1:2+6"],
    ["kayles:9", [7, 6], "h1:2+5"],
    ["kayles:9", [1, 5, 5], "h1:4+4"],
    ["dawson:9", [9, 8], "h1:7"],
    ["dawson:9", [2, 4], "h1:1+5"],
  ]) {
    const page = await cairn.visit(`#explore?game=${game}`);
    for (const place of places) await press(page, `Stone ${place} of heap 1`);
    assert.equal(await page.locator(".steps button").innerText(), `1. ${move}`);
    await page.close();
  }
});

test("the board names the sides, and the owner of a tuzdyk", async () => {
  const page = await cairn.visit("#play?game=togyzkumalak&position=1. 32 98 2. 89 33x");
  await page.locator(".side.second", { hasText: "North owns the tuzdyk in South's pit 3" }).waitFor();
  const label = await page.locator(".side.first b").evaluate((name) => getComputedStyle(name, "::after").content);
  assert.match(label, /you/);
});

test("no click loses a game without asking", async () => {
  const page = await cairn.visit("#play?game=kalah:6x4");
  await pit(page, 3).click();
  await state(page, "Your move");
  const isKept = async () => {
    await page.locator("main[aria-busy=false] .state", { hasText: "Your move" }).waitFor();
    assert.equal(parameter(page, "position"), "startpos moves 3");
  };
  const questions = [];
  let agrees = false;
  page.on("dialog", (dialog) => {
    questions.push(dialog.message());
    return agrees ? dialog.accept() : dialog.dismiss();
  });

  await page.getByLabel("Level").selectOption("5");
  await isKept();
  await page.getByLabel("Against").selectOption("No network");
  await isKept();
  await page.getByRole("link", { name: "Watch" }).click();
  await page.getByText("There is no run").waitFor();
  await page.getByRole("link", { name: "Play" }).click();
  await isKept();
  assert.deepEqual([parameter(page, "level"), parameter(page, "model"), questions], ["5", "", []]);

  await press(page, "New game");
  await page.getByLabel("You move").selectOption("second");
  await page.getByLabel("Game", { exact: true }).selectOption("chisolo");
  await isKept();
  assert.equal(questions.length, 3);
  assert.equal(await page.getByLabel("Game", { exact: true }).inputValue(), "kalah:6x4");

  agrees = true;
  await press(page, "New game");
  await page.getByRole("button", { name: "South's pit 3, with 4" }).waitFor();
  await page.goBack();
  await pit(page, 3).waitFor({ state: "detached" });
  await isKept();
});

test("Hint while the stones move, or from a slow server, leaves the game going", async () => {
  const page = await cairn.visit("#play?game=kalah:6x4");
  await pit(page, 3).click();
  await page.locator(".pit.changed").first().waitFor();
  await page.getByRole("button", { name: "Hint" }).dispatchEvent("click");
  await state(page, "Your move");

  const release = await hold(page, "analyse");
  await press(page, "Hint");
  await pit(page, 6).click();
  release();
  await page.getByText("North sows pit").waitFor();
  await state(page, "Your move");
  assert.equal(await page.locator("#board .marked").count(), 0);
});

test("a slow server takes one move, however often the board is clicked", async () => {
  const page = await cairn.visit("#play?game=kalah:6x4");
  await state(page, "Your move");
  const release = await hold(page, "position");
  await pit(page, 3).click();
  await pit(page, 4).dispatchEvent("click");
  release();
  await state(page, "Your move");
  assert.equal(parameter(page, "position"), "startpos moves 3");
});

test("a move, a reply and a hint that fail are each tried again", async () => {
  const page = await cairn.visit("#play?game=kalah:6x4");
  await state(page, "Your move");
  for (const name of ["position", "reply", "analyse"]) await failOnce(page, name);
  await pit(page, 1).click();
  await page.getByRole("alert").getByText("HTTP 502").waitFor();
  await state(page, "Your move");
  await press(page, "Try again");
  await state(page, "The opponent has not moved.");
  await press(page, "Try again");
  await state(page, "Your move");
  assert.match(parameter(page, "position"), /^startpos moves 1 \d/);
  await press(page, "Hint");
  await press(page, "Try again");
  await page.locator("#board .marked").waitFor();
  assert.equal(await page.getByRole("alert").count(), 0);
});

test("a mistyped id is explained beside its field, and the game goes on", async () => {
  const page = await cairn.visit("#play?game=kalah:6x4");
  await page.getByLabel("Or type one").fill("kalha");
  await page.keyboard.press("Enter");
  await page.locator(".controls + [role=alert]", { hasText: "kalha" }).waitFor();
  await pit(page, 1).click();
  await page.getByText("North sows pit").waitFor();

  await page.goto(`${cairn.url}#play?game=kalha`);
  await page.getByRole("link", { name: "Start afresh" }).click();
  await state(page, "Your move");
});

test("on a phone the labels are readable, and nothing moves during a turn", async () => {
  for (const game of ["togyzkumalak", "chisolo", "kayles:20,20,20"]) {
    const page = await cairn.visit(`#play?game=${game}&level=1`, { ...PHONE, prepare: hurry });
    await state(page, "Your move");
    await page.evaluate(() => {
      window.layouts = new Set();
      const note = () => {
        const parts = [...document.querySelectorAll(".actions button, .pit, .heap:first-child")];
        const corners = parts.map((part) => part.getBoundingClientRect()).map(({ x, y }) => [x, y + scrollY]);
        window.layouts.add(JSON.stringify(corners));
      };
      note();
      new MutationObserver(note).observe(document.body, { childList: true, subtree: true });
    });
    for (let click = 0; click < 4; click++) {
      await page.locator("#board button:enabled").first().tap();
      await state(page, "Your move");
    }
    assert.equal(await page.evaluate(() => window.layouts.size), 1, game);
    const sizes = await page
      .locator("#board :is(b, small, .side)")
      .evaluateAll((labels) => labels.map((label) => parseFloat(getComputedStyle(label).fontSize)));
    assert.ok(Math.min(...sizes) >= 13, game);
    await page.close();
  }
});
