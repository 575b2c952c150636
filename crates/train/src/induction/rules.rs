//! A game of heaps as induction sees it: what a move can make of one heap, and who wins at the end.

use cairn_core::{
    Game, GameExt, HeapMove, HeapMoves, Move, Outcome, Purpose, Result, Stream, require,
};

/// The varied starts that are drawn for each size, to meet those that play from the start does not.
const STARTS_PER_SIZE: usize = 20;
/// The random games on which the heaps are checked to be independent.
const CHECKED_GAMES: usize = 20;

/// The sizes of the heaps that are not empty, in rising order.
pub type Heaps = Vec<u16>;
/// What a move leaves of a heap. Either part may be empty.
pub type Parts = [u16; 2];

pub struct HeapRules<G: Game> {
    game: G,
    numbering: HeapMoves,
    cells: usize,
    /// For each size from 0, an unfinished position with such a heap, if one was met.
    examples: Vec<Option<G::State>>,
    /// For each size from 0, as far as they have been asked for.
    options: Vec<Vec<Parts>>,
    /// Whether the player who has no move wins.
    pub is_misere: bool,
    pub start: Heaps,
}

impl<G: Game> HeapRules<G> {
    /// `game` must have a layout of heaps.
    pub fn read(game: &G) -> Result<Self> {
        let layout = game.layout();
        let mut rules = Self {
            game: game.clone(),
            cells: layout.cells.len(),
            examples: vec![None; layout.largest() + 1],
            numbering: layout.heap_moves.expect("a heaps net has accepted the game"),
            options: Vec::new(),
            is_misere: false,
            start: Vec::new(),
        };
        rules.start = sorted(rules.sizes(&game.start()).iter().map(|&size| size as u16));

        let mut random = Stream::new(0, Purpose::Conformance, &[]);
        rules.meet(game.start());
        for _ in 0..STARTS_PER_SIZE * rules.largest() {
            rules.meet(game.varied_start(&mut random));
        }
        let mut move_counts = vec![0; rules.examples.len()];
        for size in (1..=rules.largest()).rev() {
            let Some(state) = rules.examples[size] else { continue };
            for (mv, parts) in rules.moves_in(size) {
                move_counts[size] += 1;
                let is_new = |&part: &u16| part > 0 && rules.examples[usize::from(part)].is_none();
                if parts.iter().any(is_new) {
                    rules.meet(game.play(&state, mv));
                }
            }
        }
        rules.is_misere = rules.last_movers_result(&move_counts, &mut random)? == Outcome::Loss;
        Ok(rules)
    }

    pub fn game(&self) -> &G {
        &self.game
    }

    pub fn largest(&self) -> usize {
        self.examples.len() - 1
    }

    /// Makes [`options`](Self::options) ready for heaps of up to `size`. Those of a very large game
    /// would not all fit in memory.
    pub fn admit(&mut self, size: usize) {
        for size in self.options.len()..=size {
            self.options.push(self.moves_in(size).into_iter().map(|(_, parts)| parts).collect());
        }
    }

    pub fn options(&self, size: u16) -> &[Parts] {
        &self.options[usize::from(size)]
    }

    pub fn has_move(&self, size: u16) -> bool {
        !self.options(size).is_empty()
    }

    fn sizes(&self, state: &G::State) -> Vec<i16> {
        let mut cells = vec![0; self.cells];
        self.game.encode(state, &mut cells);
        self.numbering.heaps(&cells).to_vec()
    }

    fn meet(&mut self, state: G::State) {
        if self.game.ending(&state).is_none() {
            for size in self.sizes(&state) {
                self.examples[size as usize].get_or_insert(state);
            }
        }
    }

    /// The moves in a heap of `size`, as they are numbered in that size's example.
    fn moves_in(&self, size: usize) -> Vec<(Move, Parts)> {
        let Some(state) = &self.examples[size] else { return Vec::new() };
        let sizes = self.sizes(state);
        let place = sizes.iter().position(|&other| other as usize == size);
        let mut moves = Vec::new();
        for mv in self.game.moves(state) {
            let HeapMove { heap, smaller, larger, .. } = self.numbering.read_legal(&sizes, mv);
            if Some(heap) == place {
                moves.push((mv, [smaller as u16, larger as u16]));
            }
        }
        moves
    }

    /// Plays random games, and refuses a game in which the heaps are not all that matters.
    fn last_movers_result(&self, move_counts: &[usize], random: &mut Stream) -> Result<Outcome> {
        let game = &self.game;
        let mut results = Vec::new();
        let mut is_sum = true;
        for _ in 0..CHECKED_GAMES {
            let mut state = game.start();
            while is_sum {
                let expected: usize =
                    self.sizes(&state).iter().map(|&size| move_counts[size as usize]).sum();
                if let Some(ending) = game.ending(&state) {
                    is_sum = expected == 0;
                    results.push(ending.outcome(game.mover(&state).other()));
                    break;
                }
                let moves = game.moves(&state);
                let next = game.play(&state, random.pick(&moves));
                is_sum = moves.len() == expected && game.mover(&next) != game.mover(&state);
                state = next;
            }
        }
        require!(
            is_sum && results.iter().all(|&result| result == results[0] && result != Outcome::Draw),
            "induction needs players who take turns, moves that depend on their own heap alone, \
             and a last move that always wins or always loses. {} is not such a game, so set \
             train.induction = false",
            game.id()
        );
        Ok(results[0])
    }
}

pub fn sorted(sizes: impl IntoIterator<Item = u16>) -> Heaps {
    let mut heaps: Heaps = sizes.into_iter().filter(|&size| size > 0).collect();
    heaps.sort_unstable();
    heaps
}

/// The position after the heap at `place` has become `parts`.
pub fn after(heaps: &[u16], place: usize, parts: Parts) -> Heaps {
    sorted([&heaps[..place], &parts, &heaps[place + 1..]].concat())
}

/// The place of one heap of each size, the largest first.
pub fn distinct(heaps: &[u16]) -> impl DoubleEndedIterator<Item = usize> {
    (0..heaps.len()).rev().filter(|&place| heaps.get(place + 1) != Some(&heaps[place]))
}
