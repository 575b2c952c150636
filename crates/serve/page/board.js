// The board, which Explore and Play share.

import { element, pause } from "./dom.js";

/** @import { Shown } from "./api.js" */

/** In milliseconds: the longest for one stone, and for a whole sowing. */
const STONE_TIME = 170;
const SOWING_TIME = 2200;

export class Board {
  root = element("div", { id: "board" });
  /**
   * The stone that was clicked first, of a move that is named by its two ends.
   * @type {HTMLElement | null}
   */
  picked = null;
  #isOpen = false;
  /** Which of the buttons had the focus when the board was last redrawn, or -1. */
  #focus = -1;
  #onPick;

  /**
   * @param {(move: string) => unknown} onMove
   * @param {() => unknown} onPick Hears that `picked` has changed.
   */
  constructor(onMove, onPick) {
    this.#onPick = onPick;
    this.root.onclick = ({ target }) => {
      if (!this.#isOpen) return;
      const clicked = /** @type {Element} */ (target).closest("button");
      const move = clicked && (clicked.dataset.move ?? this.#moveEndingAt(clicked));
      if (move) onMove(move);
      else this.#pick(clicked === this.picked ? null : clicked);
    };
    this.root.onkeydown = ({ key }) => {
      if (key === "Escape") this.#pick(null);
    };
  }

  /**
   * Shows the last move's sowing, and then the position, which takes no move until it is opened.
   * @param {Shown} shown
   * @param {AbortSignal} signal
   */
  async show({ board, frames }, signal) {
    if (!matchMedia("(prefers-reduced-motion: reduce)").matches) {
      for (const frame of frames) {
        this.#draw(frame, true);
        await pause(Math.min(STONE_TIME, SOWING_TIME / frames.length), signal);
      }
    }
    this.#draw(board, frames.length > 0);
  }

  /** @param {boolean} isOpen Whether the board takes a move. */
  open(isOpen) {
    this.#noteFocus();
    this.#isOpen = isOpen;
    const buttons = [...this.root.querySelectorAll("button")];
    for (const button of buttons) button.disabled = !isOpen;
    if (isOpen && this.#focus >= 0 && document.activeElement === document.body) {
      (buttons[this.#focus] ?? buttons.at(-1))?.focus({ preventScroll: true });
    }
  }

  /**
   * Points out the pit or the stones of a move.
   * @param {string} move
   */
  mark(move) {
    for (const button of this.root.querySelectorAll("button")) {
      if (button.dataset.move === move) return button.classList.add("marked");
      for (const [last, name] of ends(button)) {
        if (name !== move) continue;
        const heap = heapOf(button);
        for (const stone of heap.slice(heap.indexOf(button), last + 1)) stone.classList.add("marked");
        return;
      }
    }
  }

  /**
   * @param {string} html Made by Cairn, with nothing of a user's in it.
   * @param {boolean} marksChanges
   */
  #draw(html, marksChanges) {
    this.#noteFocus();
    const before = [...this.root.querySelectorAll(".pit")].map((pit) => pit.textContent);
    this.root.innerHTML = html;
    this.picked = null;
    this.root.querySelectorAll(".pit").forEach((pit, index) => {
      pit.classList.toggle("changed", marksChanges && pit.textContent !== before[index]);
    });
    this.open(false);
  }

  #noteFocus() {
    const focused = document.activeElement;
    if (focused === document.body) return;
    this.#focus = [...this.root.querySelectorAll("button")].findIndex((button) => button === focused);
  }

  /** @param {HTMLElement} stone */
  #moveEndingAt(stone) {
    const heap = heapOf(stone);
    if (this.picked && heap.includes(this.picked)) return ends(this.picked).get(heap.indexOf(stone));
  }

  /** @param {HTMLElement | null} stone */
  #pick(stone) {
    for (const old of this.root.querySelectorAll(".picked, .end")) old.classList.remove("picked", "end");
    this.picked = stone;
    if (stone) {
      stone.classList.add("picked");
      for (const place of ends(stone).keys()) heapOf(stone)[place].classList.add("end");
    }
    this.#onPick();
  }
}

/** @param {HTMLElement} stone */
function heapOf(stone) {
  return [...(stone.parentElement?.children ?? [])];
}

/**
 * The moves that have this stone at one end, by the place of their other end.
 * @param {HTMLElement} stone
 */
function ends(stone) {
  const pairs = stone.dataset.ends?.split(" ").map((pair) => pair.split("=")) ?? [];
  return new Map(pairs.map(([place, move]) => [Number(place), move]));
}
