//! `cairn arena`.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};

use super::cluster::ClusterArgs;
use super::console::{self, note, row, say};
use super::options::{EngineArgs, GameCommand, Global};
use super::progress;
use crate::arena::{Match, OPENING_PLIES, Openings, Pair, Score};
use crate::error::{Error, Result, require};
use crate::game::{Game, History, Outcome, Seat};
use crate::games::Kit;
use crate::player::{Caps, Player, Spec};
use crate::run::{GameRow, MatchResult, SequentialResult, Tournament, saved_models};
use crate::stats::Sprt;
use crate::wording::percent;
use crate::{records, report};

const MAX_PLAYERS: usize = 500;
const USUAL_PAIRS: u32 = 100;
const USUAL_SEQUENTIAL_CAP: u32 = 5000;
/// Each balanced opening has to be solved first.
const USUAL_BALANCED_CAP: u32 = 300;
/// Pairs that are played between two looks at a sequential test, here and on a cluster.
const SEQUENTIAL_BATCH: usize = 32;
const CLUSTER_BATCH: usize = 256;

/// Play a round robin, and rate the players
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cairn arena kalah:6x4 runs/kalah-6x4@100 minimax:6 mcts:400 random
  cairn arena kalah:6x4 runs/kalah-6x4/checkpoints@32 minimax:4 --out runs/ladder
  cairn arena kalah:6x4 runs/wide@10ms runs/kalah-6x4@10ms --sprt")]
pub struct Args {
    /// A game id
    pub game: String,
    /// Two or more players; RUN/checkpoints@N stands for all of a run's saved models
    #[arg(required = true, value_name = "PLAYER")]
    players: Vec<String>,
    /// Openings in each match, each played from both seats [default: 100; with --sprt, at most 5000, or 300 balanced]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    pairs: Option<u32>,
    /// Save the games, results, charts and report in this new folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The player whose Elo is 0 [default: random, or else the last]
    #[arg(long, value_name = "PLAYER")]
    anchor: Option<String>,
    /// Random plies in an opening; more are used if these give too few, and 0 is the start alone
    #[arg(long, value_name = "N", default_value_t = OPENING_PLIES as u16)]
    opening_plies: u16,
    /// Use only openings that perfect play would end within 2 stones of level
    #[arg(long)]
    balanced: bool,
    /// Stop once it is clear whether the first of two players is stronger
    #[arg(long)]
    sprt: bool,
    /// The gain in Elo that --sprt should detect
    #[arg(long, value_name = "ELO", default_value_t = 20, requires = "sprt", value_parser = clap::value_parser!(u16).range(1..=400))]
    sprt_elo: u16,
    #[command(flatten)]
    engine: EngineArgs,
    #[command(flatten)]
    cluster: ClusterArgs,
}

