// Watch: the runs in the folders, their charts as they grow, and their mistakes.

import { call, oneAtATime } from "./api.js";
import { address, attempt, button, element, labelled, pause, percent, select, table } from "./dom.js";

/** @import { Answers, Catalogue } from "./api.js" */

/** In milliseconds between two looks at the runs. */
const INTERVAL = 2000;
/** Charts take no more than one part in this of the time, since the run needs the processor. */
const THRIFT = 20;
const AXES = ["seconds", "cpu", "iterations", "games", "simulations"];

/**
 * @param {HTMLElement} main
 * @param {URLSearchParams} parameters
 * @param {Catalogue} _catalogue
 * @param {AbortSignal} page
 */
export async function watch(main, parameters, _catalogue, page) {
  let runs = await call("runs", {}, page);
  const chosen = new Set(parameters.has("run") ? parameters.getAll("run") : runs.filter(({ status }) => status).slice(0, 1).map(({ name }) => name));
  let x = parameters.get("x") ?? AXES[0];
  let drawn = "";
  const nextCharts = oneAtATime(page);
  const nextMistakes = oneAtATime(page);
  const list = element("div", { id: "runs" });
  const mistakes = element("div", { id: "mistakes", ariaLive: "polite" });
  const charts = element("div", { className: "charts" });
  const axis = select(AXES.map((name) => [name, name]), x, (name) => {
    x = name;
    return drawCharts();
  });
  main.replaceChildren(list, mistakes, element("div", { className: "controls" }, labelled("Chart against", axis)), charts);
  for (;;) {
    const began = performance.now();
    drawList();
    await drawCharts().catch((error) => error.name === "AbortError" || charts.replaceChildren(error.message));
    await pause(Math.max(INTERVAL, THRIFT * (performance.now() - began)), page);
    if (!document.hidden) runs = await call("runs", {}, page);
  }

  function drawList() {
    const focused = [...list.querySelectorAll("input, button")].findIndex((control) => control === document.activeElement);
    const empty = element("p", {}, "There is no run in these folders yet. `cairn train` makes one, and it appears here.");
    list.replaceChildren(runs.length ? table(["Run", "Game", "State", "Iteration", "Time", "Alone", "With search", "Random", ""], runs.map(row)) : empty);
    /** @type {HTMLElement | undefined} */ (list.querySelectorAll("input, button")[focused])?.focus();
  }

  /** @param {Answers["runs"][number]} run */
  function row({ name, status, error }) {
    if (!status) return [name, "", error ?? ""];
    const toggle = () => {
      if (!chosen.delete(name)) chosen.add(name);
      return drawCharts();
    };
    const box = element("input", { type: "checkbox", checked: chosen.has(name), onchange: () => attempt(toggle) });
    const state = status.running ? "running" : status.failure ? `failed: ${status.failure}` : "stopped";
    const time = `${Math.floor(status.seconds / 3600)}:${new Date(1000 * status.seconds).toISOString().slice(14, 19)}`;
    const figures = [status.accuracy, status.search_accuracy, status.chance].map(percent);
    const more = status.accuracy === null ? "" : button("Mistakes", () => findMistakes(name));
    return [element("label", {}, box, " ", name), status.game, state, String(status.iteration), time, ...figures, more];
  }

  async function drawCharts() {
    const shown = runs.filter(({ name, status }) => status && chosen.has(name));
    const wanted = JSON.stringify([x, shown]);
    if (wanted === drawn) return;
    history.replaceState(null, "", address("watch", [["x", x], ...[...chosen].map((name) => ["run", name])]));
    const signal = nextCharts();
    const figures = shown.length ? await call("charts", { runs: shown.map(({ name }) => name), x }, signal) : [];
    charts.replaceChildren(...figures.map(([name, svg]) => element("img", { alt: `Chart: ${name}`, src: `data:image/svg+xml,${encodeURIComponent(svg)}` })));
    drawn = wanted;
  }

  /** @param {string} run */
  async function findMistakes(run) {
    mistakes.replaceChildren(element("p", {}, "Solving positions…"));
    const found = await call("mistakes", { run }, nextMistakes());
    const { accuracy, decisive, chance } = found.summary;
    const rows = found.mistakes.map(({ position, move, result, best_move, best_result }) => [
      element("a", { href: address("explore", { game: found.game, model: run, position }) }, position),
      `${move} (${result})`,
      `${best_move} (${best_result})`,
    ]);
    mistakes.replaceChildren(
      element("h2", {}, `The worst mistakes of ${run}`),
      element("p", {}, `The network alone keeps the result in ${percent(accuracy)} of ${decisive} decisive positions, and a random move in ${percent(chance)}.`),
      rows.length ? table(["Position", "It plays", "Best"], rows) : "",
    );
  }
}
