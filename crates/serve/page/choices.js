// The choice of a game and of a model, which Explore and Play share.

import { call } from "./api.js";
import { Notice, element, labelled, select } from "./dom.js";

/** @import { Catalogue, Models } from "./api.js" */

export const USUAL_GAME = "kalah:6x4";

/**
 * A list of the usual games, beside a field for any id. A mistyped id leaves the page as it is.
 * @param {Catalogue} catalogue
 * @param {string} game
 * @param {(game: string) => unknown} open Returns `false` to refuse the change.
 * @param {AbortSignal} page
 */
export function gameChoice(catalogue, game, open, page) {
  const ids = [...new Set([...catalogue.games.map((listed) => listed.example), game])];
  const list = select(ids.map((id) => [id, id]), game, open);
  const field = element("input", { value: game, size: 12, autocapitalize: "off", spellcheck: false });
  const notice = new Notice();
  const openTyped = async () => {
    const typed = await call("models", { game: field.value }, page);
    if (typed.game === game || open(typed.game) === false) field.value = game;
  };
  field.onchange = () => notice.attempt(openTyped);
  return { controls: [labelled("Game", list), labelled("Or type one", field)], notice: notice.root };
}

/** @param {Models} models */
export function usualModel({ builtin, runs }) {
  return builtin ? "builtin" : (runs[0] ?? "");
}

/** @param {string} model */
export function isRun(model) {
  return model !== "" && model !== "builtin";
}

/** @param {string} model */
export function modelName(model) {
  return isRun(model) ? model : model ? "The shipped model" : "No network";
}

/**
 * The chosen model is listed even if the server lacks it, so that no other's name stands in for it.
 * @param {Models} models
 * @param {string} chosen
 * @param {(model: string) => unknown} onChange
 */
export function modelChoice({ builtin, runs }, chosen, onChange) {
  const names = [...new Set([...(builtin ? ["builtin"] : []), ...runs, "", chosen])];
  return select(names.map((name) => [name, modelName(name)]), chosen, onChange);
}

/**
 * The iterations whose networks a run has, in order, with the one that the address names.
 * @param {Models} models
 * @param {string} model
 * @param {string | null} named
 * @param {AbortSignal} page
 */
export async function iterationsOf({ runs }, model, named, page) {
  if (!runs.includes(model)) return [];
  const iterations = new Set(await call("iterations", { run: model }, page));
  if (named) iterations.add(Number(named));
  return [...iterations].sort((a, b) => a - b);
}