impl GameCommand for Args {
    fn run<G: Game>(&self, kit: &Kit<G>, global: &Global) -> Result<()> {
        let players = self.load_players(kit)?;
        let names: Vec<String> = players.iter().map(|player| player.name.clone()).collect();
        let anchor = match &self.anchor {
            Some(anchor) => names
                .iter()
                .position(|name| name == anchor)
                .ok_or_else(|| Error::unknown("anchor", anchor, &names))?,
            None => names.iter().position(|name| name == "random").unwrap_or(names.len() - 1),
        };
        let cluster = self.cluster.open(global)?;
        for player in players.iter().filter(|p| cluster.is_some() && p.recipe().is_none()) {
            note!("{} plays its matches here, since workers run no commands.", player.name);
        }
        self.out.as_deref().map(Tournament::reserve).transpose()?;
        let usual = match (self.sprt, self.balanced) {
            (false, _) => USUAL_PAIRS,
            (true, false) => USUAL_SEQUENTIAL_CAP,
            (true, true) => USUAL_BALANCED_CAP,
        };
        let pairs = self.pairs.unwrap_or(usual) as usize;
        let openings = self.openings(kit, pairs, global.seed())?;

        let schedule: Vec<[usize; 2]> =
            (0..names.len()).flat_map(|a| (a + 1..names.len()).map(move |b| [a, b])).collect();
        let test = self.sprt.then_some(Sprt { elo: self.sprt_elo.into() });
        let (done, total) = (AtomicU64::new(0), (schedule.len() * pairs) as u64);
        let mut results = Vec::new();
        for seats in schedule {
            let players = seats.map(|index| &players[index]);
            let on_pair = |number: usize, pair: &Pair| {
                note_forfeits(players, number, pair);
                progress::task("playing", done.fetch_add(1, Ordering::Relaxed), total);
            };
            let contest = Match {
                players,
                openings: &openings,
                seed: global.seed(),
                caps: Caps::default(),
                on_pair: &on_pair,
            };
            let cluster = cluster.as_ref().filter(|_| players.iter().all(|p| p.recipe().is_some()));
            let play = |pairs: Range<usize>| match cluster {
                Some(cluster) => cluster.play_match(&contest, pairs),
                None => contest.play(pairs),
            };
            let batch = if cluster.is_some() { CLUSTER_BATCH } else { SEQUENTIAL_BATCH };
            let played = match test {
                Some(test) => contest.play_sequentially(test, pairs, batch, play)?,
                None => play(0..pairs)?,
            };
            note_short_searches(&contest, &played);
            let result = match_result(kit, &contest, &played);
            if let Some(folder) = &self.out {
                let (rows, records): (Vec<GameRow>, String) =
                    games(kit, &contest, &played).into_iter().unzip();
                result.save(folder, &rows, (records::extension(kit), &records))?;
            }
            results.push(result);
        }
        progress::task("playing", total, total);

        let mut tournament =
            Tournament::new(kit.game.id(), global.seed(), &names, anchor, results)?;
        tournament.sprt =
            test.map(|test| SequentialResult::new(test, &tournament.matches[0].pairs));
        let saved = self.out.as_ref().map(|folder| {
            tournament
                .write(folder)
                .and_then(|()| report::write(std::slice::from_ref(folder), folder, None))
        });
        // The results are printed even if they could not be saved.
        if global.json {
            console::json(&tournament)?
        } else {
            show(&tournament)?
        }
        saved.transpose()?.inspect(|page| note!("Saved the games and {}", page.display()));
        Ok(())
    }
}

impl Args {
    fn openings<'k, G: Game>(
        &self,
        kit: &'k Kit<G>,
        count: usize,
        seed: u64,
    ) -> Result<Vec<History<'k, G>>> {
        let openings = Openings::new(&kit.game, self.opening_plies.into(), seed);
        let openings = if self.balanced {
            openings.balanced(kit.oracle.as_ref(), count, progress::task)?
        } else {
            openings.draw(count)
        };
        if openings.len() < count && !self.sprt {
            note!("There are only {} distinct openings, so they are used again.", openings.len());
        }
        Ok(openings)
    }

    fn load_players<'k, G: Game>(&self, kit: &'k Kit<G>) -> Result<Vec<Player<'k, G>>> {
        let specs: Vec<String> = self.players.iter().flat_map(|spec| expand(spec)).collect();
        require!(
            (2..=MAX_PLAYERS).contains(&specs.len()),
            "arena takes 2 to {MAX_PLAYERS} players, not {}",
            specs.len()
        );
        require!(
            !self.sprt || specs.len() == 2,
            "--sprt compares two players, not {}",
            specs.len()
        );
        let mut players: Vec<Player<'k, G>> = Vec::new();
        for (index, spec) in specs.iter().enumerate() {
            let mut player = self.engine.load(kit, spec)?;
            let twins =
                specs[..index].iter().filter(|earlier| earlier.trim() == spec.trim()).count();
            if twins > 0 {
                player.name += &format!(" ({})", twins + 1);
            }
            players.push(player);
        }
        Ok(players)
    }
}

/// A spec for each model in a `checkpoints` folder; any other spec as it is.
fn expand(spec: &str) -> Vec<String> {
    let Ok(Spec::Model(folder, _)) = spec.parse() else { return vec![spec.to_owned()] };
    let effort = spec.trim().strip_prefix(&*folder.to_string_lossy()).unwrap_or_default();
    let models: Vec<String> =
        saved_models(&folder).iter().map(|path| format!("{}{effort}", path.display())).collect();
    if models.is_empty() { vec![spec.to_owned()] } else { models }
}

