use crate::{CAIRN, Sandbox, TINY};

#[test]
fn our_engine_plays_exactly_as_the_player_inside() {
    let cairn = Sandbox::new();
    cairn.run(&format!("train kalah:4x3 --iterations 1 --out run {TINY}"), "");
    for (number, (game, player)) in
        [("kalah:4x3", "run@20"), ("kalah:6x4", "minimax:4"), ("nim:5,12", "perfect")]
            .iter()
            .enumerate()
    {
        let moves = |spec: String, out: String| -> Vec<String> {
            cairn.json(&format!("arena {game} {spec} random --pairs 10 --out {out}"));
            cairn.rows(&format!("{out}/games.csv")).iter().map(|row| row["moves"].clone()).collect()
        };
        let outside = moves(
            format!("\"uci:'{CAIRN}' engine {game} {player}\" --engine-time 1m"),
            format!("outside{number}"),
        );
        assert_eq!(outside, moves(player.to_string(), format!("inside{number}")));
    }
}

#[test]
fn an_engine_is_rated_like_the_player_inside_when_openings_repeat() {
    let elo = |spec: &str| {
        let arena = format!("arena kalah:4x3 {spec} minimax:1 --opening-plies 0 --pairs 9");
        Sandbox::new().json(&arena)["players"][0]["elo_low"].clone()
    };
    let outside = format!("\"uci:'{CAIRN}' engine kalah:4x3 minimax:4\" --engine-time 1m");
    assert_eq!(elo(&outside), elo("minimax:4"));
}

#[test]
fn the_engine_speaks_the_dialect_and_survives_nonsense() {
    let script = "uci\nisready\nsetoption name Hash value 8\nposition startpos moves CF\ngo depth \
        2\n\
        position fen 1-2\ngo\nhello\nposition fen 0-0-0-0-0-1-1-0-0-0-0-0-23-23-S\ngo infinite\nstop\n\
        position fen 0-0-0-0-0-1-1-0-0-0-0-0-23-23-S moves F\ngo movetime 5\n";
    let (output, _) = Sandbox::new().run("engine kalah:6x4 minimax:6", script);
    let moves: Vec<&str> =
        output.lines().filter_map(|line| line.strip_prefix("bestmove ")).collect();
    assert!(
        matches!(moves[..], [north, "0000", "F", "0000"] if ("a"..="f").contains(&north)),
        "{output}"
    );
    for expected in [
        "uciok\n",
        "readyok\n",
        "score cp 0 pv F\n",
        "info string error",
        "unknown command `hello`",
    ] {
        assert!(output.contains(expected), "{expected} in {output}");
    }
}

#[test]
fn stop_ends_a_long_search() {
    let (output, _) =
        Sandbox::new().run("engine kalah:6x6 minimax:100h", "go infinite\nstop\nquit\n");
    assert!(output.lines().last().unwrap().starts_with("bestmove "));
}

#[cfg(unix)]
mod scripts {
    use crate::{CAIRN, Sandbox};

    fn with_script(script: &str) -> Sandbox {
        let cairn = Sandbox::new();
        cairn.write("engine.sh", script);
        cairn
    }

    #[test]
    fn the_score_is_the_best_lines_in_the_engines_own_unit() {
        let script = include_str!("../cases/multipv-score.sh");
        let margin = |script: &str| {
            let analyse = "analyse kalah:6x4 'uci:sh engine.sh option.MultiPV=3'";
            with_script(script).json(analyse)["margin"].as_f64().unwrap()
        };
        assert_eq!(margin(script), 6.0);
        let aalina = script.replace("echo uciok", "echo id name Aalina 1.1; echo uciok");
        assert!((margin(&aalina) - 600.0 / 62.5).abs() < 1e-5);
    }

    #[test]
    fn an_engine_gets_time_to_start() {
        let cairn = with_script(include_str!("../cases/slow-start.sh"));
        let engine = format!("\"uci:sh engine.sh '{CAIRN}'\" --engine-time 1m");
        let result = cairn.json(&format!("arena kalah:6x4 {engine} random --pairs 1"));
        assert_eq!(result["matches"][0]["forfeits"], 0);
    }

    #[test]
    fn the_time_that_an_engine_takes_is_reported() {
        let cairn = with_script(include_str!("../cases/overrun.sh"));
        let engine = format!("\"uci:sh engine.sh '{CAIRN}'\" --engine-time 10ms");
        let (text, _) =
            cairn.run(&format!("arena kalah:4x3 random {engine} --pairs 1 --out t"), "");
        assert!(text.contains("was given 10.0 ms a move, and took"), "{text}");
        let saved: serde_json::Value =
            serde_json::from_str(&cairn.read("t/tournament.json")).unwrap();
        assert_eq!(saved["move_times"].as_array().unwrap().len(), 1);
        // The script sleeps for this long, so no machine is faster.
        assert!(saved["move_times"][0]["mean_seconds"].as_f64() >= Some(0.3), "{saved}");
    }
}

