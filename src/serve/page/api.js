// The calls to Cairn, which alone knows the rules, and what they return.

/**
 * @typedef {"first" | "second"} Seat
 * @typedef {{text: string, history: string, plies: number, mover: Seat, moves: string[],
 *   winner: Seat | "draw" | null, cause: string | null, score: number[] | null}} View
 * @typedef {{number: number, mover: Seat, written: string}} Step
 * @typedef {{line: string, steps: Step[], view: View, board: string, frames: string[], others: number}} Shown
 * @typedef {{move: string, prior: number, visits: number, value: number, margin: number | null, line: string}} MoveAnalysis
 * @typedef {{move: string, value: number, margin: number | null, steps: number, moves: MoveAnalysis[]}} Analysis
 * @typedef {{move: string, result: "win" | "draw" | "loss" | "unknown", margin: number | null}} Exact
 * @typedef {{game: string, builtin: boolean, runs: {name: string, checkpoints: number[]}[]}} Models
 * @typedef {{games: {example: string, description: string}[], levels: number}} Catalogue
 * @typedef {{game: string, iteration: number, seconds: number, running: boolean, failure: string | null,
 *   accuracy: number | null, search_accuracy: number | null, chance: number | null}} Status
 * @typedef {{position: string, move: string, result: string, best_move: string, best_result: string}} Mistake
 * @typedef {{
 *   games: Catalogue, models: Models, position: Shown, analyse: Analysis, reply: Analysis,
 *   solve: {moves: Exact[]}, record: {text: string, extension: string},
 *   opinions: {iteration: number, analysis: Analysis}[], charts: [string, string][],
 *   runs: {name: string, status?: Status, error?: string}[],
 *   mistakes: {game: string, summary: {decisive: number, accuracy: number | null, chance: number | null}, mistakes: Mistake[]},
 * }} Answers
 */

/**
 * Aborting `signal` ends the work on the server too.
 * @template {keyof Answers} Name
 * @param {Name} name
 * @param {object} request
 * @param {AbortSignal} signal
 * @returns {Promise<Answers[Name]>}
 */
export async function call(name, request, signal) {
  const headers = { "content-type": "application/json" };
  const response = await fetch(`api/${name}`, { method: "POST", headers, body: JSON.stringify(request), signal });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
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
