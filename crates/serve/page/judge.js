// What may be said of a move, given what the solver has proved and no more.

import { stones } from "./dom.js";

/** @import { Exact } from "./api.js" */
/** @typedef {{words: string, tone: "good" | "bad" | "plain"}} Judgement */

const RANKS = { loss: 0, draw: 1, win: 2, unknown: NaN };
const VERBS = { loss: "loses", draw: "draws", win: "wins" };

/**
 * @param {Exact[]} moves
 * @param {string} move
 * @returns {Judgement} Its words follow “which”, and are empty if nothing is known.
 */
export function judge(moves, move) {
  const own = moves.find((exact) => exact.move === move);
  if (!own || own.result === "unknown") return { words: "", tone: "plain" };
  const others = moves.filter((exact) => exact !== own);
  const better = others.filter(({ result }) => RANKS[result] > RANKS[own.result]);
  if (better.length) {
    return { words: `gives away a ${better.some(({ result }) => result === "win") ? "win" : "draw"}`, tone: "bad" };
  }
  const verb = VERBS[own.result];
  const isOpen = others.some(({ result }) => result === "unknown");
  if (own.result !== "win" && isOpen) return { words: verb, tone: "plain" };

  const tone = own.result === "loss" ? "plain" : "good";
  const words = own.result === "loss" ? "loses, as every move does" : verb;
  const { margin_low: low, margin_high: high } = own;
  if (low === null || high === null) return { words, tone };
  const cost = Math.max(...others.map(({ margin_low }) => Number(margin_low) - high));
  if (cost > 0) {
    const amount = moves.every(({ margin }) => margin !== null) ? stones(cost) : `at least ${stones(cost)}`;
    return { words: `${verb}, but costs ${amount}`, tone: "plain" };
  }
  const isBest = others.every(({ margin_high }) => Number(margin_high) <= low);
  if (!isBest) return { words, tone };
  return { words: own.result === "loss" ? "loses by the least" : `${verb} and is best`, tone };
}

/**
 * What the solver left open.
 * @param {Exact[]} moves
 */
export function reservation(moves) {
  if (moves.every(({ result }) => result === "unknown")) return "The solver cannot tell here.";
  if (moves.some(({ result }) => result === "unknown")) return "The solver did not settle every move.";
  const lacksMargin = moves.some(({ margin_low, margin_high }) => margin_low !== margin_high);
  return lacksMargin ? "The solver found every result, but not every margin." : "";
}
