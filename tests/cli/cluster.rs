//! Runs and workers around a real `nats-server`. `.ci/run` runs those that need one.

use std::fs::File;
use std::process::{Child, Command};

use crate::{Sandbox, TINY, interrupt};
use cairn_testkit::nats::{Nats, eventually};

/// Jobs that last long enough to be caught under way.
const SLOW: &str = "train kalah:6x4 --iterations 3 --set net.width=16 --set selfplay.games=130 \
    --set search.simulations=600 --set evaluation.pairs=0 --set evaluation.positions=0";

/// A command in the background, with its messages in a file.
struct Background<'a> {
    sandbox: &'a Sandbox,
    log: String,
    child: Child,
}

impl<'a> Background<'a> {
    fn start(sandbox: &'a Sandbox, name: &str, arguments: &str) -> Self {
        Self::of(sandbox, name, sandbox.command(arguments))
    }

    fn of(sandbox: &'a Sandbox, name: &str, mut command: Command) -> Self {
        let log = format!("{name}.log");
        let file = File::create(sandbox.path(&log)).unwrap();
        let child = command.stdout(file.try_clone().unwrap()).stderr(file).spawn().unwrap();
        Self { sandbox, log, child }
    }

    fn worker(sandbox: &'a Sandbox, name: &str, nats: &Nats) -> Self {
        Self::start(sandbox, name, &format!("worker --threads 1 --cluster {}", nats.url()))
    }

    fn says(&self, text: &str) {
        eventually(text, || self.sandbox.read(&self.log).contains(text).then_some(()));
    }

    /// Its messages, once it has ended with this status.
    fn ends(mut self, code: i32) -> String {
        let status = eventually("the command's end", || self.child.try_wait().unwrap());
        let log = self.sandbox.read(&self.log);
        assert_eq!(status.code(), Some(code), "{log}");
        log
    }

    fn stop(self) -> String {
        interrupt(&self.child);
        self.ends(0)
    }
}

impl Drop for Background<'_> {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Checks that the run in `folder` has the weights of the same command run here.
fn matches_local(sandbox: &Sandbox, command: &str, folder: &str) {
    sandbox.run(&format!("{command} --out {folder}-local"), "");
    let model =
        |folder: &str| std::fs::read(sandbox.path(folder).join("model.safetensors")).unwrap();
    assert!(model(folder) == model(&format!("{folder}-local")), "{command}");
}

fn slow_run<'a>(sandbox: &'a Sandbox, name: &str, nats: &Nats) -> Background<'a> {
    Background::start(sandbox, name, &format!("{SLOW} --out run --cluster {}", nats.url()))
}

#[test]
#[ignore = "needs nats-server"]
fn runs_that_share_a_server_each_end_as_they_would_alone() {
    let (sandbox, nats) = (Sandbox::new(), Nats::start(&["-js"]));
    let commands = [
        "kalah:4x3",
        "kalah:4x3 --seed 2",
        "kalah:4x3 --set train.lag=0",
        "nim:1,3,5 --set train.induction=false",
    ]
    .map(|game| format!("train {game} --iterations 4 {TINY}"));
    let start = |(number, command): (usize, &String)| {
        let name = format!("run{number}");
        Background::start(
            &sandbox,
            &name,
            &format!("{command} --out {name} --cluster {}", nats.url()),
        )
    };
    let runs: Vec<_> = commands.iter().enumerate().map(start).collect();
    runs[0].says("Waiting for workers");
    let workers = ["a", "b"].map(|name| Background::worker(&sandbox, name, &nats));
    for (number, run) in runs.into_iter().enumerate() {
        run.ends(0);
        matches_local(&sandbox, &commands[number], &format!("run{number}"));
    }
    nats.becomes_empty();
    assert!(workers.map(Background::stop).iter().all(|log| log.contains("Jobs done")));
}

#[test]
#[ignore = "needs nats-server"]
fn no_result_is_missed_when_they_come_all_at_once() {
    let (sandbox, nats) = (Sandbox::new(), Nats::start(&["-js"]));
    let worker = format!("worker --threads 4 --cluster {}", nats.url());
    let _worker = Background::start(&sandbox, "worker", &worker);
    let many = "--set train.induction=false --set selfplay.games=3200";
    let command = format!("train nim:1,2 --iterations 4 {TINY} {many}");
    let (_, log) = sandbox.run(&format!("{command} --out run --cluster {}", nats.url()), "");
    assert!(!log.contains("Lost the server") && !log.contains("Repeating"), "{log}");
    matches_local(&sandbox, &command, "run");
}

