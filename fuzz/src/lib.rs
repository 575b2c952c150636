//! A check for each parser that holds for any bytes. `fuzz/run` searches for bytes that break one,
//! and the tests here try seeded mutations of valid input.

use std::str::FromStr;
use std::sync::LazyLock;

use cairn_core::{Error, Game, GameExt, Position, Result, Seat};
use cairn_eval::{Go, Spec, position_command, read_reply, read_score};
use cairn_games::{AnyGame, Chisolo, Kalah, Mancala, Nim, Octal, records};
use cairn_io::{duration, files, to_csv};
use cairn_net::{Kernel, Model, NetConfig, NetKind};
use cairn_run::{AccuracyRow, ArenaRow, Config, Log, MetricsRow, Overrides, TrainConfig};
use cairn_search::{Batch, Estimate};
use cairn_train::{Checkpoint, Device, Learner, LearnerState, MoveTarget, Samples};

/// One parser.
pub struct Target {
    /// What `fuzz/run` calls it.
    pub name: &'static str,
    /// Panics if the parser does, or if it reads the bytes as something unsound.
    pub check: fn(&[u8]),
    /// Valid inputs to start from.
    pub seeds: fn() -> Vec<Vec<u8>>,
}

/// Every parser.
pub const TARGETS: [Target; 7] = [
    Target {
        name: "ids",
        check: ids,
        seeds: || {
            texts(&[
                "nim:1,3,5:take=1,3:misere",
                "Kalah 6x4:empty-capture",
                "oware:4x3",
                "toguz-ad",
                "octal:0.137:5,9:misere",
                "kayles:4,7",
                "chisolo",
                "minimax:6",
                "run@100ms",
                "uci:a 'b c'",
                "1h 30m",
            ])
        },
    },
    Target { name: "positions", check: positions, seeds: position_seeds },
    Target { name: "records", check: games, seeds: record_seeds },
    Target {
        name: "uci",
        check: uci,
        seeds: || {
            texts(&[
                "startpos moves CFb",
                "fen 3,20,0 moves h2-11h1-1",
                "startpos moves AaccwG",
                "wtime 900 winc 5 movestogo 3 depth 2",
                "info score cp -20 pv A\nbestmove C ponder a",
            ])
        },
    },
    Target {
        name: "models",
        check: model,
        seeds: || vec![tiny_model().to_bytes(), heaps_model().to_bytes()],
    },
    Target { name: "checkpoints", check: checkpoint, seeds: checkpoint_seeds },
    Target { name: "settings-and-logs", check: settings_and_logs, seeds: table_seeds },
];

struct Games {
    nim: Nim,
    kayles: Octal,
    kalah: Kalah,
    oware: Mancala,
    togyzkumalak: Mancala,
    chisolo: Chisolo,
}

static GAMES: LazyLock<Games> = LazyLock::new(|| Games {
    nim: listed("nim:3,20,7"),
    kayles: listed("kayles:3,20,7"),
    kalah: listed("kalah:3x2"),
    oware: listed("oware"),
    togyzkumalak: listed("togyzkumalak"),
    chisolo: listed("chisolo"),
});

fn listed<G: FromStr<Err = Error>>(id: &str) -> G {
    id.parse().expect("a listed game")
}

/// Calls a generic function with each game, and gives an array of the results.
macro_rules! with_each_game {
    ($function:ident $(, $argument:expr)*) => {[
        $function(&GAMES.nim $(, $argument)*),
        $function(&GAMES.kayles $(, $argument)*),
        $function(&GAMES.kalah $(, $argument)*),
        $function(&GAMES.oware $(, $argument)*),
        $function(&GAMES.togyzkumalak $(, $argument)*),
        $function(&GAMES.chisolo $(, $argument)*),
    ]};
}

fn texts(texts: &[&str]) -> Vec<Vec<u8>> {
    texts.iter().map(|text| text.as_bytes().to_vec()).collect()
}

/// What was read, having checked that a refusal blames the input.
fn accepted<T>(read: Result<T>) -> Option<T> {
    read.inspect_err(|error| assert!(error.is_bad_input(), "{error}")).ok()
}

/// Uses a position as any command might.
fn exercise<G: Game>(game: &G, state: &G::State) {
    let text = game.format_position(state);
    assert_eq!(game.format_position(&game.parse_position(&text).expect("it was written")), text);
    game.diagram(state);
    if game.ending(state).is_none() {
        let (layout, moves) = (game.layout(), game.moves(state));
        let mut cells = vec![0; layout.cells.len()];
        game.encode(state, &mut cells);
        assert!(
            cells.iter().zip(&layout.cells).all(|(cell, range)| range.contains(cell)),
            "{text}"
        );
        assert!(!moves.is_empty(), "{text}");
        moves.into_iter().take(20).for_each(|mv| _ = game.ending(&game.play(state, mv)));
    }
}

