// The worst mistakes of a run's network. The list is kept until another is asked for.

import { call, oneAtATime } from "./api.js";
import { Notice, Table, address, button, element, percent, say, stones } from "./dom.js";

/** @import { Mistake, Mistakes, Run } from "./api.js" */

export class MistakeList {
  #progress = element("p", { ariaLive: "polite" });
  #notice = new Notice();
  #age = element("span");
  #stale = element("p", { hidden: true }, this.#age, button("Look again", () => this.#found && this.find(this.#found.run)));
  #list = element("div");
  root = element("div", { id: "mistakes" }, this.#progress, this.#notice.root, this.#list);
  /** @type {Mistakes | null} */
  #found = JSON.parse(sessionStorage.getItem("mistakes") ?? "null");
  #next;

  /** @param {AbortSignal} page */
  constructor(page) {
    this.#next = oneAtATime(page);
    this.#draw();
  }

  /** @param {string} run */
  find(run) {
    const search = async () => {
      say(this.#progress, `Solving positions to test ${run}…`);
      this.#progress.scrollIntoView({ block: "nearest" });
      this.#keep(await call("mistakes", { run }, this.#next()));
      say(this.#progress, "");
    };
    this.#notice.attempt(search, () => say(this.#progress, ""));
  }

  /**
   * Says so once the run has trained beyond the network that was tested.
   * @param {Run[]} runs
   */
  compare(runs) {
    const now = runs.find(({ name }) => name === this.#found?.run)?.status?.iteration ?? 0;
    this.#stale.hidden = !this.#found || now <= this.#found.iteration;
    say(this.#age, `The run has since reached iteration ${now}. `);
  }

  /** @param {Mistakes | null} found */
  #keep(found) {
    this.#found = found;
    this.#stale.hidden = true;
    sessionStorage.setItem("mistakes", JSON.stringify(found));
    this.#draw();
  }

  #draw() {
    if (!this.#found) return this.#list.replaceChildren();
    const { run, iteration, game, summary, max_stones, move_share, mistakes } = this.#found;
    /** @type {(mistake: Mistake) => [string, (string | Node)[]]} */
    const row = (mistake) => {
      const { position, move, best_move } = mistake;
      const href = address("explore", { game, model: run, iteration: String(iteration), position });
      return [position, [element("a", { href }, position), move, best_move, loss(mistake)]];
    };
    const table = new Table(["Position", "It plays", "Best", "What it loses"]);
    table.show(new Map(mistakes.map(row)));
    const figures =
      `The network alone keeps the best result in ${percent(summary.accuracy)} of ` +
      `${summary.decisive.toLocaleString("en")} positions in which the move matters, ` +
      `and a random move in ${percent(summary.chance)}.` +
      (max_stones
        ? ` The positions have up to ${stones(max_stones)} in play, as ${percent(move_share)} of a game's moves do.`
        : "");
    this.#list.replaceChildren(
      element("h2", {}, `The worst mistakes of ${run} after iteration ${iteration} `, button("Close", () => this.#keep(null))),
      element("p", {}, figures, mistakes.length ? " Click a position to explore it." : " It made no mistake."),
      this.#stale,
      table.root,
    );
  }
}

/** @param {Mistake} mistake */
function loss({ result, best_result, stones_lost }) {
  const parts = [];
  if (result !== best_result) parts.push(`a ${best_result} becomes a ${result}`);
  if (stones_lost) parts.push(stones(stones_lost));
  if (result === best_result) parts.push(`still a ${result}`);
  return parts.join(", ");
}
