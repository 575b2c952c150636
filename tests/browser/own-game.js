// The manual's example of a user's own game. CAIRN_BINARY is that program, so this runs apart from the other tests.

import assert from "node:assert/strict";
import { test } from "node:test";

import { open, state } from "./cairn.js";

const cairn = await open();

test("a user's own game is played to its end", async () => {
  const page = await cairn.visit("#play?game=fibonacci:12&level=1");
  for (;;) {
    await state(page, /Your move|You win|You lose/);
    const text = await page.locator(".state").innerText();
    if (!text.includes("Your move")) break;
    assert.match(text, /Click a move/);
    await page.locator("#board button:enabled").first().click();
  }
});

test("its oracle's values are shown", async () => {
  const page = await cairn.visit("#explore?game=fibonacci:12");
  await state(page, "The first player to move");
  // 12 is 8 + 3 + 1, so taking 1 wins and taking 2 does not.
  await page.getByRole("row", { name: /^1\b.*win/i }).waitFor();
  await page.getByRole("row", { name: /^2\b.*loss/i }).waitFor();
});