#[test]
#[ignore = "needs nats-server"]
fn the_job_of_a_killed_worker_is_taken_over() {
    let (sandbox, nats) = (Sandbox::new(), Nats::start(&["-js"]));
    let (run, first) = (slow_run(&sandbox, "run", &nats), Background::worker(&sandbox, "a", &nats));
    first.says("Working on");
    drop(first);
    let _second = Background::worker(&sandbox, "b", &nats);
    assert!(!run.ends(0).contains("Lost the server"));
    matches_local(&sandbox, SLOW, "run");
    nats.becomes_empty();
}

#[test]
#[ignore = "needs nats-server"]
fn a_run_waits_for_its_server_and_outlives_a_restart() {
    let (sandbox, mut nats) = (Sandbox::new(), Nats::start(&["-js"]));
    nats.kill();
    let (run, worker) =
        (slow_run(&sandbox, "run", &nats), Background::worker(&sandbox, "a", &nats));
    run.says("Waiting for a server");
    worker.says("Waiting for a server");
    nats.restart();
    worker.says("Working on");
    nats.restart();
    assert!(run.ends(0).contains("Lost the server"));
    matches_local(&sandbox, SLOW, "run");
    nats.becomes_empty();
}

#[test]
#[ignore = "needs nats-server"]
fn a_killed_learner_resumes_and_leaves_nothing_behind() {
    let (sandbox, nats) = (Sandbox::new(), Nats::start(&["-js"]));
    let (run, _worker) =
        (slow_run(&sandbox, "run", &nats), Background::worker(&sandbox, "a", &nats));
    let lines =
        || Some(std::fs::read_to_string(sandbox.path("run/metrics.csv")).ok()?.lines().count());
    eventually("an iteration", || lines().filter(|&lines| lines >= 3));
    drop(run);
    assert!(slow_run(&sandbox, "again", &nats).ends(0).contains("Resuming"));
    matches_local(&sandbox, SLOW, "run");
    nats.becomes_empty();
}

#[test]
#[ignore = "needs nats-server"]
fn a_waiting_run_can_be_stopped_and_does_not_outstay_its_time() {
    let (sandbox, nats) = (Sandbox::new(), Nats::start(&["-js"]));
    let run = slow_run(&sandbox, "run", &nats);
    run.says("Waiting for workers");
    assert!(run.stop().contains("Stopped and saved at iteration 0"));
    nats.becomes_empty();
    let timed = format!("{SLOW} --for 2s --out run --cluster {}", nats.url());
    let log = Background::start(&sandbox, "timed", &timed).ends(1);
    assert!(log.contains("the time ran out while waiting for workers"), "{log}");
}

#[test]
#[ignore = "needs nats-server"]
fn arenas_and_sweeps_give_the_local_results_and_engines_stay_here() {
    let (sandbox, nats) = (Sandbox::new(), Nats::start(&["-js"]));
    let cluster = format!("--cluster {}", nats.url());
    let engine = format!("'uci:{} engine kalah:4x3 minimax:2' --engine-depth 2", crate::CAIRN);
    // No worker is there yet.
    let (_, notes) =
        sandbox.run(&format!("arena kalah:4x3 {engine} random --pairs 2 {cluster}"), "");
    assert!(notes.contains("plays its matches here"), "{notes}");

    let _worker = Background::worker(&sandbox, "a", &nats);
    sandbox.run(&format!("sweep kalah:4x3 --iterations 2 --seeds 1 {TINY} --out s {cluster}"), "");
    let folder = std::fs::read_dir(sandbox.path("s")).unwrap().map(|entry| entry.unwrap().path());
    let folder = folder.into_iter().find(|path| path.join("model.safetensors").exists()).unwrap();
    let folder = folder.to_str().unwrap();
    matches_local(&sandbox, &format!("train kalah:4x3 --iterations 2 {TINY}"), folder);
    for arena in [
        format!("arena kalah:4x3 {folder}@8 minimax:2 mcts:20 perfect random --pairs 7"),
        String::from("arena kalah:4x3 mcts:30 mcts:10 --sprt"),
    ] {
        assert_eq!(sandbox.json(&format!("{arena} {cluster}")), sandbox.json(&arena));
    }
    nats.becomes_empty();
}

