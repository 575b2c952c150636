// Steps through each reviewed game.

for (const viewer of document.querySelectorAll(".viewer")) {
  const boards = viewer.querySelectorAll("template");
  const moves = [...viewer.querySelectorAll(".moves button")];
  let plies = 0;

  /** @param {number} wanted The moves that have been played. */
  const show = (wanted) => {
    plies = Math.max(0, Math.min(moves.length, wanted));
    const last = moves[plies - 1];
    const comment = last ? `${last.textContent} ${last.getAttribute("data-comment")}` : "";
    viewer.querySelector(".shown")?.replaceChildren(boards[plies].content.cloneNode(true));
    viewer.querySelector(".comment")?.replaceChildren(comment);
    moves.forEach((move) => move.setAttribute("aria-current", String(move === last)));
  };

  moves.forEach((move, index) => move.addEventListener("click", () => show(index + 1)));
  for (const button of viewer.querySelectorAll("[data-step]")) {
    button.addEventListener("click", () => show(plies + Number(button.getAttribute("data-step"))));
  }
  viewer.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[/** @type {KeyboardEvent} */ (event).key];
    if (step) show(plies + step);
  });
}