fn ids(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let identify = |text: &str| {
        let game = accepted(text.parse::<AnyGame>())?;
        exercise(&game, &game.start());
        Some(game.id())
    };
    if let Some(id) = identify(&text) {
        assert_eq!(identify(&id), Some(id));
    }
    accepted(text.parse::<Spec>());
    accepted(duration::parse(&text));
}

fn position_seeds() -> Vec<Vec<u8>> {
    fn seed<G: Game>(game: &G) -> [Vec<u8>; 2] {
        let start = game.format_position(&game.start());
        [format!("Title\nn;Position\n1;{start}\n").into(), start.into()]
    }
    with_each_game!(seed).concat()
}

fn positions(bytes: &[u8]) {
    fn check<G: Game>(game: &G, text: &str) {
        accepted(records::read_positions(game, text))
            .iter()
            .flatten()
            .for_each(|position| exercise(game, position.state()));
    }
    accepted(files::decode(bytes, files::UTF_8)).map(|text| with_each_game!(check, &text));
}

fn record_seeds() -> Vec<Vec<u8>> {
    fn seed<G: Game>(game: &G) -> Vec<u8> {
        let mut position =
            Position::new(game, game.play(&game.start(), game.moves(&game.start())[0]));
        while position.ending().is_none() && position.plies() < 60 {
            let moves = position.legal_moves();
            position.push(moves[position.plies() % moves.len()]);
        }
        records::write_game(&position, &records::Header::default()).into()
    }
    [with_each_game!(seed).into(), texts(&["1. A {x} (1. B $1) a!? ; y\n*", "moves,n\n1 2,3\n"])]
        .concat()
}

fn games(bytes: &[u8]) {
    fn check<G: Game>(game: &G, text: &str) {
        let read = |text: &str| -> Vec<Vec<G::State>> {
            let games =
                accepted(records::read_games(game, game.start(), text)).into_iter().flatten();
            games.filter_map(accepted).map(|record| record.position.states().to_vec()).collect()
        };
        for record in accepted(records::read_games(game, game.start(), text))
            .into_iter()
            .flatten()
            .filter_map(accepted)
        {
            let players = record.players.as_ref().map_or(["a", "b"], |[a, b]| [a, b]);
            assert_eq!(
                read(&records::write_game(
                    &record.position,
                    &records::Header { players, ..Default::default() }
                )),
                [record.position.states()]
            );
        }
    }
    accepted(files::decode(bytes, files::UTF_8)).map(|text| with_each_game!(check, &text));
}

fn uci(bytes: &[u8]) {
    fn check<G: Game>(game: &G, text: &str) {
        if let Some(position) = accepted(records::read_position(game, text)) {
            let command = position_command(&position);
            let again = records::read_position(game, command.trim_start_matches("position "));
            assert_eq!(again.expect("it was written").states(), position.states());
        }
        let start = Position::start(game);
        let score = text.lines().filter_map(read_score).next_back();
        if let Ok(choice) = read_reply(&start, text.lines().next_back().unwrap_or_default(), score)
        {
            assert!(start.legal_moves().contains(&choice.mv) && choice.value.abs() <= 1.0);
        }
    }
    let text = String::from_utf8_lossy(bytes);
    with_each_game!(check, &text);
    Seat::BOTH.into_iter().for_each(|seat| _ = Go::read(&text).limits(seat));
}

fn tiny_net() -> NetConfig {
    NetConfig { width: 2, depth: 1, levels: 1, ..NetConfig::default() }
}

fn tiny_model() -> Model {
    Model::untrained(&GAMES.kalah, &tiny_net(), 1).expect("it is small")
}

fn heaps_model() -> Model {
    let kind = NetKind::Heaps;
    Model::untrained(&GAMES.nim, &NetConfig { kind, ..tiny_net() }, 1).expect("it is small")
}

fn model(bytes: &[u8]) {
    fn play<G: Game>(game: &G, model: &Model) {
        if let Some(kernel) = accepted(Kernel::new(model, game)) {
            let mut batch = Batch::new(game);
            batch.push(game, &game.start());
            batch.evaluate(&mut kernel.evaluator());
        }
    }
    accepted(Model::from_bytes(bytes));
    // Past the checksum, which would stop nearly every input, and which anyone can forge.
    if let Some((model, _)) = accepted(Model::parse(bytes)) {
        assert_eq!(
            Model::from_bytes(&model.to_bytes()).expect("it was written").weights,
            model.weights
        );
        with_each_game!(play, &model);
    }
}