#[test]
#[ignore = "needs nats-server"]
fn a_password_keeps_strangers_out_and_is_written_nowhere() {
    let (sandbox, nats) =
        (Sandbox::new(), Nats::start(&["-js", "--user", "ann", "--pass", "hunter2"]));
    let url = |login: &str| format!("nats://{login}127.0.0.1:{}", nats.port);
    let train = format!("train kalah:4x3 --iterations 2 {TINY} --out run --cluster");
    sandbox.refuses(&format!("{train} {}", url("")), "wants a password");
    assert!(!sandbox.path("run").exists());
    let run = Background::start(&sandbox, "run", &format!("{train} {}", url("ann:hunter2@")));
    run.says("Waiting for workers");
    sandbox.refuses(&format!("worker --cluster {}", url("")), "wants a password");
    let guess =
        Background::start(&sandbox, "guess", &format!("worker --cluster {}", url("ann:hunter22@")));
    assert!(guess.ends(2).contains("refused the password"));

    let mut worker = sandbox.command(&format!("worker --cluster {}", url("")));
    worker.env("NATS_USER", "ann").env("NATS_PASSWORD", "hunter2");
    let worker = Background::of(&sandbox, "worker", worker);
    run.ends(0);
    worker.stop();
    let search =
        cairn_testkit::command("grep").args(["-r", "hunter2"]).arg(sandbox.path("")).status();
    assert_eq!(search.unwrap().code(), Some(1));
}

/// The paths of a new self-signed certificate and its key.
fn certificate(sandbox: &Sandbox, constraints: &str) -> [String; 2] {
    let request = format!(
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test \
        -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,{constraints} \
        -keyout key.pem -out cert.pem"
    );
    let made = cairn_testkit::command("openssl")
        .args(request.split_whitespace())
        .current_dir(sandbox.path(""))
        .output();
    assert!(made.unwrap().status.success());
    ["cert.pem", "key.pem"].map(|name| sandbox.path(name).display().to_string())
}

#[test]
#[ignore = "needs nats-server and openssl"]
fn tls_works_with_a_trusted_certificate_alone() {
    let sandbox = Sandbox::new();
    let [cert, key] = certificate(&sandbox, "CA:FALSE");
    let nats = Nats::start(&[
        "-js",
        "--tlsverify",
        "--tlscert",
        &cert,
        "--tlskey",
        &key,
        "--tlscacert",
        &cert,
    ]);
    let cluster = format!("--cluster tls://127.0.0.1:{}", nats.port);
    let start = |name: &str, arguments: &str, variables: &[(&str, &String)]| {
        let mut command = sandbox.command(&format!("{arguments} {cluster}"));
        command.envs(variables.iter().copied());
        Background::of(&sandbox, name, command)
    };
    let all = [("NATS_CA", &cert), ("NATS_CERT", &cert), ("NATS_KEY", &key)];
    for lacking in [&all[..0], &all[..1]] {
        assert!(start("stranger", "worker", lacking).ends(2).contains("securely"));
    }
    let _worker = start("worker", "worker", &all);
    start("arena", "arena kalah:4x3 minimax:2 random --pairs 4", &all).ends(0);
}

#[test]
#[ignore = "needs nats-server"]
fn a_server_without_jetstream_is_refused() {
    let nats = Nats::start(&[]);
    Sandbox::new().refuses(&format!("worker --cluster {}", nats.url()), "nats-server -js");
}

#[test]
fn a_misplaced_url_does_not_show_its_password() {
    let sandbox = Sandbox::new();
    for arguments in [
        "worker nats://ann:hunter2@127.0.0.1",
        "worker --cluster http://ann:hunter2@127.0.0.1",
        "worker --cluster nats://ann:hunter2",
        "arena kalah random nats://ann:hunter2@127.0.0.1",
    ] {
        let log = Background::start(&sandbox, "slip", arguments).ends(2);
        assert!(log.contains("error") && !log.contains("hunter2"), "{log}");
    }
}

