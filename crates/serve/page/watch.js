// Watch: the runs in the folders, and their charts as they grow.

import { call, oneAtATime } from "./api.js";
import { Notice, Table, button, element, isAbandoned, labelled, mount, percent, remember, say, select } from "./dom.js";
import { MistakeList } from "./mistakes.js";

/** @import { Catalogue, Run } from "./api.js" */

/** In milliseconds between two looks at the runs. */
const INTERVAL = 2000;
/** Charts take no more than one part in this of the time, since the run needs the processor. */
const THRIFT = 20;
const AXES = ["seconds", "cpu", "iterations", "games", "simulations"];
const COLUMNS = ["Run", "Network", "Game", "State", "Iteration", "Time", "Alone", "With search", "Random"];
const LEGEND =
  "Tick runs to chart them. The last three columns say how often a move keeps the best result: " +
  "the network's alone, with search, and a random one.";
const NO_RUN = "There is no run in these folders yet. “cairn train” makes one, and it appears here.";

/**
 * @param {URLSearchParams} parameters
 * @param {Catalogue} _catalogue
 * @param {AbortSignal} page
 */
export async function watch(parameters, _catalogue, page) {
  let runs = await call("runs", {}, page);
  const first = runs.filter(({ status }) => status).slice(0, 1);
  const chosen = new Set(parameters.has("run") || parameters.has("x") ? parameters.getAll("run") : first.map(({ name }) => name));
  let x = parameters.get("x") ?? AXES[0];
  let isConnected = true;
  /** What the charts show, and the time at which they may next follow a run that trains. */
  let drawn = "";
  let due = 0;
  const nextCharts = oneAtATime(page);

  const table = new Table(COLUMNS);
  const legend = element("p", { className: "note" });
  const connection = element("p", { className: "notice", role: "alert" });
  const mistakes = new MistakeList(page);
  const chartNotice = new Notice();
  const panels = element("div", { id: "charts" });
  const axis = select(AXES.map((name) => [name, name]), x, (name) => {
    x = name;
    choose();
  });
  drawList();
  mount(
    element("div", { id: "runs" }, connection, table.root, legend),
    mistakes.root,
    element("div", { className: "controls" }, labelled("Chart against", axis)),
    chartNotice.root,
    panels,
  );
  choose();
  follow();

  async function follow() {
    while (!page.aborted) {
      await new Promise((resolve) => setTimeout(resolve, INTERVAL));
      if (document.hidden) continue;
      try {
        runs = await call("runs", {}, page);
        isConnected = true;
        say(connection, "");
      } catch (error) {
        if (isAbandoned(error)) return;
        isConnected = false;
        say(connection, `${/** @type {Error} */ (error).message} This page keeps trying.`);
      }
      drawList();
      if (isConnected && performance.now() >= due && drawn !== JSON.stringify([x, ticked()])) drawCharts();
    }
  }

  function ticked() {
    return runs.filter(({ name, status }) => status && chosen.has(name));
  }

  function choose() {
    remember("watch", [["x", x], ...[...chosen].map((name) => ["run", name])]);
    drawCharts();
  }

  function drawList() {
    table.show(new Map(runs.map((run) => [run.name, row(run)])));
    say(legend, runs.length ? LEGEND : NO_RUN);
    mistakes.compare(runs);
  }

  /** @param {Run} run */
  function row({ name, status, has_model, error }) {
    if (!status) return [name, "", "", error ?? "", "", "", "", "", ""];
    const box = element("input", { type: "checkbox", checked: chosen.has(name) });
    box.onchange = () => {
      if (!chosen.delete(name)) chosen.add(name);
      choose();
    };
    let state = status.failure ? `failed: ${status.failure}` : "stopped";
    if (status.running) state = isConnected ? "running" : "unknown";
    const time = `${Math.floor(status.seconds / 3600)}:${new Date(1000 * status.seconds).toISOString().slice(14, 19)}`;
    const figures = [status.accuracy, status.search_accuracy, status.chance].map(percent);
    const test = status.accuracy === null ? "saved" : button("Mistakes", () => mistakes.find(name));
    const label = element("label", {}, box, " ", name);
    return [label, has_model ? test : "not saved", status.game, state, String(status.iteration), time, ...figures];
  }

  function drawCharts() {
    const draw = async () => {
      const signal = nextCharts();
      const began = performance.now();
      const shown = ticked();
      const wanted = JSON.stringify([x, shown]);
      due = Infinity;
      const sections = [];
      for (const game of new Set(shown.map(({ status }) => status?.game))) {
        const names = shown.filter(({ status }) => status?.game === game).map(({ name }) => name);
        sections.push(await panel(names, x, signal));
      }
      signal.throwIfAborted();
      panels.replaceChildren(...sections);
      drawn = wanted;
      due = began + THRIFT * (performance.now() - began);
    };
    chartNotice.attempt(draw, () => {
      drawn = "";
      due = performance.now() + 2 * INTERVAL;
    });
  }
}

/**
 * The charts of some runs of one game.
 * @param {string[]} runs
 * @param {string} x
 * @param {AbortSignal} signal
 */
async function panel(runs, x, signal) {
  const { title, remarks, charts } = await call("charts", { runs, x }, signal);
  const images = charts.map(([name, svg]) => {
    return element("img", { alt: `${name}, for ${runs.join(" and ")}`, src: `data:image/svg+xml,${encodeURIComponent(svg)}` });
  });
  // An image has no height until it is decoded, and the page would jump.
  await Promise.all(images.map((image) => image.decode()));
  // Remarks come and go as a run proceeds, so above the charts they would move them.
  const notes = remarks.map((remark) => element("p", {}, remark));
  return element("section", {}, element("h2", {}, title), element("div", { className: "charts" }, ...images), ...notes);
}
