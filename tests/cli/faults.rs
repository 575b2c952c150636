//! Input as people really have it. The files are in `tests/cases`.

use serde_json::json;

use crate::{Sandbox, TINY};

pub fn with_cases() -> Sandbox {
    let cairn = Sandbox::new();
    for case in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases")).unwrap() {
        let case = case.unwrap();
        if case.path().is_file() {
            std::fs::copy(case.path(), cairn.path("").join(case.file_name())).unwrap();
        }
    }
    cairn
}

#[test]
fn a_setting_with_no_effect_is_named_and_is_not_swept() {
    let cairn = with_cases();
    let (_, notes) = cairn.run("train inert-setting.toml --iterations 1", "");
    assert!(notes.contains("search.cpuct has no effect, since search.kind"), "{notes}");
    let puct = format!("train kalah:3x2 {TINY} --iterations 1 --set search.kind=puct");
    let (_, notes) = cairn.run(&format!("{puct} --set search.considered=3"), "");
    assert!(notes.contains("search.considered has no effect, since search.kind"), "{notes}");
    cairn.refuses("sweep kalah:4x3 --vary search.cpuct=0.5,4 --iterations 1", "search.kind");
}

#[test]
fn a_presets_spare_settings_get_no_warning_but_the_users_do() {
    let cairn = Sandbox::new();
    let plain = format!(
        "train kalah:3x2 --preset alphazero {TINY} --iterations 1 --set search.simulations=4"
    );
    let (_, notes) = cairn.run(&plain, "");
    assert!(!notes.contains("has no effect"), "{notes}");
    let (_, notes) = cairn.run(&format!("{plain} --out other --set selfplay.varied_starts=0"), "");
    assert!(notes.contains("selfplay.varied_starts has no effect"), "{notes}");
}

#[test]
fn a_runs_own_settings_file_resumes_it() {
    let cairn = with_cases();
    cairn.run("train resume-folder.toml --out mine --iterations 1", "");
    let (_, notes) = cairn.run("train mine/config.toml --iterations 2", "");
    assert!(notes.starts_with("Resuming after iteration 1."), "{notes}");
    assert!(cairn.rows("mine/metrics.csv").len() == 3 && !cairn.path("runs").exists());
}

#[test]
fn what_is_refused_names_its_cause() {
    let cairn = with_cases();
    cairn.write("on.txt", "0-0-0-0-0-1-1-1-0-0-0-1-23-21-S moves Fb\n");
    for (arguments, cause) in [
        ("train setting-as-title.toml", "line 1, `lr: 0.001`, is not TOML"),
        ("replay kalah:6x4 hyphen-moves.txt", "put spaces between moves"),
        ("solve nim:1,3,5,7 --positions csv-cells.csv", "line 3: `#N/A`"),
        ("replay togyzkumalak legacy-encoding.pgn", "--encoding"),
        ("solve oware '4S,4S,4S,4S,4S,4S/4S,4S,4S,4S,4S,4S 0 0 S 1'", "PlayStrategy's FEN"),
        ("replay oware wrong-cause.txt", "move 7"),
        ("replay oware on.txt", "South has a majority, with 25"),
        ("train wrong-hint.toml", "`oware`"),
        ("train dawsons-kayles.toml", "`octal:0.07`"),
        ("solve 'Dawson’s Kayles:4'", "`octal:0.07`"),
        ("solve treblecross", "`octal:0.007`"),
        ("solve officers:9", "`octal:0.6`"),
        ("solve abapa", "`oware`"),
        ("solve 'toguz korgool'", "`togyzkumalak`"),
        ("solve тогызкумалак", "`togyzkumalak`"),
        ("train kalah --set num_simulations=1", "`search.simulations`"),
        ("train kalah --set train.lr=1", "`train.learning_rate`"),
        ("train kalah --set cpuct=1", "`search.cpuct`"),
        ("train nim:30000 --set net.kind=mlp --set net.width=4096", "limit"),
    ] {
        cairn.refuses(arguments, cause);
    }
}

#[test]
fn records_are_read_whole() {
    let cairn = with_cases();
    for (arguments, plies, score) in [
        ("togyzkumalak semicolon.txt", 6, [14, 5]),
        ("togyzkumalak legacy-encoding.pgn --encoding windows-1251", 6, [14, 5]),
        ("togyzkumalak typed-result.txt", 6, [14, 5]),
        ("togyzkumalak unmarked-tuzdyk.txt", 6, [14, 5]),
        ("oware repetition-gather.ogn", 71, [23, 25]),
    ] {
        let game = cairn.json(&format!("replay {arguments}"));
        assert_eq!([&game["plies"], &game["score"]], [&json!(plies), &json!(score)], "{arguments}");
    }
    let position = |arguments: &str| cairn.json(arguments)["position"].clone();
    for command in ["replay oware", "analyse oware minimax:1 --positions"] {
        let reached = position(&format!("{command} suite-line.suite"));
        assert_eq!(reached, "1-7-3-1-8-7-6-1-6-6-0-2-0-0-S");
    }
    assert_eq!(position("replay oware playstrategy.pgn"), position("analyse oware random CfA"));
}

