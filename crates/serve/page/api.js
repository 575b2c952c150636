// The calls to Cairn, which alone knows the rules, and what they return.

/**
 * @typedef {"first" | "second"} Seat
 * @typedef {{text: string, history: string, plies: number, mover: Seat, moves: string[],
 *   winner: Seat | "draw" | null, cause: string | null, score: number[] | null}} View
 * @typedef {{number: number, mover: Seat, written: string}} Step
 * @typedef {{line: string, steps: Step[], result: string | null, others: number}} Line
 * @typedef {Line & {view: View, board: string, frames: string[]}} Shown
 * @typedef {{move: string, prior: number, visits: number, value: number, margin: number | null}} MoveAnalysis
 * @typedef {{move: string, value: number, steps: number, moves: MoveAnalysis[]}} Analysis
 * @typedef {{move: string, result: "win" | "draw" | "loss" | "unknown", margin: number | null,
 *   margin_low: number | null, margin_high: number | null}} Exact
 * @typedef {{game: string, builtin: boolean, runs: string[]}} Models
 * @typedef {{games: {example: string}[], levels: number}} Catalogue
 * @typedef {{game: string, iteration: number, seconds: number, running: boolean, failure: string | null,
 *   accuracy: number | null, search_accuracy: number | null, chance: number | null}} Status
 * @typedef {{name: string, status?: Status, has_model?: boolean, error?: string}} Run
 * @typedef {{title: string, remarks: string[], charts: [string, string][]}} Panel
 * @typedef {{position: string, move: string, result: string, best_move: string, best_result: string,
 *   stones_lost: number | null}} Mistake
 * @typedef {{run: string, iteration: number, game: string, mistakes: Mistake[], max_stones: number | null,
 *   move_share: number | null, summary: {decisive: number, accuracy: number | null, chance: number | null}}} Mistakes
 * @typedef {{
 *   games: Catalogue, models: Models, iterations: number[], position: Shown, analyse: Analysis, reply: Analysis,
 *   solve: {moves: Exact[]}, record: {text: string, extension: string}, runs: Run[], charts: Panel, mistakes: Mistakes,
 * }} Answers
 */

/** In milliseconds. The server ends a call sooner, so only a dead connection takes this long. */
const PATIENCE = 45_000;

/** The request itself is at fault, so it is no use to send it again. */
export class Refusal extends Error {}

/**
 * Aborting `signal` ends the work on the server too.
 * @template {keyof Answers} Name
 * @param {Name} name
 * @param {object} request
 * @param {AbortSignal} signal
 * @returns {Promise<Answers[Name]>}
 */
export async function call(name, request, signal) {
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), PATIENCE);
  let response, answer;
  try {
    response = await fetch(`api/${name}`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(request),
      signal: AbortSignal.any([signal, deadline.signal]),
    });
    answer = await response.json();
  } catch {
    signal.throwIfAborted();
    const status = response ? ` (HTTP ${response.status})` : "";
    throw new Error(`Cairn does not answer${status}. Is “cairn serve” still running?`);
  } finally {
    clearTimeout(timer);
  }
  signal.throwIfAborted();
  if (response.ok) return answer;
  throw response.status === 400 ? new Refusal(answer.error) : new Error(answer.error);
}

/**
 * Gives a function that abandons the work of its last call, and returns a signal for the next.
 * @param {AbortSignal} page Abandons all of it.
 */
export function oneAtATime(page) {
  let current = new AbortController();
  return () => {
    current.abort();
    current = new AbortController();
    return AbortSignal.any([page, current.signal]);
  };
}