#[test]
#[ignore = "needs nats-server"]
fn clean_stops_of_a_worker_cost_nothing() {
    let (sandbox, nats) = (Sandbox::new(), Nats::start(&["-js"]));
    let one_long_job = "--set selfplay.games=64 --set search.simulations=100000";
    let train = format!("{SLOW} {one_long_job} --out run --cluster {}", nats.url());
    let run = Background::start(&sandbox, "run", &train);
    for _ in 0..7 {
        let worker = Background::worker(&sandbox, "a", &nats);
        worker.says("Working on");
        worker.stop();
    }
    assert!(run.stop().contains("Stopped and saved"));
}

fn configured(sandbox: &Sandbox, settings: &str) -> Nats {
    sandbox.write("nats.conf", settings);
    Nats::start(&["-js", "-c", sandbox.path("nats.conf").to_str().unwrap()])
}

fn account(limits: &str) -> String {
    format!("accounts {{ A {{ {limits}, users: [{{user: a, password: b}}] }} }}\nno_auth_user: a")
}

#[test]
#[ignore = "needs nats-server"]
fn a_server_with_tight_limits_gives_the_local_results() {
    for settings in [account("jetstream: {max_consumers: 10}"), String::from("max_payload: 16384")]
    {
        let sandbox = Sandbox::new();
        let nats = configured(&sandbox, &settings);
        let _worker = Background::worker(&sandbox, "a", &nats);
        let arena = "arena kalah:6x4 builtin@0 random --pairs 900";
        let shared = sandbox.json(&format!("{arena} --cluster {}", nats.url()));
        assert_eq!(shared, sandbox.json(arena), "{settings}");
    }
}

#[test]
#[ignore = "needs nats-server"]
fn an_account_that_cannot_be_used_ends_the_wait_with_the_cause() {
    for (limits, cause) in
        [("disabled", "not enabled for account"), ("{max_bytes_required: true}", "max bytes")]
    {
        let sandbox = Sandbox::new();
        let nats = configured(&sandbox, &account(&format!("jetstream: {limits}")));
        assert!(Background::worker(&sandbox, "a", &nats).ends(1).contains(cause));
    }
}

#[test]
#[ignore = "needs nats-server"]
fn the_variables_of_nats_own_tools_are_read() {
    let (sandbox, nats) = (Sandbox::new(), Nats::start(&["-js", "--auth", "hunter2"]));
    let mut worker = sandbox.command("worker");
    worker.env("NATS_URL", nats.url()).env("NATS_USER", "hunter2");
    let _worker = Background::of(&sandbox, "worker", worker);
    let url = format!("nats://hunter2@127.0.0.1:{}", nats.port);
    sandbox.run(&format!("arena kalah:4x3 minimax:2 random --pairs 4 --cluster {url}"), "");
}

#[test]
#[ignore = "needs nats-server and openssl"]
fn a_plain_certificate_is_explained_and_a_handshake_may_come_first() {
    let version = cairn_testkit::command("nats-server").arg("--version").output();
    // Servers before 2.10 know no other order.
    let is_new = version.is_ok_and(|version| !version.stdout.starts_with(b"nats-server: v2.9."));
    let order = if is_new { "handshake_first: true" } else { "" };
    for constraints in ["CA:TRUE", "CA:FALSE"] {
        let sandbox = Sandbox::new();
        let [cert, key] = certificate(&sandbox, constraints);
        let tls = format!("tls {{ cert_file: {cert:?}, key_file: {key:?}, {order} }}");
        let nats = configured(&sandbox, &tls);
        let cluster = format!("--cluster tls://127.0.0.1:{}", nats.port);
        let start = |name: &str, arguments: &str| {
            let mut command = sandbox.command(&format!("{arguments} {cluster}"));
            command.env("NATS_CA", &cert);
            Background::of(&sandbox, name, command)
        };
        let worker = start("worker", "worker");
        if constraints == "CA:TRUE" {
            assert!(worker.ends(2).contains("basicConstraints=critical,CA:FALSE"));
        } else {
            start("arena", "arena kalah:4x3 minimax:2 random --pairs 4").ends(0);
        }
    }
}
