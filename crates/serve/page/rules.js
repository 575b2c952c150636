// The games in a beginner's words: their rules, what to click, and what a move did.

import { element } from "./dom.js";

/** @import { Seat, View } from "./api.js" */

const SOW = "Click one of your pits to sow it: its stones drop one by one into the pits that follow, anticlockwise.";
const MOST = "Whoever has more stones in their store at the end wins.";
const TWO_OR_THREE =
  "If the last stone makes 2 or 3 in the opponent's row, you capture that pit and the run of 2s and 3s before it.";
const FEED = "If the opponent has no stones, you must sow some into their row if you can.";
const TOGYZKUMALAK = [
  `${SOW} One stone stays behind, unless it is the only one.`,
  "If the last stone makes a pit of the opponent's even, you capture that pit.",
  "If it makes exactly 3, you capture them and the pit becomes your tuzdyk, an X in your colour. " +
    "Every stone that falls there is yours.",
  "You can have one tuzdyk. It cannot be pit 9, or have the same number as the opponent's.",
  "82 stones win. If the player to move has no stones, the other player gathers their own row.",
];

/** @type {Record<string, string[]>} */
const RULES = {
  nim: ["In turn, each player takes stones from one heap."],
  kayles: ["In turn, each player takes one stone, or two neighbours, from anywhere in a heap."],
  dawson: [
    "In turn, each player takes a stone together with its neighbours.",
    "That is three stones from anywhere in a heap, two from one of its ends, or a stone that is alone.",
  ],
  octal: ["In turn, each player takes neighbouring stones from one heap, in one of these ways."],
  grundy: ["In turn, each player splits one heap into two heaps of different sizes."],
  kalah: [
    `${SOW} They drop into your own store too, but not into the opponent's.`,
    "If the last stone falls in your store, you move again.",
    "If it falls in an empty pit of yours and the facing pit has stones, both pits go to your store.",
    `The game ends when either row is empty, and each player gathers their own row. ${MOST}`,
  ],
  oware: [
    `${SOW} They pass over the stores, and over the pit that they came from.`,
    `${TWO_OR_THREE} A move that would capture all the opponent's stones captures none.`,
    FEED,
    "The game ends when a store has over half of the stones, a player cannot move or a position repeats. " +
      `Each player then gathers their own row. ${MOST}`,
  ],
  awari: [
    `${SOW} They pass over the stores, and over the pit that they came from.`,
    TWO_OR_THREE,
    "You may not leave the opponent without stones, unless every move does. That ends the game.",
    `If a position repeats, the stones that are left are split evenly. ${MOST}`,
  ],
  wari: [
    `${SOW} They pass over the stores, and over the pit that they came from.`,
    "If the last stone makes 2 or 3 in the opponent's row, you capture it and the runs of 2s and 3s on both sides.",
    "The game ends when a store has over half of the stones, the player to move has none or a position repeats. " +
      `Each player then gathers their own row. ${MOST}`,
  ],
  togyzkumalak: TOGYZKUMALAK,
  "toguz-ad": ["Each player's first move is from pit 1.", ...TOGYZKUMALAK],
  pallanguzhi: [
    `${SOW} If the last stone falls in a pit that has stones, that pit is sown in turn.`,
    "If it falls in an empty pit, you capture the next pit, and your turn ends.",
    "A pit that reaches 4 stones goes to the owner of its row. If your last stone made the 4, your turn ends.",
    `The game ends when either row is empty, and each player gathers their own row. ${MOST}`,
  ],
  congkak: [
    "Click one of your pits to sow it: its stones drop one by one into the pits that follow, clockwise, " +
      "and into your own store.",
    "If the last stone falls in your store, you move again. If it falls in a pit that has stones, that pit is sown.",
    "If it falls in an empty pit of yours and the facing pit has stones, both pits go to your store.",
    `When the player to move has no stones, the other player gathers their own row. ${MOST}`,
  ],
  halusa: [
    `${SOW} They pass over the stores.`,
    "If the last stone makes a pit of your own even, you capture it and the run of even pits before it in your row.",
    FEED,
    `The game ends when a player cannot move or a position repeats, and each gathers their own row. ${MOST}`,
  ],
  chisolo: [
    "Each player owns two rows. Click one of your pits to sow it: its stones drop one by one round your own rows.",
    "Your first move goes clockwise. Before your second, you choose a direction for the rest of the game.",
    "If the last stone falls in a pit that has stones, that pit is sown in turn.",
    "If it falls in an empty pit of your inner row and the facing pit has stones, both of the opponent's pits in " +
      "that column are emptied. You then empty one more of their pits, of your choice.",
    "A single stone moves only if you have no larger pit, and only into an empty one.",
    "Whoever has no stones or no move loses. If a position repeats, the game is a draw.",
  ],
};

