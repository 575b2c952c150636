// Shows the view that the address names.

import { call } from "./api.js";
import { attempt } from "./dom.js";
import { explore } from "./explore.js";
import { play } from "./play.js";
import { watch } from "./watch.js";

const VIEWS = new Map([
  ["explore", explore],
  ["play", play],
  ["watch", watch],
]);

let page = new AbortController();

async function route() {
  page.abort();
  page = new AbortController();
  const { signal } = page;
  const [wanted, query] = location.hash.slice(1).split("?");
  const name = VIEWS.has(wanted) ? wanted : "explore";
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = String(link.getAttribute("href") === `#${name}`);
  }
  const catalogue = await call("games", {}, signal);
  const main = /** @type {HTMLElement} */ (document.querySelector("main"));
  await VIEWS.get(name)?.(main, new URLSearchParams(query), catalogue, signal);
}

addEventListener("hashchange", () => attempt(route));
attempt(route);
