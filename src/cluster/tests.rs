#[path = "../../tests/cli/nats.rs"]
#[allow(dead_code, reason = "the command line's tests use the rest")]
mod nats;

use std::sync::{Arc, Mutex};

use futures_util::StreamExt;
use proptest::prelude::*;

use self::nats::{Nats, eventually};
use super::batch::Batch;
use super::dispatcher::Order;
use super::ledger::Ledger;
use super::link::Link;
use super::messages::{BRIEF, JOB, Job, REPORT, Report};
use super::task::{decode, encode};
use super::*;
use crate::arena::{Match, Openings, Pair};
use crate::error::{Error, Result};
use crate::game::{Game, Move, Outcome};
use crate::games::{Kalah, Visitor};
use crate::net::{Kernel, Model};
use crate::player::Caps;
use crate::run::Settings;
use crate::selfplay::merge;
use crate::testing::{cases, kalah, player};

const GAME: &str = "kalah:4x3";

fn setting() -> (Kalah, Model, Settings) {
    let (game, mut settings) = (kalah(GAME).game, Settings::general(GAME.into()));
    (settings.net.width, settings.selfplay.games) = (16, 70);
    (game, Model::untrained(&game, &settings.net, 1).unwrap(), settings)
}

/// The results of an order's jobs, done as a worker does them.
fn perform<T>(order: &Order<'_, T>) -> Vec<Vec<u8>> {
    let brief: Brief = BRIEF.open(&BRIEF.seal(&order.brief)).unwrap();
    let task = brief.visit(kalah(GAME)).unwrap();
    order.jobs.iter().map(|job| task.perform(job, &Arc::default()).unwrap()).collect()
}

fn accepted<T>(order: &Order<'_, T>, results: &[Vec<u8>]) -> Vec<T> {
    assert!(results.iter().all(|bytes| bytes.len() <= order.result_bytes));
    order.jobs.iter().zip(results).map(|(job, bytes)| (order.accept)(job, bytes).unwrap()).collect()
}

#[test]
fn self_play_jobs_make_the_local_samples_and_carry_no_path() {
    let (game, model, mut settings) = setting();
    settings.initial_model = String::from("private/model");
    let accept = |job: &Job, bytes: &[u8]| selfplay::accept(&game, job, bytes);
    let order = selfplay::order(&game, &model, &settings, 5, &accept);
    let results = perform(&order);
    let kernel = Kernel::new(&model, &game).unwrap();
    let local = settings.self_play(&game, &kernel, 5).run(&AtomicBool::new(false)).unwrap();
    assert!(merge(accepted(&order, &results)).unwrap().0 == local.0);
    assert!(!String::from_utf8_lossy(&BRIEF.seal(&order.brief)).contains("private"));
    assert!(accept(&order.jobs[0], &results[1]).is_err());
    assert!(selfplay::accept(&kalah("kalah:5x3").game, &order.jobs[0], &results[0]).is_err());
}

#[test]
fn match_jobs_make_the_local_games_and_false_games_are_refused() {
    let kit = kalah(GAME);
    let [a, b] = ["mcts:10", "minimax:2"].map(|spec| player(&kit, spec));
    let openings = Openings::new(&kit.game, 3, 1).draw(5);
    let contest = Match {
        players: [&a, &b],
        openings: &openings,
        seed: 3,
        caps: Caps::default(),
        on_pair: &|_, _| {},
    };
    let accept = |job: &Job, bytes: &[u8]| matches::accept(&kit.game, job, bytes);
    let order = matches::order(&contest, 3..12, &accept).unwrap();
    let results = perform(&order);
    assert_eq!(accepted(&order, &results).concat(), contest.play(3..12).unwrap());

    let forgeries: [fn(&mut Vec<Pair>); 5] = [
        |pairs| drop(pairs.pop()),
        |pairs| pairs.swap(0, 1),
        |pairs| _ = pairs[0][0].moves.pop(),
        |pairs| pairs[0][0].moves[4] = Move::new(99),
        |pairs| {
            let outcome = &mut pairs[0][0].outcome;
            *outcome = if *outcome == Outcome::Win { Outcome::Loss } else { Outcome::Win };
        },
    ];
    for forge in forgeries {
        let mut pairs: Vec<Pair> = decode(&results[0]).unwrap();
        forge(&mut pairs);
        assert!(accept(&order.jobs[0], &encode(&pairs)).is_err());
    }
}

fn sealed(job: &Job, report: Report) -> Vec<u8> {
    REPORT.seal(&(job, report))
}