#[test]
fn results_and_names_are_kept() {
    let cairn = with_cases();
    let recorded =
        |file: &str| cairn.json(&format!("replay togyzkumalak {file}"))["recorded_result"].clone();
    assert_eq!(recorded("typed-result.txt"), "1-0");
    for (typed, meant) in [("0,5-0,5", "1/2-1/2"), ("1:0", "1-0")] {
        cairn.write("tag.pgn", format!("[Result \"{typed}\"]\n\n1. 32 98\n"));
        cairn.write("end.pgn", format!("1. 32 98 {typed}\n"));
        assert_eq!([recorded("tag.pgn"), recorded("end.pgn")], [meant, meant]);
    }
    cairn.write("games.csv", "white,black,result,moves\nAsel,Bolat,1-0,32 98\n");
    assert_eq!(recorded("games.csv"), "1-0");
    let (review, _) = cairn.run("review togyzkumalak minimax:2 games.csv", "");
    assert!(review.contains("Asel") && review.contains("Bolat"), "{review}");
    cairn.write("games.csv", "white,black,result,moves\nAsel,Bolat\n");
    cairn.refuses("replay togyzkumalak games.csv", "line 2");
}

#[test]
fn a_board_typed_in_sowing_order_shows_its_stores() {
    let (shown, _) = with_cases().run("analyse kalah:6x4 minimax:4 --positions ring-order.txt", "");
    assert!(shown.contains("South's store 4, North's 0"), "{shown}");
}

#[test]
fn names_stay_text_in_a_terminal_and_in_a_spreadsheet() {
    let cairn = Sandbox::new();
    cairn.write("game.pgn", "[White \"a\u{1b}[2Jb\"]\n[Black \"c\"]\n\n1. 32 98 *\n");
    let (review, _) = cairn.run("review togyzkumalak minimax:2 game.pgn", "");
    assert!(review.contains("[2Jb") && !review.contains('\u{1b}'), "{review}");
    cairn.run(&format!("train kalah:3x2 {TINY} --iterations 1 --out 'a;=2+2'"), "");
    cairn.run("arena kalah:3x2 'a;=2+2@0' random --pairs 1 --out t", "");
    assert!(cairn.read("t/matches.csv").contains("\"a;'=2+2@0\""));
}

#[test]
fn a_record_with_very_many_tags_is_refused() {
    let cairn = Sandbox::new();
    let tags: String = (0..200_000).map(|number| format!("[Tag{number} \"x\"]\n")).collect();
    cairn.write("tags.pgn", tags + "\n1. 32 98 *\n");
    cairn.refuses("replay togyzkumalak tags.pgn", "at most 200 tags");
}

#[test]
fn each_oware_game_also_has_a_file_of_its_own() {
    let cairn = Sandbox::new();
    cairn.run("arena oware random minimax:1 --pairs 2 --out t", "");
    let files: Vec<_> = std::fs::read_dir(cairn.path("t/games-ogn")).unwrap().flatten().collect();
    assert_eq!(files.len(), 4);
    for file in files {
        assert!(
            cairn.json(&format!("replay oware {}", file.path().display()))["winner"].is_string()
        );
    }
}

#[test]
fn the_engine_follows_uci() {
    let cairn = with_cases();
    let moves = |player: &str, script: &str| -> Vec<String> {
        let (output, _) = cairn.run(&format!("engine {player}"), script);
        assert!(!output.contains("error"), "{output}");
        output.lines().filter_map(|line| line.strip_prefix("bestmove ")).map(Into::into).collect()
    };
    assert_eq!(moves("kalah:6x4 builtin@50", "go searchmoves A\ngo searchmoves B\n"), ["A", "B"]);
    assert_eq!(moves("kalah:6x4 minimax:4", &cairn.read("uci-go.txt")), ["C"]);
    // Each of these would think for an hour if it missed its cue.
    for player in ["builtin@1h", "minimax:1h", "alphabeta:1h", "mcts:1h"] {
        for (script, count) in [
            (cairn.read("uci-clock.txt").as_str(), 1),
            ("go movetime 10.0\n", 1),
            ("go ponder movetime 10\nponderhit\n", 1),
            ("go infinite\ngo movetime 10\n", 2),
        ] {
            assert_eq!(moves(&format!("kalah:6x6 {player}"), script).len(), count, "{script}");
        }
    }
}

#[cfg(unix)]
mod processes {
    use std::process::Child;
    use std::time::Duration;

