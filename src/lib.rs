//! Self-play reinforcement learning for stone games, measured against perfect play.
//!
//! | To | Use |
//! |---|---|
//! | play by the rules | [`games`], [`Position`], and [`game::Game`] for a game of your own |
//! | train, or fit to exact labels | `Trainer` |
//! | load a model and predict | [`Model`], [`builtin_model`], [`Network`], [`export_onnx`] |
//! | search | [`Player`], [`load_player`], and [`Outputs`] for a network of your own |
//! | solve and prove | [`Solver`], [`ProofSearch`], [`verify`] |
//! | measure a player | [`AccuracyTest`], [`RecordTest`], [`Arena`], [`exploit`] |
//! | draw charts | `Report`, `ScalingReport` |
//!
//! `Trainer` needs the feature `train`, and `Report` the feature `report`. Both are on by default.
//! Every result is a plain value from [`results`], which serialises as `--json` prints it.
//!
//! ```
//! use cairn::games::Kalah;
//! use cairn::{Limits, Position, Solver, load_player};
//!
//! let game: Kalah = "kalah:4x2".parse()?;
//! let solver = Solver::new(&game);
//! let start = Position::start(&game);
//! let guess = load_player(&solver, "minimax:4")?.search(&start, &Limits::NONE)?;
//! let truth = solver.solve(&start, &Limits::NONE)?;
//! println!("minimax plays {}; the start is a {}", guess.best_move, truth.value);
//! assert!(truth.value.is_settled());
//! # Ok::<(), cairn::Error>(())
//! ```
#![warn(missing_docs)]

pub use cairn_core::{Error, ErrorKind, Limits, Progress, Result, Stop, Update};
pub use cairn_eval::load_player;
pub use cairn_models::builtin_model;
pub use cairn_net::Model;
pub use cairn_onnx::export_onnx;
#[cfg(feature = "report")]
pub use cairn_report::{ScalingReport, XAxis};
pub use cairn_solve::SolverConfig;
#[cfg(feature = "train")]
pub use cairn_train::{Device, Event};

/// ```
/// use std::ops::ControlFlow;
///
/// use cairn::{Event, Limits, Model, Trainer, games::Nim};
///
/// # let folder = tempfile::tempdir()?;
/// # let folder = folder.path();
/// let game: Nim = "nim:1,2,3".parse()?;
/// let trainer = Trainer::new(&game).dir(folder).set("selfplay.games", 64);
/// let run = trainer.run(&Limits::iterations(100), |event| match event {
///     Event::Iteration(iteration) if iteration.metrics.iteration == 2 => ControlFlow::Break(()),
///     _ => ControlFlow::Continue(()),
/// })?;
/// assert_eq!(run.iteration, Some(2));
/// assert_eq!(Model::load(&run.folder)?.iteration(), 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[cfg(feature = "train")]
pub use cairn_experiment::Trainer;

/// ```
/// use cairn::{Position, games::Kalah};
///
/// let game: Kalah = "kalah:6x4".parse()?;
/// let position = Position::start(&game).play("3")?;
/// // The last stone fell in South's store, so South moves again.
/// assert_eq!(position.to_string(), "4-4-0-5-5-5-4-4-4-4-4-4-1-0-S");
/// # Ok::<(), cairn::Error>(())
/// ```
pub use cairn_core::Position;

/// ```
/// use cairn::{Network, Position, builtin_model, games::Kalah};
///
/// let game: Kalah = "kalah:6x4".parse()?;
/// let network = Network::new(&game, &builtin_model(&game)?)?;
/// let predictions = network.predict(&[Position::start(&game)])?;
/// assert!(predictions[0].value > 0.0);
/// # Ok::<(), cairn::Error>(())
/// ```
pub use cairn_net::Network;

/// ```
/// use cairn::{Limits, Player, Position, builtin_model, games::Kalah};
///
/// let game: Kalah = "kalah:6x4".parse()?;
/// let player = Player::model(&game, &builtin_model(&game)?, Limits::simulations(800))?;
/// let analysis = player.search(&Position::start(&game), &Limits::NONE)?;
/// assert_eq!(analysis.best_move, "3");
/// # Ok::<(), cairn::Error>(())
/// ```
pub use cairn_eval::Player;

/// ```
/// use cairn::{AccuracyTest, Limits, Outputs, Player, Solver, games::Kalah};
///
/// // A position of this game has 7 cells, of which the last is the lead, and 3 moves.
/// let game: Kalah = "kalah:3x3".parse()?;
/// let player = Player::network(&game, Limits::simulations(50), |cells| {
///     let value: Vec<f32> = cells.chunks(7).map(|row| (f32::from(row[6]) / 4.0).tanh()).collect();
///     Ok(Outputs::new(vec![1.0; 3 * value.len()], value))
/// });
/// let evaluation = AccuracyTest::new(&Solver::new(&game)).count(200).run(&player)?;
/// assert!(evaluation.overall.accuracy > evaluation.overall.chance);
/// # Ok::<(), cairn::Error>(())
/// ```
pub use cairn_eval::Outputs;

/// ```
/// use cairn::{Limits, Position, Solver, game::Outcome, games::Nim};
///
/// let game: Nim = "nim:1,3,5,7".parse()?;
/// let solution = Solver::new(&game).solve(&Position::start(&game), &Limits::NONE)?;
/// assert_eq!(solution.value.result, Some(Outcome::Loss));
/// # Ok::<(), cairn::Error>(())
/// ```
pub use cairn_solve::Solver;

