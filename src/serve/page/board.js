// The board, and the choice of a game and a model, which Explore and Play share.

import { address, attempt, element, labelled, pause, select } from "./dom.js";

/** @import { Catalogue, Models, Seat, Shown, View } from "./api.js" */

/** In milliseconds: the longest for one stone, and for a whole sowing. */
const STONE_TIME = 170;
const SOWING_TIME = 2200;

export class Board {
  root = element("div", { id: "board" });
  #hadFocus = false;

  /** @param {(move: string) => unknown} onMove */
  constructor(onMove) {
    this.root.onclick = ({ target }) => {
      const move = target instanceof Element && target.closest("[data-move]")?.getAttribute("data-move");
      if (move) attempt(() => onMove(move));
    };
  }

  /**
   * Shows the last move's sowing, and then the position.
   * @param {Shown} shown
   * @param {boolean} takesMoves
   * @param {AbortSignal} signal
   */
  async show({ board, frames }, takesMoves, signal) {
    if (!matchMedia("(prefers-reduced-motion: reduce)").matches) {
      for (const frame of frames) {
        this.#draw(frame, true);
        await pause(Math.min(STONE_TIME, SOWING_TIME / frames.length), signal);
      }
    }
    this.#draw(board, frames.length > 0);
    const buttons = [...this.root.querySelectorAll("button")];
    buttons.forEach((button) => (button.disabled = !takesMoves));
    if (takesMoves && this.#hadFocus && document.activeElement === document.body) buttons[0]?.focus();
  }

  /**
   * @param {string} html Made by Cairn, with nothing of a user's in it.
   * @param {boolean} marksChanges
   */
  #draw(html, marksChanges) {
    if (document.activeElement !== document.body) this.#hadFocus = this.root.contains(document.activeElement);
    const before = [...this.root.querySelectorAll(".pit")].map((pit) => pit.textContent);
    this.root.innerHTML = html;
    this.root.querySelectorAll(".pit").forEach((pit, index) => {
      pit.classList.toggle("changed", marksChanges && pit.textContent !== before[index]);
    });
  }

  /** @param {string} move */
  hint(move) {
    for (const button of this.root.querySelectorAll("[data-move]")) {
      button.classList.toggle("hint", button.getAttribute("data-move") === move);
    }
  }
}

/**
 * @param {Seat} seat
 * @param {View} view
 */
export function sideName(seat, view) {
  const hasSides = /[SN]/.test(view.text);
  return { first: hasSides ? "South" : "The first player", second: hasSides ? "North" : "The second player" }[seat];
}

/**
 * How a finished game ended.
 * @param {View} view
 * @param {string} verdict
 */
export function ending({ score, cause }, verdict) {
  return `${verdict}${score ? `, ${Math.max(...score)} to ${Math.min(...score)}` : ""}${cause ? `: ${cause}` : ""}.`;
}

/**
 * A list of the usual games, beside a field for any id.
 * @param {string} view
 * @param {Catalogue} catalogue
 * @param {string} game
 */
export function gameChoice(view, catalogue, game) {
  /** @param {string} id */
  const open = (id) => (location.hash = address(view, { game: id }));
  const ids = [...new Set([...catalogue.games.map((listed) => listed.example), game])];
  const field = element("input", { value: game, size: 16, onchange: () => open(field.value) });
  return [labelled("Game", select(ids.map((id) => [id, id]), game, open)), labelled("Or any id", field)];
}

/**
 * The models that there are for a game. With none, search goes by random games.
 * @param {Models} models
 * @returns {[string, string][]}
 */
export function modelOptions({ builtin, runs }) {
  /** @type {[string, string][]} */
  const options = runs.map(({ name }) => [name, name]);
  if (builtin) options.unshift(["builtin", "The shipped model"]);
  return [...options, ["", "No network"]];
}
