//! Fibonacci Nim as a game of your own: one heap, and a move takes at most twice the last one.

use std::process::ExitCode;

use cairn::cli::CustomGame;
use cairn::game::{Bounds, Budget, Ending, Game, Layout, Move, Oracle, Question, Seat, Stream};
use cairn::{Error, Position, Result};

#[derive(Clone)]
struct Fibonacci {
    stones: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Heap {
    stones: u8,
    /// The most that the mover may take.
    limit: u8,
    mover: Seat,
}

impl Game for Fibonacci {
    type State = Heap;

    fn id(&self) -> String {
        format!("fibonacci:{}", self.stones)
    }

    fn start(&self) -> Heap {
        Heap { stones: self.stones, limit: self.stones - 1, mover: Seat::First }
    }

    fn mover(&self, heap: &Heap) -> Seat {
        heap.mover
    }

    // The move with index 0 takes one stone, and is written `1`.
    fn legal_moves(&self, heap: &Heap, moves: &mut Vec<Move>) {
        moves.extend((0..heap.limit.into()).map(Move::new));
    }

    fn play(&self, heap: &Heap, mv: Move) -> Heap {
        let taken = mv.index() as u8 + 1;
        let stones = heap.stones - taken;
        Heap { stones, limit: stones.min(2 * taken), mover: heap.mover.other() }
    }

    fn ending(&self, heap: &Heap) -> Option<Ending> {
        (heap.stones == 0).then(|| Ending::won_by(heap.mover.other()))
    }

    fn layout(&self) -> Layout {
        let count = 0..=i16::from(self.stones);
        Layout::new([count.clone(), count], self.stones.into())
    }

    fn encode(&self, heap: &Heap, cells: &mut [i16]) {
        cells.copy_from_slice(&[heap.stones.into(), heap.limit.into()]);
    }

    fn format_position(&self, heap: &Heap) -> String {
        format!("{}/{}", heap.stones, heap.limit)
    }

    fn parse_position(&self, text: &str) -> Result<Heap> {
        let read = || -> Option<Heap> {
            let (stones, limit) = text.trim().split_once('/')?;
            let (stones, limit) = (stones.parse().ok()?, limit.parse().ok()?);
            let fits = stones <= self.stones && (1.min(stones)..=stones).contains(&limit);
            fits.then_some(Heap { stones, limit, mover: Seat::First })
        };
        read().ok_or_else(|| Error::input("a position is stones/limit, as in 20/4"))
    }

    fn stones_in_play(&self, heap: &Heap) -> u32 {
        heap.stones.into()
    }

    // Self-play from the start alone would seldom see the positions that follow a bad move.
    fn varied_start(&self, random: &mut Stream) -> Heap {
        let stones = 1 + random.below(self.stones.into());
        Heap { stones: stones as u8, limit: 1 + random.below(stones) as u8, mover: Seat::First }
    }
}

/// Whinihan's rule. Write the stones as a sum of Fibonacci numbers, taking the largest that fits
/// each time. The mover wins if the last of them may be taken.
struct Zeckendorf;

impl Oracle<Fibonacci> for Zeckendorf {
    fn bounds(&self, position: &Position<Fibonacci>, _: Question, _: &mut Budget) -> Bounds {
        let Heap { mut stones, limit, .. } = *position.state();
        for number in [89, 55, 34, 21, 13, 8, 5, 3, 2] {
            if stones > number {
                stones -= number;
            } else if stones == number {
                break;
            }
        }
        Bounds::of_win(stones <= limit)
    }
}

fn parse(id: &str) -> Result<Fibonacci> {
    let stones = id.split_once(':').and_then(|(_, stones)| stones.trim().parse().ok());
    match stones {
        Some(stones @ 2..=120) => Ok(Fibonacci { stones }),
        _ => Err(Error::input("fibonacci takes 2 to 120 stones, as in fibonacci:30")),
    }
}

fn main() -> ExitCode {
    CustomGame::new(Fibonacci { stones: 30 })
        .parser(parse)
        .oracle(Zeckendorf)
        .description("Take at most twice the last move; the last stone wins")
        .defaults("net.levels = 120\nselfplay.opening_plies = 0\ntrain.batch = 256")
        .main()
}

#[test]
fn it_keeps_the_laws() -> Result<()> {
    cairn::game::check_conformance(&Fibonacci { stones: 30 })
}

#[test]
fn the_oracle_agrees_with_a_search() -> Result<()> {
    let game = Fibonacci { stones: 60 };
    let search = cairn::Solver::new(&game);
    let theory = search.clone().with_oracle(std::sync::Arc::new(Zeckendorf));
    for stones in 1..=60 {
        for limit in 1..=stones {
            let position = Position::parse(&game, &format!("{stones}/{limit}"))?;
            let solve = |solver: &cairn::Solver<_>| solver.solve(&position, &cairn::Limits::NONE);
            assert_eq!(solve(&theory)?.value, solve(&search)?.value);
        }
    }
    Ok(())
}