fn note_forfeits<G: Game>(players: [&Player<'_, G>; 2], number: usize, pair: &Pair) {
    for (number, game) in (2 * number + 1..).zip(pair) {
        if let Some(reason) = &game.forfeit {
            note!(
                "{} forfeits game {number}: {reason}",
                players[usize::from(game.outcome == Outcome::Win)].name
            );
        }
    }
}

fn note_short_searches<G: Game>(contest: &Match<'_, G>, played: &[Pair]) {
    let cut_short: u32 = played.iter().flatten().map(|game| game.cut_short).sum();
    if cut_short > 0 {
        let [a, b] = contest.players.map(|player| &player.name);
        note!("{a} v {b}: on {cut_short} moves the node budget ended a search short of its depth.");
    }
}

fn match_result<G: Game>(kit: &Kit<G>, contest: &Match<'_, G>, played: &[Pair]) -> MatchResult {
    let score = contest.score(played);
    let (won_starts, converted) = contest.conversions(kit.oracle.as_ref(), played).unzip();
    let [a, b] = contest.players.map(|player| player.name.clone());
    let Score { wins, draws, losses, distinct_games, forfeits, pairs } = score;
    MatchResult {
        a,
        b,
        wins,
        draws,
        losses,
        distinct_games,
        forfeits,
        pairs,
        won_starts,
        converted,
    }
}

/// Each game as a row of a table, and as a record.
fn games<G: Game>(kit: &Kit<G>, contest: &Match<'_, G>, played: &[Pair]) -> Vec<(GameRow, String)> {
    let mut rows = Vec::new();
    for (number, pair) in played.iter().enumerate() {
        for (seat_of_a, game) in Seat::BOTH.into_iter().zip(pair) {
            let mut history = History::from_start(&kit.game);
            game.moves.iter().for_each(|&mv| history.play(mv));
            let [first, second] =
                Seat::BOTH.map(|seat| contest.players[usize::from(seat != seat_of_a)].name.clone());
            let winner =
                [seat_of_a.other().name(), "draw", seat_of_a.name()][game.outcome as usize];
            let opening = number % contest.openings.len() + 1;
            let remark =
                game.forfeit.as_ref().map(|reason| format!("{winner} by forfeit: {reason}"));
            let record = records::write_game(kit, &history, [&first, &second], remark.as_deref());
            let (forfeit, moves) = (game.forfeit.clone(), history.line());
            rows.push((GameRow { first, second, opening, winner, forfeit, moves }, record));
        }
    }
    rows
}

fn show(tournament: &Tournament) -> Result<()> {
    let mut rows = vec![row(["match", "wins", "draws", "losses", "score", "distinct games"])];
    rows.extend(tournament.matches.iter().map(|m| {
        let score =
            percent((m.wins as f64 + m.draws as f64 / 2.0) / (m.wins + m.draws + m.losses) as f64);
        let [wins, draws, losses, distinct] =
            [m.wins, m.draws, m.losses, m.distinct_games].map(|n| n.to_string());
        vec![format!("{} v {}", m.a, m.b), wins, draws, losses, score, distinct]
    }));
    console::table(&rows)?;
    for m in &tournament.matches {
        if let Some((won, converted)) = m.won_starts.zip(m.converted).filter(|(won, _)| *won > 0) {
            let share = percent(converted as f64 / won as f64);
            say!(
                "{} v {}: {converted} of {won} theoretically won starts converted against perfect ({share}).",
                m.a,
                m.b
            )?;
        }
    }

    say!("")?;
    console::table(&[vec![row(Tournament::RATING_COLUMNS)], tournament.rating_rows()].concat())?;
    say!("In Elo, the first seat is worth {}.", tournament.first_player_elo.text())?;
    tournament.sequential_verdict().map_or(Ok(()), |verdict| say!("{verdict}"))
}