/// ```
/// use cairn::{Limits, Position, ProofSearch, Solver, games::Kalah, results::ProofVerdict, verify};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("proof.txt");
/// let game: Kalah = "kalah:4x3".parse()?;
/// let solver = Solver::new(&game);
/// let proof = ProofSearch::new(&solver).run(&Position::start(&game), &path, &Limits::NONE)?;
/// assert_eq!(proof.verdict, ProofVerdict::Proved);
/// assert!(verify(&solver, &path, &Limits::NONE)?.valid);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub use cairn_solve::ProofSearch;
pub use cairn_solve::verify;

/// ```
/// use cairn::{AccuracyTest, Player, Solver, games::Nim};
///
/// let solver = Solver::new(&"nim:1,3,5".parse::<Nim>()?);
/// let evaluation = AccuracyTest::new(&solver).run(&Player::perfect(&solver))?;
/// assert_eq!(evaluation.overall.accuracy, Some(1.0));
/// # Ok::<(), cairn::Error>(())
/// ```
pub use cairn_eval::AccuracyTest;

/// ```
/// use cairn::{Limits, Player, RecordTest, games::Kalah};
///
/// let game: Kalah = "kalah:6x4".parse()?;
/// let test = RecordTest::new(&game, "3 6 2 1\n3 4 2 1\n")?;
/// let agreement = test.run(&Player::minimax(&game, Limits::depth(4)))?;
/// assert_eq!(agreement.overall.positions, 8);
/// # Ok::<(), cairn::Error>(())
/// ```
pub use cairn_eval::RecordTest;

/// ```
/// use cairn::{Arena, Limits, Player, Solver, games::Kalah};
///
/// let game: Kalah = "kalah:6x4".parse()?;
/// let tournament = Arena::new(&Solver::new(&game))
///     .player(Player::minimax(&game, Limits::depth(4)))
///     .player(Player::random(&game))
///     .pairs(10)
///     .run()?;
/// assert!(tournament.matches[0].wins > tournament.matches[0].losses);
/// # Ok::<(), cairn::Error>(())
/// ```
pub use cairn_eval::Arena;

/// ```
/// use cairn::{Limits, Player, Solver, exploit, game::Seat, games::Nim, results::Verdict};
///
/// let game: Nim = "nim:1,3,5".parse()?;
/// let player = Player::minimax(&game, Limits::depth(1));
/// let result = exploit(&Solver::new(&game), &player, Seat::First, &Limits::NONE)?;
/// assert_eq!(result.verdict, Verdict::Exploitable);
/// # Ok::<(), cairn::Error>(())
/// ```
pub use cairn_eval::exploit;
pub use cairn_eval::exploit_openings;

/// ```
/// use cairn::{Arena, Player, Report, Solver, games::Nim};
///
/// # let folder = tempfile::tempdir()?;
/// # let folder = folder.path();
/// let game: Nim = "nim:1,3,5".parse()?;
/// let solver = Solver::new(&game);
/// let arena = Arena::new(&solver).player(Player::perfect(&solver)).player(Player::random(&game));
/// arena.pairs(5).dir(folder).run()?;
/// let page = Report::new([folder]).write(folder)?;
/// assert!(page.ends_with("report.html"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[cfg(feature = "report")]
pub use cairn_report::Report;

/// The command line, for Cairn's games or for a game of your own.
pub mod cli {
    pub use cairn_cli::{CustomGame, main};
}

/// What a game is: the trait to implement, and its vocabulary.
pub mod game {
    pub use cairn_core::{
        Budget, Ending, Game, Heap, HeapMove, HeapMoves, Layout, Move, Outcome, Picture, Pit,
        RecordFormat, Seat, Stream, check_conformance,
    };
    pub use cairn_solve::{Bounds, Oracle, Question};
}

/// The games that come with Cairn. Each parses from its id, such as `kalah:6x4`.
pub mod games {
    pub use cairn_games::{
        AnyGame, AnyState, Board, Chisolo, FourRows, Heaps, Kalah, Mancala, Nim, Octal, SplitHeaps,
    };
}

/// What searches, solvers, matches and runs return.
pub mod results {
    pub use cairn_eval::{
        Agreement, AgreementStage, AgreementSummary, Analysis, Bin, Evaluation, ExploitResult,
        Exponent, Fit, FitCheck, Group, MatchResult, Mistake, MoveAnalysis, MoveTime, PlayerTerms,
        Scaling, SequentialResult, Standing, Summary, Tournament, Verdict,
    };
    pub use cairn_net::Prediction;
    pub use cairn_onnx::Export;
    #[cfg(feature = "report")]
    pub use cairn_report::{Forecast, Outlook, Rating};
    #[cfg(feature = "train")]
    pub use cairn_run::{AccuracyRow, AdversaryRow, AdversaryVerdict, ArenaRow, MetricsRow};
    pub use cairn_solve::{
        Defence, ExactValue, MoveValue, ProofResult, ProofVerdict, Solution, Verification,
    };
    pub use cairn_stats::{Decision, Interval};
    #[cfg(feature = "train")]
    pub use cairn_train::{Iteration, SelfPlayed, Status};

    #[cfg(feature = "train")]
    pub use cairn_experiment::{Overview, Run};
}
