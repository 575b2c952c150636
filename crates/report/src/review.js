// Steps through each reviewed game. A marked move is shown from the position before it.

/** The depth that stands for the position after the move that was played. */
const PLAYED = -1;

for (const viewer of document.querySelectorAll(".viewer")) {
  const boards = /** @type {NodeListOf<HTMLTemplateElement>} */ (viewer.querySelectorAll(":scope > template"));
  const list = /** @type {HTMLElement} */ (viewer.querySelector(".moves"));
  const better = /** @type {HTMLElement} */ (viewer.querySelector(".better"));
  const moves = [...list.querySelectorAll("button")];
  /** The move that is looked at, from 1, and how many moves of its better line are on the board. */
  let ply = 0;
  let depth = PLAYED;

  /** @param {number} at */
  const isMarked = (at) => Boolean(moves[at - 1]?.classList.contains("marked"));
  const betterLine = () => [...(moves[ply - 1]?.querySelectorAll("template") ?? [])];

  /** @param {number} wanted */
  const showDepth = (wanted) => {
    depth = wanted;
    const move = moves[ply - 1];
    const board = depth === PLAYED ? boards[ply] : [boards[ply - 1], ...betterLine()][depth];
    viewer.querySelector(".shown")?.replaceChildren(board.content.cloneNode(true));
    const when = depth === PLAYED ? "After" : depth === 0 ? "Before" : "Instead of";
    const comment = move ? `${when} ${move.textContent} ${move.dataset.comment?.split(" Better:")[0]}` : "";
    viewer.querySelector(".comment")?.replaceChildren(comment);
    better.querySelectorAll("button").forEach((step, index) => (step.ariaCurrent = String(index + 1 === depth)));
  };

  /**
   * @param {number} wanted
   * @param {boolean} isBefore
   */
  const showMove = (wanted, isBefore) => {
    if (wanted < 0 || wanted > moves.length) return;
    ply = wanted;
    const steps = betterLine().map((board, index) => {
      const step = document.createElement("button");
      return Object.assign(step, { textContent: board.dataset.move, onclick: () => showDepth(index + 1) });
    });
    if (better.contains(document.activeElement)) /** @type {HTMLElement} */ (viewer).focus({ preventScroll: true });
    better.replaceChildren(steps.length ? "Better: " : "", ...steps);
    moves.forEach((move, index) => (move.ariaCurrent = String(index + 1 === ply)));
    const { offsetTop, offsetHeight } = moves[Math.max(0, ply - 1)];
    list.scrollTop = Math.min(offsetTop, Math.max(offsetTop + offsetHeight - list.clientHeight, list.scrollTop));
    showDepth(isBefore ? 0 : PLAYED);
  };

  const forward = () => {
    if (depth > 0) showDepth(Math.min(depth + 1, betterLine().length));
    else if (depth === 0) showDepth(PLAYED);
    else showMove(ply + 1, isMarked(ply + 1));
  };
  const back = () => {
    if (depth > 0) showDepth(depth - 1);
    else if (depth === PLAYED && isMarked(ply)) showDepth(0);
    else showMove(ply - 1, false);
  };

  moves.forEach((move, index) => move.addEventListener("click", () => showMove(index + 1, isMarked(index + 1))));
  viewer.querySelector("[data-step='-1']")?.addEventListener("click", back);
  viewer.querySelector("[data-step='1']")?.addEventListener("click", forward);
  viewer.addEventListener("keydown", (event) => {
    const { key } = /** @type {KeyboardEvent} */ (event);
    if (key === "ArrowLeft") back();
    if (key === "ArrowRight") forward();
  });
}