    use cairn_testkit::nats::eventually;
    use rustix::process::{Pid, Signal, kill_process};

    use crate::{Sandbox, TINY, interrupt};

    fn signal(child: &Child, signal: Signal) {
        kill_process(Pid::from_child(child), signal).unwrap();
    }

    fn wait_for(cairn: &Sandbox, file: &str) {
        eventually(file, || cairn.path(file).exists().then_some(()));
    }

    /// An engine that logs what it is sent, and runs `on_go` before it sows its first pit.
    fn write_engine(cairn: &Sandbox, on_go: &str) {
        let options = "echo option name Hash type spin default 1 min 1 max 99; \
            echo option name EngineTurn type combo default south var south var north";
        let script = format!(
            "while read line; do echo \"$line\" >> sent; case $line in uci) {options}; echo \
             uciok;; \
            isready) echo readyok;; go*) {on_go}; echo bestmove A;; esac; done"
        );
        cairn.write("engine.sh", script);
    }

    #[test]
    fn an_engine_is_given_what_aalina_needs() {
        let cairn = Sandbox::new();
        write_engine(&cairn, "echo info depth 3 score cp 2500 pv A");
        let opinion = cairn.json("analyse oware 'uci:sh engine.sh option.Hash=7' --engine-depth 3");
        assert!(opinion["value"] == 1.0 && opinion["margin"].is_null(), "{opinion}");
        let sent = cairn.read("sent");
        for line in ["name Hash value 7", "name EngineTurn value south", "go depth 3 movetime "] {
            assert!(sent.contains(line), "{line} in {sent}");
        }
    }

    #[test]
    fn a_pause_does_not_make_an_engine_late() {
        let cairn = Sandbox::new();
        write_engine(&cairn, "touch asked; until [ -e free ]; do sleep 0.01; done");
        let mut command = cairn.command("analyse oware 'uci:sh engine.sh' --engine-time 1ms");
        let child = command.spawn().unwrap();
        wait_for(&cairn, "asked");
        signal(&child, Signal::STOP);
        std::thread::sleep(Duration::from_secs(5));
        signal(&child, Signal::CONT);
        cairn.write("free", "");
        assert!(child.wait_with_output().unwrap().status.success());
    }

    #[test]
    fn a_run_whose_folder_was_replaced_stops_and_harms_nothing() {
        let cairn = Sandbox::new();
        let first = cairn.command(&format!("train kalah:3x2 {TINY} --out run")).spawn().unwrap();
        wait_for(&cairn, "run/model.safetensors");
        signal(&first, Signal::STOP);
        std::fs::rename(cairn.path("run"), cairn.path("moved")).unwrap();
        cairn.run(&format!("train kalah:3x2 {TINY} --out run --seed 2 --iterations 2"), "");
        let files = ["run/model.safetensors", "run/metrics.csv"];
        let contents = || files.map(|file| std::fs::read(cairn.path(file)).unwrap());
        let before = contents();
        signal(&first, Signal::CONT);
        let ended = first.wait_with_output().unwrap();
        assert!(
            !ended.status.success() && String::from_utf8_lossy(&ended.stderr).contains("moved")
        );
        assert!(contents() == before && !cairn.path("run/failure.txt").exists());
    }

    #[test]
    fn an_interrupted_tournament_is_reported_and_resumes() {
        let cairn = Sandbox::new();
        let arena = "arena kalah:6x4 random minimax:1 mcts:300 --pairs 60 --threads 1 --out";
        let child = cairn.command(&format!("{arena} cut")).spawn().unwrap();
        wait_for(&cairn, "cut/games.csv");
        interrupt(&child);
        let table = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
        assert!(table.contains("Elo"), "{table}");
        cairn.run("report cut --out report", "");
        assert_eq!(cairn.json(&format!("{arena} cut")), cairn.json(&format!("{arena} whole")));
        assert_eq!(cairn.read("cut/games.csv"), cairn.read("whole/games.csv"));
    }

    #[test]
    fn a_run_under_nohup_outlives_a_hangup() {
        let cairn = Sandbox::new();
        let arguments = format!("train kalah:3x2 {TINY} --out run --iterations 40");
        let mut nohup = cairn_testkit::command("nohup");
        nohup.arg(crate::CAIRN).args(arguments.split_whitespace()).current_dir(cairn.path(""));
        nohup.env("XDG_CACHE_HOME", cairn.path("cache")).stdout(std::process::Stdio::null());
        let mut child = nohup.stderr(std::process::Stdio::null()).spawn().unwrap();
        wait_for(&cairn, "run/model.safetensors");
        signal(&child, Signal::HUP);
        assert!(child.wait().unwrap().success());
        assert_eq!(cairn.rows("run/metrics.csv").len(), 41);
    }
}
