// Shows the view that the address names.

import { call, oneAtATime } from "./api.js";
import { Notice, element, mount } from "./dom.js";
import { explore } from "./explore.js";
import { play } from "./play.js";
import { watch } from "./watch.js";

const VIEWS = new Map([
  ["explore", explore],
  ["play", play],
  ["watch", watch],
]);

const nextPage = oneAtATime(new AbortController().signal);
const notice = new Notice();
/** How far each view was scrolled when it was left. */
const scrolls = new Map();
let name = "";

async function route() {
  const page = nextPage();
  const [wanted, query] = location.hash.slice(1).split("?");
  const before = name;
  scrolls.set(before, scrollY);
  name = VIEWS.has(wanted) ? wanted : "explore";
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = String(link.getAttribute("href") === `#${name}`);
  }
  document.querySelector("main")?.setAttribute("aria-busy", "true");
  const parameters = new URLSearchParams(query ?? sessionStorage.getItem(name) ?? "");
  await VIEWS.get(name)?.(parameters, await call("games", {}, page), page);
  if (name !== before) scrollTo(0, name === "watch" ? (scrolls.get(name) ?? 0) : 0);
}

function showFailure() {
  const afresh = element("a", { href: `#${name}?` }, "Start afresh");
  mount(element("h2", {}, "This address could not be opened"), notice.root, element("p", {}, afresh));
}

history.scrollRestoration = "manual";
addEventListener("hashchange", () => notice.attempt(route, showFailure));
notice.attempt(route, showFailure);