#[test]
fn a_result_counts_once_and_a_third_failure_ends_the_run() {
    let jobs = [0, 1].map(|number| Job { number, games: number..number + 1, openings: Vec::new() });
    let mut ledger = Ledger::new(&jobs, &|_, bytes| Ok(bytes.to_vec()), |_| {});
    for result in [7, 8] {
        assert_eq!(ledger.enter(0, "w", Ok(sealed(&jobs[0], Ok(vec![result])))).unwrap(), None);
    }
    assert_eq!(ledger.outstanding(), 1);
    for wrong in [sealed(&jobs[0], Ok(vec![9])), b"noise".to_vec()] {
        assert_eq!(ledger.enter(1, "w", Ok(wrong)).unwrap(), Some(&jobs[1]));
    }
    let error = ledger.enter(1, "w", Ok(sealed(&jobs[1], Err("no\nroom".into())))).unwrap_err();
    assert_eq!(
        error.to_string(),
        "job 2 of 2 failed 3 times. The last time, w could not do it: no room"
    );
    ledger.enter(1, "w", Ok(sealed(&jobs[1], Ok(vec![9])))).unwrap();
    assert_eq!(ledger.into_results().unwrap(), [[7], [9]]);
}

proptest! {
    #![proptest_config(cases(64))]

    #[test]
    fn an_altered_result_is_refused_or_can_be_merged(edits: Vec<(prop::sample::Index, u8)>) {
        let (game, model, mut settings) = setting();
        settings.selfplay.games = 1;
        let accept = |job: &Job, bytes: &[u8]| selfplay::accept(&game, job, bytes);
        let order = selfplay::order(&game, &model, &settings, 1, &accept);
        let mut bytes = perform(&order).remove(0);
        edits.iter().take(2).for_each(|(place, byte)| *place.get_mut(&mut bytes) = *byte);
        if let Ok(group) = accept(&order.jobs[0], &bytes) {
            let (samples, tally) = merge(vec![group.clone(), group]).unwrap();
            prop_assert!(samples.check(&game.layout()).is_ok() && tally.games == 2);
        }
    }
}

fn address(nats: &Nats) -> Address {
    Address::new(&nats.url(), |_| None).unwrap()
}

/// What a run makes of a worker that answers every job with `answer`, or hands it back.
fn run_against(answer: fn(&Job) -> Option<Vec<u8>>) -> Error {
    let (nats, edition) = (Nats::start(&["-js"]), Edition::of("cairn"));
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let link = runtime.block_on(Link::open(&address(&nats), &edition)).unwrap().unwrap();
    runtime.spawn(async move {
        let mut messages = link.jobs.messages().await?;
        while let Some(message) = messages.next().await.transpose()? {
            let job = JOB.open(&message.payload)?;
            let Some(bytes) = answer(&job) else {
                message.ack_with(async_nats::jetstream::AckKind::Nak(None)).await?;
                continue;
            };
            Batch::of_job(&message.subject).unwrap().report(&link, &job, &bytes).await?;
            message.ack().await?;
        }
        Attempt::Ok(())
    });
    let (game, model, mut settings) = setting();
    settings.selfplay.games = 1;
    let cluster = Cluster::new(address(&nats), edition, |_| {}).unwrap();
    let patience = Patience { stop: &AtomicBool::new(false), deadline: None };
    let error = cluster.self_play(&game, &model, &settings, 1, patience).unwrap_err();
    nats.becomes_empty();
    error
}

#[test]
#[ignore = "needs nats-server"]
fn a_job_that_keeps_failing_stops_the_run_with_the_reason() {
    type Answer = fn(&Job) -> Option<Vec<u8>>;
    let answers: [(Answer, &str); 6] = [
        (|job| Some(sealed(job, Err("out of memory".into()))), "could not do it: out of memory"),
        (|job| Some([sealed(job, Ok(vec![])), vec![0]].concat()), "checksum does not match"),
        (|job| Some(sealed(job, Ok(vec![1, 2, 3]))), "it is malformed"),
        (|_| Some(vec![0; 20 << 20]), "may have at most"),
        (|_| Some(Vec::new()), "cut short"),
        (|_| None, "5 times and never finished it"),
    ];
    for (answer, reason) in answers {
        let error = run_against(answer).to_string();
        assert!(error.contains(reason), "{error}");
    }
}

#[test]
#[ignore = "needs nats-server"]
fn a_worker_of_another_edition_is_refused_and_both_sides_say_so() {
    static NOTES: Mutex<String> = Mutex::new(String::new());
    let notify: Notify = |note| NOTES.lock().unwrap().push_str(note);
    let (nats, stop) = (Nats::start(&["-js"]), Arc::new(AtomicBool::new(false)));
    let prepare = |brief: Brief| -> Result<Task> { brief.visit(kalah(GAME)) };
    let worker =
        Worker::new(address(&nats), Edition::of("other"), &prepare, Arc::clone(&stop), notify);
    let cluster = Cluster::new(address(&nats), Edition::of("cairn"), notify).unwrap();
    let (game, model, settings) = setting();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    std::thread::scope(|scope| {
        let worker = scope.spawn(|| pool.install(|| worker.unwrap().run().unwrap()));
        let patience = Patience { stop: &stop, deadline: None };
        let run = scope.spawn(move || cluster.self_play(&game, &model, &settings, 1, patience));
        for note in ["Refused a worker", "Refused a run", "Waiting for workers"] {
            eventually(note, || NOTES.lock().unwrap().contains(note).then_some(()));
        }
        stop.store(true, Ordering::Relaxed);
        assert!(run.join().unwrap().unwrap().is_none());
        assert_eq!(worker.join().unwrap(), 0);
    });
}