/** @param {string} game */
function hasHeaps(game) {
  return /^(nim|kayles|dawson|octal|grundy):/.test(game);
}

/**
 * What an octal code allows, with a line for each number of stones.
 * @param {string} code
 */
function octalRules(code) {
  const places = ["if that is the whole heap", "from an end of a larger heap", "from the inside of a heap"];
  return [...code.slice(2)].flatMap((digit, index) => {
    const allowed = places.filter((_, bit) => Number(digit) & (1 << bit));
    return allowed.length ? [`Take ${index + 1} ${allowed.join(", or ")}.`] : [];
  });
}

/** @param {string} game */
export function rulesBox(game) {
  const [name, ...options] = game.split(":");
  const lines = [...(RULES[name] ?? ["This program adds the game. Its moves are the buttons below the board."])];
  const take = options.find((option) => option.startsWith("take="))?.slice("take=".length);
  if (name === "nim") lines.push(take ? `Only these numbers may be taken: ${take}.` : "Any number may be taken.");
  if (name === "octal") lines.push(...octalRules(options[0]));
  if (["kayles", "dawson", "octal"].includes(name)) lines.push("A gap splits its heap in two, the smaller part first.");
  if (hasHeaps(game)) lines.push(`Whoever makes the last move ${options.includes("misere") ? "loses" : "wins"}.`);
  if (options.includes("empty-capture")) lines[2] = lines[2].replace(" and the facing pit has stones, both pits", ", it and the facing pit");
  const list = element("ol", {}, ...lines.map((line) => element("li", {}, line)));
  return element("details", { className: "rules", open: true }, element("summary", {}, `The rules of ${game}`), list);
}

/**
 * Whether it is a game that a user's own program adds.
 * @param {string} game
 */
function isUsers(game) {
  return !Object.hasOwn(RULES, game.split(":")[0]);
}

/**
 * What the player to move is to click.
 * @param {string} game
 * @param {View} view
 * @param {HTMLElement | null} picked
 */
export function instruction(game, { moves }, picked) {
  if (isUsers(game)) return "Click a move.";
  if (picked?.classList.contains("end")) return "Click it again to take it alone, or another ringed stone to take both.";
  if (picked) return "Now click the last stone to take. It has a ring.";
  if (game.startsWith("nim")) return "Click a stone to take it and those after it.";
  if (game.startsWith("grundy")) return "Click a stone to split its heap just before it.";
  if (hasHeaps(game)) return "Click the first stone to take, and then the last.";
  if (moves.includes("cw")) return "Choose the direction of sowing for the rest of the game.";
  if (moves[0].startsWith("x")) return "A capture! Click one more of the opponent's pits to empty it.";
  return "Click a ringed pit to sow it.";
}

/**
 * A move as in “North sows pit 3”.
 * @param {string} game
 * @param {string} move
 */
export function phrase(game, move) {
  if (isUsers(game)) return `plays ${move}`;
  return move
    .replace(/^(\d+)$/, "sows pit $1")
    .replace(/^x(\d+)$/, "empties pit $1")
    .replace(/^cw$/, "chooses clockwise")
    .replace(/^ccw$/, "chooses anticlockwise")
    .replace(/^h(\d+)-(\d+)$/, "takes $2 from heap $1")
    .replace(/^h(\d+):0$/, "takes all of heap $1")
    .replace(/^h(\d+):(\d+)$/, "leaves $2 of heap $1")
    .replace(/^h(\d+):(\d+)\+(\d+)$/, "splits heap $1 into $2 and $3");
}

/**
 * @param {string} game
 * @param {Seat} seat
 */
export function sideName(game, seat) {
  if (hasHeaps(game) || isUsers(game)) return `The ${seat} player`;
  return seat === "first" ? "South" : "North";
}

/**
 * How a finished game ended.
 * @param {View} view
 * @param {string} verdict
 */
export function ending({ score, cause }, verdict) {
  return `${verdict}${score ? `, ${Math.max(...score)} to ${Math.min(...score)}` : ""}${cause ? `: ${cause}` : ""}.`;
}
