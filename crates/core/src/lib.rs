//! What every other crate of Cairn speaks in: games, positions, limits and errors.

mod clock;
mod conformance;
mod error;
mod game;
mod generic;
mod heaps;
mod layout;
mod limits;
mod openings;
mod perft;
mod position;
mod progress;
mod seed;
mod setting;
mod threads;
mod vocabulary;
mod wording;

pub use self::clock::Stopwatch;
pub use self::conformance::check_conformance;
pub use self::error::{Error, ErrorKind, Result, excerpt, nearest};
pub use self::game::{DEFAULT_PLY_CAP, Game, GameExt};
pub use self::generic::{argmax, downcast};
pub use self::heaps::{HeapMove, HeapMoves};
pub use self::layout::Layout;
pub use self::limits::{Budget, Exhausted, Limits, Stop};
pub use self::openings::Openings;
pub use self::perft::perft;
pub use self::position::Position;
pub use self::progress::{Progress, Update};
pub use self::seed::{Purpose, Stream};
pub use self::setting::{Allowed, Setting};
pub use self::threads::{on_idle_threads, on_pool, thread_pool};
pub use self::vocabulary::{Ending, Move, Outcome, Seat};
pub use self::wording::{percent, signed, thousands};
