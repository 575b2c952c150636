// Play: a game against a model, at a level.

import { call, oneAtATime } from "./api.js";
import { Board, ending, gameChoice, modelOptions, sideName } from "./board.js";
import { address, button, element, labelled, pause, select } from "./dom.js";

/** @import { Catalogue, Shown } from "./api.js" */

/** In milliseconds, so that a reply does not run into the move before it. */
const BEFORE_REPLY = 450;

/**
 * @param {HTMLElement} main
 * @param {URLSearchParams} parameters
 * @param {Catalogue} catalogue
 * @param {AbortSignal} page
 */
export async function play(main, parameters, catalogue, page) {
  const models = await call("models", { game: parameters.get("game") ?? "kalah:6x4" }, page);
  const { game } = models;
  const terms = { game, model: modelOptions(models)[0][0], iteration: "", level: "3", seat: "first", position: "", resigned: "" };
  Object.assign(terms, Object.fromEntries(parameters), { game });
  const you = terms.seat === "second" ? "second" : "first";
  const opponent = { game, model: terms.model, iteration: terms.iteration ? Number(terms.iteration) : null };
  const name = `${terms.model || "no network"}, level ${terms.level}`;
  const next = oneAtATime(page);
  /** @type {Shown} */
  let shown;

  /** @param {Partial<typeof terms>} change */
  const restart = (change) => (location.hash = address("play", { ...terms, position: "", resigned: "", ...change }));
  const checkpoints = models.runs.find((run) => run.name === terms.model)?.checkpoints ?? [];
  /** @type {(values: number[]) => [string, string][]} */
  const numbered = (values) => values.map((value) => [String(value), String(value)]);
  const levels = numbered(Array.from({ length: catalogue.levels }, (_, index) => index + 1));
  const choices = [
    labelled("Against", select(modelOptions(models), terms.model, (model) => restart({ model, iteration: "" }))),
    checkpoints.length ? labelled("Iteration", select([["", "newest"], ...numbered(checkpoints)], terms.iteration, (iteration) => restart({ iteration }))) : "",
    labelled("Level", select(levels, terms.level, (level) => restart({ level }))),
    labelled("You move", select([["first", "first"], ["second", "second"]], you, (seat) => restart({ seat }))),
  ];
  const board = new Board((move) => go({ move }));
  const state = element("p", { className: "state", ariaLive: "polite" });
  const news = element("p", { id: "news", ariaLive: "polite" });
  const study = element("a", {}, "Explore this game");
  const [hintButton, resignButton] = [button("Hint", hint), button("Resign", () => go({}, true))];
  const actions = [hintButton, button("Undo", undo), resignButton, button("New game", () => go({ plies: 0 })), button("Save the record", save), study];
  main.replaceChildren(
    element("div", { className: "controls" }, ...gameChoice("play", catalogue, game), ...choices),
    board.root,
    state,
    news,
    element("div", { className: "controls" }, ...actions),
  );
  await go({}, terms.resigned !== "");

  /**
   * Changes the position, and lets the opponent move for as long as it is their turn.
   * @param {{move?: string, plies?: number}} change
   * @param {boolean} resigns
   */
  async function go(change, resigns = false) {
    const signal = next();
    news.textContent = "";
    terms.resigned = resigns ? "yes" : "";
    await show(change, signal);
    /** @type {string[]} */
    const replies = [];
    while (!resigns && !shown.view.winner && shown.view.mover !== you) {
      const request = { ...opponent, position: terms.position, level: Number(terms.level), seed: Math.floor(Math.random() * 2 ** 32) };
      const [{ move }] = await Promise.all([call("reply", request, signal), pause(BEFORE_REPLY, signal)]);
      replies.push(move);
      news.textContent = `${sideName(shown.view.mover, shown.view)} plays ${replies.join(", then ")}.`;
      await show({ move }, signal);
    }
  }

  /**
   * @param {{move?: string, plies?: number}} change
   * @param {AbortSignal} signal
   */
  async function show(change, signal) {
    shown = await call("position", { game, position: terms.position, ...change }, signal);
    const { view } = shown;
    terms.position = view.history;
    history.replaceState(null, "", address("play", terms));
    study.href = address("explore", { game, model: terms.model, position: view.history });
    const isOver = Boolean(view.winner || terms.resigned);
    const isYours = !isOver && view.mover === you;
    hintButton.disabled = !isYours;
    resignButton.disabled = isOver;
    await board.show(shown, isYours, signal);
    const verdict = view.winner === "draw" ? "A draw" : view.winner === you ? "You win" : "You lose";
    const turn = isYours ? `Your move. You are ${sideName(you, view).replace("The", "the")}.` : "Thinking…";
    state.textContent = view.winner ? ending(view, verdict) : terms.resigned ? "You resigned." : turn;
  }

  async function hint() {
    const { move } = await call("analyse", { ...opponent, position: terms.position }, next());
    board.hint(move);
    news.textContent = `Search would play ${move}.`;
  }

  async function undo() {
    const plies = shown.steps.slice(0, shown.view.plies).findLastIndex(({ mover }) => mover === you);
    await go(terms.resigned || plies < 0 ? {} : { plies });
  }

  async function save() {
    const players = you === "first" ? ["you", name] : [name, "you"];
    const { text, extension } = await call("record", { game, position: terms.position, players, resigned: terms.resigned ? you : null }, page);
    const href = URL.createObjectURL(new Blob([text], { type: "text/plain" }));
    element("a", { href, download: `${game.replace(/\W+/g, "-")}.${extension}` }).click();
    URL.revokeObjectURL(href);
  }
}