#[cfg(target_os = "linux")]
mod faults {
    use std::process::Child;

    use crate::Sandbox;

    const ENGINE: &str = "'uci:sh engine.sh' --engine-time 1h";
    const HANG: &str = "sleep 600 & echo $! >> pids; touch hung; wait";

    /// An engine that runs `on_go` in place of thinking, and lingers after its input ends.
    fn with_engine(on_go: &str) -> Sandbox {
        let cairn = Sandbox::new();
        let answers = format!("uci) echo uciok;; isready) echo readyok;; go*) {on_go};;");
        cairn.write(
            "engine.sh",
            format!(
                "echo $$ >> pids\nwhile read line; do case $line in {answers} esac; done\nsleep 600"
            ),
        );
        cairn
    }

    fn eventually(mut condition: impl FnMut() -> bool) -> bool {
        for _ in 0..3000 {
            if condition() {
                return true;
            }
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
        false
    }

    fn assert_none_left(cairn: &Sandbox) {
        for pid in cairn.read("pids").lines() {
            let stat = || std::fs::read_to_string(format!("/proc/{pid}/stat"));
            assert!(
                eventually(|| stat().map_or(true, |stat| stat.contains(") Z"))),
                "{pid} is still running"
            );
        }
    }

    #[test]
    fn a_faulty_engine_forfeits_and_nothing_of_it_is_left_running() {
        for (on_go, reason) in [
            ("echo no book >&2; exit 3", "saying: no book"),
            ("echo bestmove Z", "moved illegally"),
            (HANG, "hung"),
        ] {
            let cairn = with_engine(on_go);
            let result = cairn.json(
                "arena kalah:6x4 'uci:sh engine.sh' random --pairs 1 --engine-time 1ms --out t",
            );
            assert!(
                result["matches"][0]["losses"] == 2 && result["matches"][0]["forfeits"] == 2,
                "{result}"
            );
            assert!(
                cairn.rows("t/games.csv").iter().all(|game| game["forfeit"].contains(reason)),
                "{reason}"
            );
            assert_none_left(&cairn);
        }
    }

    /// Starts an arena, and returns once its engine hangs.
    fn hung_arena(cairn: &Sandbox, arena: &str) -> Child {
        let child = cairn.command(arena).spawn().unwrap();
        assert!(eventually(|| cairn.path("hung").exists()));
        child
    }

    /// Presses Ctrl-C, and returns standard output and standard error.
    fn stop(mut child: Child) -> [String; 2] {
        crate::interrupt(&child);
        assert!(eventually(|| child.try_wait().unwrap().is_some()));
        let output = child.wait_with_output().unwrap();
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap())
    }

    #[test]
    fn a_second_arena_is_refused_a_folder_that_is_in_use() {
        let cairn = with_engine(HANG);
        let arena = format!("arena kalah:6x4 random minimax:1 {ENGINE} --pairs 1 --out duo");
        let first = hung_arena(&cairn, &arena);
        cairn.refuses(&arena, "another cairn is writing duo");
        stop(first);
        assert_eq!(cairn.rows("duo/games.csv").len(), 2);
    }

    #[test]
    fn after_a_stop_the_anchor_stays_or_the_change_is_said() {
        let stopped = |anchor: &str| {
            let cairn = with_engine(HANG);
            let players = format!("minimax:2 minimax:1 {ENGINE} random");
            stop(hung_arena(
                &cairn,
                &format!("arena kalah:6x4 {players} --pairs 1 --json {anchor}"),
            ))
        };
        let [result, _] = stopped("--anchor random");
        assert!(result.contains(r#""anchor":"random""#), "{result}");
        let [_, notices] = stopped("");
        assert!(notices.contains("random has not played, so minimax:1 is the anchor"), "{notices}");
    }

    #[test]
    fn ctrl_c_kills_engines_and_keeps_the_finished_matches() {
        let cairn = with_engine(HANG);
        let arena = format!("arena kalah:6x4 random minimax:1 {ENGINE} --pairs 1 --out t");
        stop(hung_arena(&cairn, &arena));
        assert_none_left(&cairn);
        assert_eq!(cairn.lines("replay kalah:6x4 t/games.txt", "").len(), 2);
    }
}
