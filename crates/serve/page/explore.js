// Explore: a game to step through, with a main line and one variation.

import { call, oneAtATime } from "./api.js";
import { Board } from "./board.js";
import { USUAL_GAME, gameChoice, isRun, iterationsOf, modelChoice, modelName, usualModel } from "./choices.js";
import { Notice, address, button, element, enable, labelled, mount, remember, say } from "./dom.js";
import { Opinions } from "./opinions.js";
import { ending, instruction, rulesBox, sideName } from "./rules.js";

/** @import { Catalogue, Line, Shown } from "./api.js" */

/**
 * @param {URLSearchParams} parameters
 * @param {Catalogue} catalogue
 * @param {AbortSignal} page
 */
export async function explore(parameters, catalogue, page) {
  const models = await call("models", { game: parameters.get("game") ?? USUAL_GAME }, page);
  const { game } = models;
  const model = parameters.get("model") ?? usualModel(models);
  const named = parameters.get("iteration");
  const iterations = await iterationsOf(models, model, named, page);
  let iteration = named ? Number(named) : iterations.at(-1);
  const plies = parameters.has("plies") ? Number(parameters.get("plies")) : null;
  let shown = await call("position", { game, position: parameters.get("position") ?? "", plies }, page);
  const mainLine = parameters.get("main");
  /** @type {Line} */
  let main = mainLine ? await call("position", { game, position: mainLine }, page) : shown;
  main.result ??= parameters.get("result");
  /** The line that is stepped through: the main line, or a variation. */
  let current = mainLine ? shown : main;
  /** The ply that was last asked for, which runs ahead of a slow server. */
  let wanted = shown.view.plies;
  const nextRequest = oneAtATime(page);
  const nextSowing = oneAtATime(page);

  const board = new Board(play, showState);
  const opinions = new Opinions(game, { model, iteration }, play, page);
  const state = element("p", { className: "state", ariaLive: "polite" });
  const steps = element("div", { className: "steps" });
  const result = element("p", { id: "result" });
  const notation = element("p", { className: "note" });
  const network = element("h2", { id: "network" });
  const pasted = element("textarea", { rows: 2, ariaLabel: "A position, moves or a record" });
  pasted.placeholder = "Paste a position, moves or a record";
  const [boardNotice, pasteNotice] = [new Notice(), new Notice()];
  const toMain = button("Main line", returnToMain);
  const slider = element("input", { type: "range", max: String(iterations.length - 1), ariaLabel: "Iteration" });
  slider.value = String(iterations.indexOf(iteration ?? NaN));
  slider.hidden = iterations.length < 2;
  slider.oninput = () => {
    iteration = iterations[slider.valueAsNumber];
    showNetwork();
    opinions.ask({ model, iteration });
  };
  slider.onchange = () => remember("explore", terms());

  const games = gameChoice(catalogue, game, (id) => (location.hash = address("explore", { game: id })), page);
  const choice = modelChoice(models, model, (chosen) => {
    location.replace(address("explore", { ...terms(), model: chosen, iteration: "" }));
  });
  const actions = element(
    "div",
    { className: "actions" },
    button("Start", () => goTo(0)),
    button("Back", () => goTo(wanted - 1)),
    button("Forward", () => goTo(wanted + 1)),
    button("End", () => goTo(Infinity)),
    toMain,
  );
  const table = element("div", { className: "table" }, state, board.root, actions, boardNotice.root);
  const paste = element("div", { className: "paste" }, pasted, button("Load", () => pasteNotice.attempt(load, stay)));
  await show(shown);
  showNetwork();
  mount(
    element("div", { className: "controls" }, ...games.controls, labelled("Model", choice)),
    games.notice,
    element(
      "div",
      { className: "columns" },
      element("div", {}, table, steps, result, notation, paste, pasteNotice.root),
      element("div", {}, network, slider, opinions.root, rulesBox(game)),
    ),
  );
  followMove();
  addEventListener("keydown", onKey, { signal: page });

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const isInField = event.target instanceof Element && event.target.matches("input, select, textarea");
    if (!step || isInField || event.altKey || event.metaKey) return;
    event.preventDefault();
    goTo(wanted + step);
  }

  function terms() {
    return {
      game,
      model,
      position: current.line,
      plies: String(shown.view.plies),
      ...(iteration === undefined ? {} : { iteration: String(iteration) }),
      ...(current === main ? {} : { main: main.line }),
      ...(main.result ? { result: main.result } : {}),
    };
  }

  /**
   * @param {number} target
   * @param {Line} line
   */
  function goTo(target, line = current) {
    const plies = Math.max(0, Math.min(target, line.steps.length));
    if (plies === wanted && line === current) return;
    wanted = plies;
    const step = async () => {
      const next = await call("position", { game, position: line.line, plies }, nextRequest());
      current = line;
      await show(next);
    };
    boardNotice.attempt(step, stay);
  }

  /** @param {string} move */
  function play(move) {
    const send = async () => {
      const next = await call("position", { game, position: shown.view.history, move }, nextRequest());
      if (leadsTo(next, main)) current = main;
      else if (leadsTo(main, next) && current === main && !main.result) current = main = next;
      else if (!leadsTo(next, current)) current = next;
      await show(next);
    };
    boardNotice.attempt(send, stay);
  }

  function stay() {
    wanted = shown.view.plies;
  }

  function returnToMain() {
    goTo(sharedPlies(), main);
  }

  async function load() {
    const next = await call("position", { game, position: pasted.value }, nextRequest());
    // The browser's Back button then returns to the game that this one replaces.
    history.pushState(null, "");
    current = main = next;
    await show(next);
  }

  /** How many moves the current line shares with the main line. */
  function sharedPlies() {
    const plies = current.steps.findIndex(({ written }, index) => written !== main.steps[index]?.written);
    return plies < 0 ? current.steps.length : plies;
  }

  /** @param {Shown} next */
  async function show(next) {
    shown = next;
    wanted = shown.view.plies;
    remember("explore", terms());
    boardNotice.clear();
    opinions.show(shown.view);
    showSteps();
    const sowing = board.show(shown, nextSowing());
    showState();
    await sowing;
    board.open(true);
  }

  function showState() {
    const { view } = shown;
    const isRecordsEnd = current === main && view.plies === main.steps.length;
    if (view.winner) {
      say(state, ending(view, view.winner === "draw" ? "A draw" : `${sideName(game, view.winner)} wins`));
    } else if (isRecordsEnd && main.result) {
      say(state, `The record ends here with ${recorded(game, main.result)}.`);
    } else {
      say(state, `${sideName(game, view.mover)} to move. ${instruction(game, view, board.picked)}`);
    }
  }

  function showSteps() {
    const shared = sharedPlies();
    const hadFocus = steps.contains(document.activeElement);
    const buttons = current.steps.map(({ number, mover, written }, index) => {
      const prefix = current.steps[index - 1]?.number === number ? "" : `${number}${mover === "first" ? "." : "..."} `;
      const made = button(prefix + written, () => goTo(index + 1));
      made.ariaCurrent = String(index + 1 === shown.view.plies);
      made.classList.toggle("variation", index >= shared);
      return made;
    });
    steps.replaceChildren(...buttons);
    if (hadFocus) buttons[Math.max(0, shown.view.plies - 1)]?.focus({ preventScroll: true });
    followMove();
    enable(toMain, current !== main);
    const outcome = main.result ? `The record's result is ${recorded(game, main.result)}.` : "";
    say(result, current === main ? outcome : "This is a variation. “Main line” returns to the game.");
    say(notation, shown.view.text + (main.others ? ` (the first of ${main.others + 1} games)` : ""));
  }

  /** Scrolls the list of moves, and not the page. */
  function followMove() {
    const move = steps.querySelector("[aria-current=true]");
    if (!(move instanceof HTMLElement)) return steps.scrollTo(0, 0);
    const lowest = move.offsetTop + move.offsetHeight - steps.clientHeight;
    steps.scrollTop = Math.min(move.offsetTop, Math.max(lowest, steps.scrollTop));
  }

  function showNetwork() {
    const when = isRun(model) && iteration !== undefined ? ` after iteration ${iteration}` : "";
    say(network, model ? modelName(model) + when : "No network: the search plays random games");
    slider.ariaValueText = `iteration ${iteration}`;
  }
}

/**
 * Whether `later` begins with all of `earlier`.
 * @param {Line} earlier
 * @param {Line} later
 */
function leadsTo(earlier, later) {
  return `${later.line} `.startsWith(`${earlier.line} `);
}

/**
 * A record's result, and what it means.
 * @param {string} game
 * @param {string} result
 */
function recorded(game, result) {
  const [first, second] = result.replaceAll("1/2", "0.5").split("-").map(Number);
  if (first === second) return `${result}, a draw`;
  if (Number.isNaN(first - second)) return result;
  return `${result}, a win for ${sideName(game, first > second ? "first" : "second").replace("The", "the")}`;
}
