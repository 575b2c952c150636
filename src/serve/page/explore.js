// Explore: what the network, the search and the solver make of every move.

import { call, oneAtATime } from "./api.js";
import { Board, ending, gameChoice, modelOptions, sideName } from "./board.js";
import { address, attempt, button, element, labelled, percent, select, signed, table } from "./dom.js";

/** @import { Analysis, Catalogue, Exact, Shown } from "./api.js" */

const RANKS = { loss: 0, draw: 1, win: 2, unknown: NaN };

/**
 * @param {HTMLElement} main
 * @param {URLSearchParams} parameters
 * @param {Catalogue} catalogue
 * @param {AbortSignal} page
 */
export async function explore(main, parameters, catalogue, page) {
  const models = await call("models", { game: parameters.get("game") ?? "kalah:6x4" }, page);
  const { game } = models;
  let model = parameters.get("model") ?? modelOptions(models)[0][0];
  let line = parameters.get("position") ?? "";
  let plies = Number(parameters.get("plies") ?? Number.MAX_SAFE_INTEGER);
  const next = oneAtATime(page);

  const board = new Board((move) => go({ plies, move }));
  const state = element("p", { className: "state", ariaLive: "polite" });
  const notation = element("p", { className: "note" });
  const steps = element("div", { className: "steps" });
  const opinions = element("div", { id: "opinions" });
  const history = element("div", { id: "history" });
  const pasted = element("textarea", { rows: 2, ariaLabel: "A position, moves or a record", placeholder: "Paste a position, moves or a record" });
  const choice = select(modelOptions(models), model, (chosen) => {
    model = chosen;
    return go({ plies });
  });
  const back = () => go({ plies: Math.max(0, plies - 1) });
  const forward = () => go({ plies: plies + 1 });
  const buttons = [button("Start", () => go({ plies: 0 })), button("Back", back), button("Forward", forward), button("End", () => go({}))];
  const load = button("Load", () => go({ position: pasted.value }));
  main.replaceChildren(
    element("div", { className: "controls" }, ...gameChoice("explore", catalogue, game), labelled("Model", choice)),
    element(
      "div",
      { className: "columns" },
      element("div", {}, board.root, state, element("div", { className: "controls" }, ...buttons), steps, notation, pasted, load),
      element("div", {}, opinions, history),
    ),
  );
  /** @param {KeyboardEvent} event */
  const onKey = ({ key, target, altKey }) => {
    const step = { ArrowLeft: back, ArrowRight: forward }[key];
    if (step && !altKey && !(target instanceof Element && target.matches("input, select, textarea"))) attempt(step);
  };
  addEventListener("keydown", onKey, { signal: page });
  await go({ plies });

  /** @param {{position?: string, plies?: number, move?: string}} change */
  async function go(change) {
    const signal = next();
    const shown = await call("position", { game, position: line, ...change }, signal);
    const { view } = shown;
    line = shown.line;
    plies = view.plies;
    window.history.replaceState(null, "", address("explore", { game, model, position: line, plies: String(plies) }));
    const winner = view.winner === "draw" ? "A draw" : view.winner && `${sideName(view.winner, view)} wins`;
    state.textContent = winner ? ending(view, winner) : `${sideName(view.mover, view)} to move`;
    notation.textContent = view.text + (shown.others ? ` (the first of ${shown.others + 1} games)` : "");
    steps.replaceChildren(...stepButtons(shown, (wanted) => go({ plies: wanted })));
    opinions.replaceChildren();
    history.replaceChildren();
    await Promise.all([board.show(shown, true, signal), winner || think(view.history, signal)]);
  }

  /**
   * @param {string} position
   * @param {AbortSignal} signal
   */
  async function think(position, signal) {
    const analysis = await call("analyse", { game, position, model }, signal);
    /** @param {Exact[] | null} exact */
    const draw = (exact) => opinions.replaceChildren(...compare(analysis, exact, model !== "", (move) => go({ plies, move })));
    draw(null);
    const isRun = models.runs.some(({ name }) => name === model);
    const checkpoints = isRun ? await call("opinions", { game, position, model }, signal) : [];
    const slide = slider(history, checkpoints);
    const { moves } = await call("solve", { game, position }, signal);
    draw(moves);
    slide(moves);
  }
}

/**
 * @param {Shown} shown
 * @param {(plies: number) => unknown} goTo
 */
function stepButtons({ steps, view }, goTo) {
  return steps.map(({ number, mover, written }, index) => {
    const prefix = steps[index - 1]?.number === number ? "" : `${number}${mover === "first" ? "." : "..."} `;
    return Object.assign(button(prefix + written, () => goTo(index + 1)), { ariaCurrent: String(index + 1 === view.plies) });
  });
}

