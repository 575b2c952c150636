use std::sync::Mutex;

use cairn_core::{Error, Game, Limits, Move, Openings, Outcome, Progress, Result, Stop, Update};
use cairn_eval::{Match, Pair, Player};
use cairn_games::Kalah;
use cairn_net::Model;
use cairn_run::Config;
use cairn_solve::Solver;
use cairn_testkit::nats::{Nats, eventually};
use cairn_testkit::{cases, kalah};
use cairn_train::{Executor, Games, Round, SelfPlay};
use futures_util::StreamExt;
use proptest::prelude::*;

use crate::address::Address;
use crate::batch::JobBatch;
use crate::dispatcher::{Cluster, Order};
use crate::ledger::Ledger;
use crate::link::Link;
use crate::messages::JobResult::{Done, Failed, HandedBack};
use crate::messages::{BatchSpec, Edition, JOB, Job, JobResult, REPORT, SPEC, decode, encode};
use crate::task::Task;
use crate::waiting::Attempt;
use crate::worker::Worker;
use crate::{matches, selfplay};

const GAME: &str = "kalah:4x3";

fn setting() -> (Kalah, Model, Config) {
    let (game, mut config) = (kalah(GAME), Config::general(GAME.into()));
    (config.net.width, config.selfplay.games) = (16, 70);
    (game, Model::untrained(&game, &config.net, 1).unwrap(), config)
}

fn round<'a>(model: &'a Model, config: &'a Config) -> Round<'a> {
    Round { model, config, iteration: 5 }
}

/// The results of an order's jobs, done as a worker does them.
fn perform<T>(order: &Order<'_, T>) -> Vec<Vec<u8>> {
    let spec: BatchSpec = SPEC.open(&SPEC.seal(&order.spec)).unwrap();
    let task = Task::new(spec, &Solver::new(&kalah(GAME))).unwrap();
    order.jobs.iter().map(|job| (task.perform)(job, &Stop::new()).unwrap()).collect()
}

fn accepted<T>(order: &Order<'_, T>, results: &[Vec<u8>]) -> Vec<T> {
    assert!(results.iter().all(|bytes| bytes.len() <= order.result_bytes));
    order.jobs.iter().zip(results).map(|(job, bytes)| (order.accept)(job, bytes).unwrap()).collect()
}

#[test]
fn self_play_jobs_make_the_local_samples_and_carry_no_path() {
    let (game, model, mut config) = setting();
    config.initial_model = String::from("private/model");
    let round = round(&model, &config);
    let accept = |job: &Job, bytes: &[u8]| selfplay::accept(&game, job, bytes);
    let order = selfplay::order(&game, round, &accept);
    let results = perform(&order);
    let local = SelfPlay::new(&game, round).unwrap().run(&Limits::NONE).unwrap();
    let merged = Games::merge(accepted(&order, &results)).unwrap();
    assert!(merged.samples == local.samples);
    assert!(!String::from_utf8_lossy(&SPEC.seal(&order.spec)).contains("private"));
    assert!(accept(&order.jobs[0], &results[1]).is_err());
    assert!(selfplay::accept(&kalah("kalah:5x3"), &order.jobs[0], &results[0]).is_err());
}

