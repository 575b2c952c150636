// Play: a game against a model, at a level.

import { call, oneAtATime } from "./api.js";
import { Board } from "./board.js";
import { USUAL_GAME, gameChoice, iterationsOf, modelChoice, usualModel } from "./choices.js";
import { Notice, address, button, element, enable, labelled, mount, pause, remember, say, select } from "./dom.js";
import { ending, instruction, phrase, rulesBox, sideName } from "./rules.js";

/** @import { Catalogue, Shown } from "./api.js" */

/** In milliseconds, for which the opponent's move is pointed out before it is played. */
const BEFORE_REPLY = 450;

/**
 * @param {URLSearchParams} parameters
 * @param {Catalogue} catalogue
 * @param {AbortSignal} page
 */
export async function play(parameters, catalogue, page) {
  const models = await call("models", { game: parameters.get("game") ?? USUAL_GAME }, page);
  const { game } = models;
  const usual = { model: usualModel(models), iteration: "", level: "3", seat: "first", position: "", resigned: "" };
  const terms = { ...usual, ...Object.fromEntries(parameters), game };
  const iterations = await iterationsOf(models, terms.model, terms.iteration, page);
  let shown = await call("position", { game, position: terms.position }, page);
  const you = terms.seat === "second" ? "second" : "first";
  const opponent = { game, model: terms.model, iteration: terms.iteration ? Number(terms.iteration) : null };
  /** What the game waits for, if that is not you. */
  let waiting = "";
  /** Whether a change of yours is on its way, so that `shown` is about to be replaced. */
  let isSending = false;
  const nextTurn = oneAtATime(page);
  const nextHint = oneAtATime(page);

  const board = new Board((move) => change({ move }), showState);
  board.root.dataset.you = you;
  const state = element("p", { className: "state", ariaLive: "polite" });
  const news = element("p", { id: "news", ariaLive: "polite" });
  const [turnNotice, actionNotice] = [new Notice(), new Notice()];
  const study = element("a", {}, "Explore this game");
  const hintButton = button("Hint", () => actionNotice.attempt(hint));
  const undoButton = button("Undo", undo);
  const resignButton = button("Resign", resign);
  const saveButton = button("Save the record", () => actionNotice.attempt(save));
  const newButton = button("New game", () => startAnew({}));
  const actions = element("div", { className: "actions" }, hintButton, undoButton, resignButton, newButton);
  const games = gameChoice(catalogue, game, startGame, page);
  await show(shown, nextTurn());
  mount(
    element("div", { className: "controls" }, ...games.controls, ...choices()),
    games.notice,
    element(
      "div",
      { className: "columns" },
      element(
        "div",
        {},
        element("div", { className: "table" }, state, board.root, actions, turnNotice.root, actionNotice.root, news),
        element("div", { className: "controls" }, saveButton, study),
      ),
      rulesBox(game),
    ),
  );
  answer();

  function choices() {
    /** @type {(values: number[]) => [string, string][]} */
    const numbered = (values) => values.map((value) => [String(value), String(value)]);
    const levels = numbered(Array.from({ length: catalogue.levels }, (_, index) => index + 1));
    levels[0][1] += ", easiest";
    levels[levels.length - 1][1] += ", hardest";
    /** @type {(changed: Partial<typeof terms>) => void} The game goes on against the new opponent. */
    const goOn = (changed) => location.replace(address("play", { ...terms, ...changed }));
    const stage = select([["", "newest"], ...numbered(iterations)], terms.iteration, (iteration) => goOn({ iteration }));
    return [
      labelled("Against", modelChoice(models, terms.model, (model) => goOn({ model, iteration: "" }))),
      iterations.length > 1 ? labelled("Iteration", stage) : "",
      labelled("Level", select(levels, terms.level, (level) => goOn({ level }))),
      labelled("You move", select([["first", "first"], ["second", "second"]], you, (seat) => startAnew({ seat }))),
    ];
  }

  function isOver() {
    return Boolean(shown.view.winner || terms.resigned);
  }

  /** The ply before your last move, or -1. */
  function lastOwnPly() {
    return shown.steps.findLastIndex(({ mover }) => mover === you);
  }

  function mayLeave() {
    return isOver() || lastOwnPly() < 0 || confirm("This game is not over. Leave it and start a new one?");
  }

  /** @param {Partial<typeof terms>} changed */
  function startAnew(changed) {
    if (!mayLeave()) return false;
    location.hash = address("play", { ...terms, position: "", resigned: "", ...changed });
  }

  /** @param {string} id */
  function startGame(id) {
    if (!mayLeave()) return false;
    location.hash = address("play", { game: id, level: terms.level, seat: you });
  }

  /** @param {string} text */
  function waitFor(text, sends = false) {
    waiting = text;
    isSending = sends;
    showState();
  }

  /**
   * Makes your move or takes it back, and then lets the opponent answer.
   * @param {{move?: string, plies?: number}} request
   */
  function change(request) {
    const send = async () => {
      const signal = nextTurn();
      nextHint();
      actionNotice.clear();
      say(news, "");
      waitFor("Moving…", true);
      await show(await call("position", { game, position: terms.position, ...request }, signal), signal);
      answer();
    };
    turnNotice.attempt(send, resume);
  }

  /** Lets the opponent move for as long as it is their turn. */
  function answer() {
    /** @type {string[]} */
    const replies = [];
    const reply = async () => {
      const signal = nextTurn();
      while (!isOver() && shown.view.mover !== you) {
        waitFor("Thinking…");
        const request = { ...opponent, position: terms.position, level: Number(terms.level) };
        const { move } = await call("reply", { ...request, seed: Math.floor(Math.random() * 2 ** 32) }, signal);
        board.mark(move);
        const played = call("position", { game, position: terms.position, move }, signal);
        const [next] = await Promise.all([played, pause(BEFORE_REPLY, signal)]);
        replies.push(phrase(game, move));
        say(news, `${sideName(game, shown.view.mover)} ${replies.join(", then ")}.`);
        await show(next, signal);
      }
      waitFor("");
    };
    turnNotice.attempt(reply, resume);
  }

  /** Shows the position as it stands, after a turn that failed or was cut short. */
  function resume() {
    board.show({ ...shown, frames: [] }, nextTurn());
    waitFor("");
  }

  /**
   * @param {Shown} next
   * @param {AbortSignal} signal
   */
  async function show(next, signal) {
    shown = next;
    terms.position = shown.view.history;
    remember("play", terms);
    waitFor("Moving…");
    await board.show(shown, signal);
  }

  function showState() {
    const { view } = shown;
    const isYours = !waiting && !isOver() && view.mover === you;
    board.open(isYours);
    enable(hintButton, isYours);
    enable(undoButton, Boolean(terms.resigned) || (lastOwnPly() >= 0 && !isSending));
    enable(resignButton, !isOver());
    const result = terms.resigned ? { result: you === "first" ? "0-1" : "1-0" } : null;
    const { model, iteration, position } = terms;
    study.href = address("explore", { game, model, iteration, position, ...result });
    if (waiting) say(state, waiting);
    else if (view.winner === "draw") say(state, ending(view, "A draw"));
    else if (view.winner) say(state, ending(view, view.winner === you ? "You win" : "You lose"));
    else if (terms.resigned) say(state, "You resigned.");
    else if (isYours) say(state, `Your move. ${instruction(game, view, board.picked)}`);
    else say(state, "The opponent has not moved.");
  }

  async function hint() {
    const { move } = await call("analyse", { ...opponent, position: terms.position }, nextHint());
    board.mark(move);
    say(news, `Hint: the search ${phrase(game, move)}.`);
  }

  function undo() {
    if (!terms.resigned) return change({ plies: lastOwnPly() });
    terms.resigned = "";
    remember("play", terms);
    answer();
  }

  function resign() {
    terms.resigned = "yes";
    remember("play", terms);
    nextHint();
    turnNotice.clear();
    resume();
  }

  async function save() {
    const name = `${terms.model || "no network"}, level ${terms.level}`;
    const players = you === "first" ? ["you", name] : [name, "you"];
    const request = { game, position: terms.position, players, resigned: terms.resigned ? you : null };
    const { text, extension } = await call("record", request, page);
    const href = URL.createObjectURL(new Blob([text], { type: "text/plain" }));
    element("a", { href, download: `${game.replace(/\W+/g, "-")}.${extension}` }).click();
    URL.revokeObjectURL(href);
  }
}