/**
 * What a move gives away: the result, stones or nothing. `null` if the solver has not told.
 * @param {Exact[] | null} exact
 * @param {number} index
 */
function fault(exact, index) {
  if (!exact || exact[index].result === "unknown") return null;
  const own = exact[index];
  const better = exact.filter(({ result }) => RANKS[result] > RANKS[own.result]);
  if (better.length) return `gives away a ${better.some(({ result }) => result === "win") ? "win" : "draw"}`;
  if (exact.some(({ result }) => result === "unknown")) return null;
  const stones = Math.max(...exact.map(({ margin }) => (margin ?? -Infinity) - (own.margin ?? Infinity)));
  return stones > 0 ? `keeps the result, but costs ${stones} stones` : "";
}

/**
 * A bar, marked if it is the choice, in a colour that says whether that is right.
 * @param {number} share
 * @param {boolean} isChosen
 * @param {string | null} flaw
 */
function bar(share, isChosen, flaw) {
  const [className, mark] = flaw === "" ? ["good", "✓"] : flaw?.startsWith("gives") ? ["bad", "✗"] : ["chosen", "◀"];
  const made = element("span", { className: `share ${isChosen ? className : ""}` }, percent(share), isChosen ? ` ${mark}` : "");
  made.style.setProperty("--share", `${100 * share}%`);
  return made;
}

/** @param {Analysis} analysis */
function favourite({ moves }) {
  return moves.reduce((best, { prior }, index) => (prior > moves[best].prior ? index : best), 0);
}

/**
 * @param {Analysis} analysis
 * @param {Exact[] | null} exact `null` while the solver is at work.
 * @param {boolean} hasNetwork
 * @param {(move: string) => unknown} play
 */
function compare(analysis, exact, hasNetwork, play) {
  const { moves, steps } = analysis;
  const searched = moves.findIndex(({ move }) => move === analysis.move);
  const liked = favourite(analysis);
  /** @type {(who: string, index: number) => HTMLElement} */
  const sentence = (who, index) => {
    const flaw = fault(exact, index);
    const comment = flaw === null ? "" : `, which ${flaw || "is best"}`;
    return element("span", { className: flaw?.startsWith("gives") ? "bad" : "" }, `${who} plays ${moves[index].move}${comment}. `);
  };
  const verdict = element("p", { className: "verdict" }, hasNetwork ? sentence("The network", liked) : "", sentence("Search", searched));
  if (!exact) verdict.append("Solving…");
  else if (exact.every(({ result }) => result === "unknown")) verdict.append("The solver cannot tell here.");
  const rows = moves.map(({ move, prior, visits, value, margin }, index) => {
    const known = exact?.[index].result === "unknown" ? null : exact?.[index];
    const truth = known ? known.result + (known.margin === null ? "" : ` ${signed(known.margin, 0)}`) : exact ? "?" : "…";
    return [
      button(move, () => play(move)),
      hasNetwork ? bar(prior, index === liked, fault(exact, index)) : "-",
      bar(visits / Math.max(1, steps), index === searched, fault(exact, index)),
      signed(value, 2),
      margin === null ? "-" : signed(margin, 1),
      element("span", { className: fault(exact, index) === "" ? "good" : "" }, truth),
    ];
  });
  const note = element("p", { className: "note" }, `For the mover, after ${steps.toLocaleString("en")} simulations. A value of 1 is a certain win.`);
  return [verdict, table(["Move", "Network", "Search", "Value", "Margin", "Exact"], rows), note];
}

/**
 * Shows what a run's checkpoints thought, one at a time. Returns a function that takes the truth.
 * @param {HTMLElement} root
 * @param {{iteration: number, analysis: Analysis}[]} checkpoints
 */
function slider(root, checkpoints) {
  /** @type {Exact[] | null} */
  let exact = null;
  const last = String(checkpoints.length - 1);
  const range = element("input", { type: "range", min: "0", max: last, value: last, ariaLabel: "Checkpoint" });
  const shown = element("div");
  const draw = () => {
    if (!checkpoints.length) return;
    const { iteration, analysis } = checkpoints[range.valueAsNumber];
    const liked = favourite(analysis);
    const rows = analysis.moves.map(({ move, prior }, index) => [move, bar(prior, index === liked, fault(exact, index))]);
    range.ariaValueText = `iteration ${iteration}`;
    shown.replaceChildren(element("p", {}, `After iteration ${iteration}, its value was ${signed(analysis.value, 2)}.`), table(["Move", "Network"], rows));
  };
  range.oninput = draw;
  draw();
  if (checkpoints.length) root.replaceChildren(element("h2", {}, "The network alone, over the run"), range, shown);
  return (/** @type {Exact[]} */ truth) => {
    exact = truth;
    draw();
  };
}