#[test]
fn match_jobs_make_the_local_games_and_false_games_are_refused() {
    let game = kalah(GAME);
    let a = Player::rollouts(&game, Limits::simulations(10));
    let b = Player::minimax(&game, Limits::depth(2));
    let openings = Openings::new(&game, 3, 1).draw(5);
    let contest = Match {
        players: [&a, &b],
        openings: &openings,
        seed: 3,
        limits: Limits::NONE,
        on_pair: &|_, _| {},
    };
    let accept = |job: &Job, bytes: &[u8]| matches::accept(&game, job, bytes);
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

fn sealed(job: &Job, report: JobResult) -> Vec<u8> {
    REPORT.seal(&(job, report))
}

#[test]
fn a_result_counts_once_and_a_job_fails_only_when_every_worker_has_failed_it() {
    let jobs = [0, 1].map(|number| Job { number, games: number..number + 1, openings: Vec::new() });
    let progress = Progress::default();
    let mut ledger = Ledger::new(&jobs, &|_, bytes| Ok(bytes.to_vec()), &progress);
    let present = || Some(vec![String::from("v"), String::from("w")]);
    let mut enter =
        |job: usize, worker: &str, bytes: Vec<u8>| ledger.enter(job, worker, Ok(bytes), &present);
    for result in [7, 8] {
        assert_eq!(enter(0, "w", sealed(&jobs[0], Done(vec![result]))).unwrap(), None);
    }
    for _ in 0..10 {
        for unfinished in [sealed(&jobs[0], Done(vec![9])), b"noise".to_vec()] {
            assert_eq!(enter(1, "w", unfinished).unwrap(), Some(&jobs[1]));
        }
        assert_eq!(enter(1, "v", sealed(&jobs[1], HandedBack)).unwrap(), Some(&jobs[1]));
    }
    let error = enter(1, "v", sealed(&jobs[1], Failed("no\nroom".into()))).unwrap_err();
    assert_eq!(
        error.to_string(),
        "job 2 of 2 failed 21 times. The last time, v could not do it: no room"
    );
    enter(1, "w", sealed(&jobs[1], Done(vec![9]))).unwrap();
    assert_eq!(ledger.into_results().unwrap(), [[7], [9]]);
}

proptest! {
    #![proptest_config(cases(64))]

    #[test]
    fn an_altered_result_is_refused_or_can_be_merged(edits: Vec<(prop::sample::Index, u8)>) {
        let (game, model, mut config) = setting();
        config.selfplay.games = 1;
        let accept = |job: &Job, bytes: &[u8]| selfplay::accept(&game, job, bytes);
        let order = selfplay::order(&game, round(&model, &config), &accept);
        let mut bytes = perform(&order).remove(0);
        edits.iter().take(2).for_each(|(place, byte)| *place.get_mut(&mut bytes) = *byte);
        if let Ok(group) = accept(&order.jobs[0], &bytes) {
            let Games { samples, stats, .. } = Games::merge(vec![group.clone(), group]).unwrap();
            prop_assert!(samples.check(&game.layout()).is_ok() && stats.games == 2);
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
    let link = runtime.block_on(Link::open(&address(&nats), &edition)).unwrap().ok().unwrap();
    runtime.spawn(async move {
        let mut messages = link.jobs.messages().await?;
        while let Some(message) = messages.next().await.transpose()? {
            let job = JOB.open(&message.payload)?;
            let Some(bytes) = answer(&job) else {
                message.ack_with(async_nats::jetstream::AckKind::Nak(None)).await?;
                continue;
            };
            JobBatch::of_job(&message.subject).unwrap().report(&link, &job, &bytes).await?;
            message.ack().await?;
        }
        Attempt::Ok(())
    });
    let (game, model, mut config) = setting();
    config.selfplay.games = 1;
    let cluster = Cluster::new(address(&nats), edition, Progress::default()).unwrap();
    let error = cluster.self_play(&game, round(&model, &config), &Limits::NONE).unwrap_err();
    nats.becomes_empty();
    error
}

#[test]
#[ignore = "needs nats-server"]
fn a_job_that_keeps_failing_stops_the_run_with_the_reason() {
    type Answer = fn(&Job) -> Option<Vec<u8>>;
    let answers: [(Answer, &str); 6] = [
        (|job| Some(sealed(job, Failed("out of memory".into()))), "could not do it: out of memory"),
        (|job| Some([sealed(job, Done(vec![])), vec![0]].concat()), "checksum does not match"),
        (|job| Some(sealed(job, Done(vec![1, 2, 3]))), "it is malformed"),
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
    let progress = Progress::new(|update| {
        if let Update::Notice(note) = update {
            NOTES.lock().unwrap().push_str(note)
        }
    });
    let (nats, stop) = (Nats::start(&["-js"]), Stop::new());
    let prepare = |spec: BatchSpec| -> Result<Task> { Task::new(spec, &Solver::new(&kalah(GAME))) };
    let worker =
        Worker::new(address(&nats), Edition::of("other"), &prepare, stop.clone(), progress.clone());
    let cluster = Cluster::new(address(&nats), Edition::of("cairn"), progress).unwrap();
    let (game, model, config) = setting();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    std::thread::scope(|scope| {
        let worker = scope.spawn(|| pool.install(|| worker.unwrap().run().unwrap()));
        let limits = Limits::NONE.until(&stop);
        let run = scope.spawn(move || cluster.self_play(&game, round(&model, &config), &limits));
        for note in ["Refused a worker", "Refused a run", "Waiting for workers"] {
            eventually(note, || NOTES.lock().unwrap().contains(note).then_some(()));
        }
        stop.raise();
        assert!(run.join().unwrap().unwrap().is_none());
        assert_eq!(worker.join().unwrap(), 0);
    });
}
