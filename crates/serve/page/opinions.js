// What the network, the search and the solver make of each move of a position.

import { call, oneAtATime } from "./api.js";
import { Notice, Table, button, element, percent, say, signed } from "./dom.js";
import { judge, reservation } from "./judge.js";

/** @import { Analysis, Exact, View } from "./api.js" */
/** @typedef {{model: string, iteration?: number}} Network */

const MARKS = { good: "✓", bad: "✗", plain: "◀" };
const LEGEND =
  "Network is its first impression, and Search the share of the simulations. Value runs from -1, a certain loss " +
  "for the mover, to 1. Margin is the final lead in stones that the search expects. Exact is what the solver proves.";

export class Opinions {
  #verdict = element("p", { className: "verdict" });
  #table = new Table(["Move", "Network", "Search", "Value", "Margin", "Exact"]);
  #note = element("p", { className: "note" });
  #searchNotice = new Notice();
  #solverNotice = new Notice();
  /** @type {View | undefined} */
  #view;
  /**
   * This and the next are `undefined` while they are awaited, and `null` if their call failed.
   * @type {Analysis | null | undefined}
   */
  #analysis;
  /** @type {Exact[] | null | undefined} */
  #exact;
  #game;
  #network;
  #play;
  #nextSearch;
  #nextSolve;

  /**
   * @param {string} game
   * @param {Network} network
   * @param {(move: string) => unknown} play
   * @param {AbortSignal} page
   */
  constructor(game, network, play, page) {
    this.#game = game;
    this.#network = network;
    this.#play = play;
    this.#nextSearch = oneAtATime(page);
    this.#nextSolve = oneAtATime(page);
    const notices = [this.#searchNotice.root, this.#solverNotice.root];
    this.root = element("div", { id: "opinions" }, this.#verdict, ...notices, this.#table.root, this.#note);
  }

  /** @param {View} view */
  show(view) {
    this.#view = view;
    this.#solve(view);
    this.#search(view);
  }

  /** @param {Network} network */
  ask(network) {
    this.#network = network;
    if (this.#view) this.#search(this.#view);
  }

  /** @param {View} view */
  #search({ history, winner }) {
    const request = { game: this.#game, position: history, ...this.#network };
    /** @param {Analysis | null} [analysis] */
    const take = (analysis) => {
      this.#analysis = analysis;
      this.#draw();
    };
    const search = async () => {
      const signal = this.#nextSearch();
      take();
      if (!winner) take(await call("analyse", request, signal));
    };
    this.#searchNotice.attempt(search, () => take(null));
  }

  /** @param {View} view */
  #solve({ history, winner }) {
    /** @param {Exact[] | null} [exact] */
    const take = (exact) => {
      this.#exact = exact;
      this.#draw();
    };
    const solve = async () => {
      const signal = this.#nextSolve();
      take();
      if (!winner) take((await call("solve", { game: this.#game, position: history }, signal)).moves);
    };
    this.#solverNotice.attempt(solve, () => take(null));
  }

  #draw() {
    const [analysis, exact] = [this.#analysis, this.#exact];
    const moves = this.#view?.moves ?? [];
    const liked = this.#network.model ? analysis?.moves.reduce((a, b) => (b.prior > a.prior ? b : a)).move : undefined;
    const sentences = [];
    if (liked) sentences.push(this.#sentence("The network", liked));
    if (analysis) sentences.push(this.#sentence("Search", analysis.move));
    if (analysis === undefined) sentences.push("Searching… ");
    if (exact !== null) sentences.push(exact ? reservation(exact) : "Solving…");
    this.#verdict.replaceChildren(...(moves.length ? sentences : ["The game is over."]));
    this.#table.show(new Map(moves.map((move) => [move, this.#row(move, liked)])));
    const count = analysis ? ` There were ${analysis.steps.toLocaleString("en")} simulations.` : "";
    say(this.#note, moves.length ? LEGEND + count : "");
  }

  /**
   * @param {string} who
   * @param {string} move
   */
  #sentence(who, move) {
    const { words, tone } = judge(this.#exact ?? [], move);
    const text = `${who} plays ${move}${words && `, which ${words}`}. `;
    return element("span", { className: tone === "bad" ? "bad" : "" }, text);
  }

  /**
   * @param {string} move
   * @param {string | undefined} liked
   */
  #row(move, liked) {
    const analysis = this.#analysis;
    const { tone } = judge(this.#exact ?? [], move);
    const own = analysis?.moves.find((other) => other.move === move);
    const exact = this.#exact?.find((other) => other.move === move && other.result !== "unknown");
    let truth = this.#exact === undefined ? "…" : "?";
    if (exact) truth = exact.margin === null ? exact.result : `${exact.result} ${signed(exact.margin, 0)}`;
    const figures = !analysis || !own ? Array(4).fill(analysis === null ? "-" : "…") : [
      liked ? bar(own.prior, move === liked ? tone : null) : "-",
      bar(own.visits / Math.max(1, analysis.steps), move === analysis.move ? tone : null),
      signed(own.value, 2),
      own.margin === null ? "-" : signed(own.margin, 1),
    ];
    const proved = element("span", { className: tone === "good" ? "good" : "" }, truth);
    return [button(move, () => this.#play(move)), ...figures, proved];
  }
}

/**
 * @param {number} share
 * @param {keyof MARKS | null} tone Given if the move is the choice, and says whether that is right.
 */
function bar(share, tone) {
  const made = element("span", { className: `share ${tone ?? ""}` }, percent(share), tone ? ` ${MARKS[tone]}` : "");
  made.style.setProperty("--share", `${100 * share}%`);
  return made;
}