fn tiny_samples() -> Samples {
    let game = &GAMES.kalah;
    let mut samples = Samples::new(7);
    let moves = [0.5, 0.25, 0.25].map(|share| MoveTarget { share, margin: Some(1.0) });
    samples.push(game, &game.start(), &moves, Estimate::default());
    samples
}

/// The contents of a state file and of a samples file, without their envelopes.
fn checkpoint_seeds() -> Vec<Vec<u8>> {
    let state = Checkpoint {
        iteration: 1,
        seconds: 1.0,
        samples: 1,
        buffer_from: 1,
        config: String::from("game = \"kalah:3x2\""),
        logs: Default::default(),
        learner: tiny_model().weights.into(),
        net: None,
        schedule: Default::default(),
        induction: Default::default(),
    };
    [postcard::to_stdvec(&state), postcard::to_stdvec(&tiny_samples())]
        .map(|bytes| bytes.expect("plain data"))
        .into()
}

fn checkpoint(bytes: &[u8]) {
    let model = tiny_model();
    let layout = GAMES.kalah.layout();
    let train = |state: LearnerState, samples: &Samples| {
        let train = TrainConfig { batch: 1, shards: 1, ..TrainConfig::default() };
        let config = Config { train, ..Config::general(String::new()) };
        if let Some(mut learner) =
            accepted(Learner::new(&model.architecture, &layout, &config, state, Device::Cpu))
        {
            let mut batch = Samples::new(layout.cells.len());
            batch.append(samples);
            learner.step(|_, _| batch.clone());
        }
    };
    accepted(Checkpoint::from_bytes(bytes));
    // Past the checksum, as for models.
    if let Some(state) =
        accepted(Checkpoint::FORMAT.open::<Checkpoint>(&Checkpoint::FORMAT.envelop(bytes)))
        && accepted(state.check()).is_some()
    {
        accepted(state.stored_config());
        train(state.learner, &tiny_samples());
    }
    if let Some(samples) =
        accepted(Checkpoint::FORMAT.open::<Samples>(&Checkpoint::FORMAT.envelop(bytes)))
        && accepted(samples.check(&layout)).is_some()
        && !samples.is_empty()
    {
        train(model.weights.clone().into(), &samples);
    }
}

fn table_seeds() -> Vec<Vec<u8>> {
    let config = Config::general(String::from("kalah:3x2")).to_toml().into();
    let logs = [
        to_csv([MetricsRow::default()], true),
        to_csv([ArenaRow::default()], true),
        to_csv([AccuracyRow::default()], true),
    ];
    let edited = texts(&[
        "Title\n[Net]\nradices = [10,\n6];\n[train]\nreuse = 0,5",
        "Log\nIteration;Seconds\n1.234;0,5\n",
    ]);
    [vec![config], logs.into(), edited].concat()
}

fn settings_and_logs(bytes: &[u8]) {
    fn log<T: Log>(text: &str) {
        if let Some(rows) = accepted(T::parse(text)).filter(|rows| !rows.is_empty()) {
            let written = String::from_utf8(to_csv(&rows, true)).expect("it is made of text");
            assert_eq!(T::parse(&written).expect("it was written").len(), rows.len());
        }
    }
    let Some(text) = accepted(files::decode(bytes, files::UTF_8)) else { return };
    let read = |text: &str| Config::from_stored(&Overrides::from_toml(text, "")?);
    if let Some(config) = accepted(read(&text)) {
        assert_eq!(read(&config.to_toml()).expect("it was written"), config);
        accepted(config.check_size(&GAMES.kalah));
    }

    log::<MetricsRow>(&text);
    log::<ArenaRow>(&text);
    log::<AccuracyRow>(&text);
}

#[cfg(test)]
mod tests {
    use cairn_testkit::cases;
    use proptest::prelude::*;
    use proptest::sample::Index;

    use super::*;

    proptest! {
        #![proptest_config(cases(600))]

        #[test]
        fn every_parser_survives_damage_to_valid_input(seed: Index, edits in prop::collection::vec((0..5, any::<Index>(), any::<Index>(), any::<u8>()), 0..4)) {
            for target in TARGETS {
                let mut bytes = seed.get(&(target.seeds)()).clone();
                for (kind, place, other, byte) in &edits {
                    let (at, copied) = (place.index(bytes.len()), *other.get(&bytes));
                    match kind {
                        0 => bytes[at] = *byte,
                        1 => bytes[at] = copied,
                        2 => bytes.insert(at, copied),
                        3 if bytes.len() > 1 => _ = bytes.remove(at),
                        _ => bytes.truncate(at + 1),
                    }
                }
                (target.check)(&bytes);
            }
        }
    }

    #[test]
    fn every_parser_is_named_in_the_fuzzing_script() {
        assert!(TARGETS.iter().all(|target| include_str!("../run").contains(target.name)));
    }
}
