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
            cairn.json(&format!(
                "arena {game} {spec} random --pairs 10 --engine-time 1m --out {out}"
            ));
            cairn.rows(&format!("{out}/games.csv")).iter().map(|row| row["moves"].clone()).collect()
        };
        let outside =
            moves(format!("\"uci:'{CAIRN}' engine {game} {player}\""), format!("outside{number}"));
        assert_eq!(outside, moves(player.to_string(), format!("inside{number}")));
    }
}

#[test]
fn an_engine_is_rated_like_the_player_inside_when_openings_repeat() {
    let elo = |spec: &str| {
        let arena = format!(
            "arena kalah:4x3 {spec} minimax:1 --opening-plies 0 --pairs 9 --engine-time 1m"
        );
        Sandbox::new().json(&arena)["players"][0]["elo_low"].clone()
    };
    assert_eq!(elo(&format!("\"uci:'{CAIRN}' engine kalah:4x3 minimax:4\"")), elo("minimax:4"));
}

#[test]
fn the_engine_speaks_the_dialect_and_survives_nonsense() {
    let script = "uci\nisready\nsetoption name Hash value 8\nposition startpos moves CF\ngo depth 2\n\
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

#[cfg(target_os = "linux")]
mod faults {
    use crate::Sandbox;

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

    fn eventually(condition: impl Fn() -> bool) -> bool {
        (0..1000)
            .inspect(|_| std::thread::sleep(std::time::Duration::from_millis(20)))
            .any(|_| condition())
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

    #[test]
    fn ctrl_c_kills_engines_and_keeps_the_finished_matches() {
        let cairn = with_engine(HANG);
        let arena = "arena kalah:6x4 random minimax:1 'uci:sh engine.sh' --pairs 1 --engine-time 1h --out t";
        let mut child = cairn.command(arena).spawn().unwrap();
        assert!(eventually(|| cairn.path("hung").exists()));
        crate::interrupt(&child);
        child.wait().unwrap();
        assert_none_left(&cairn);
        assert_eq!(cairn.lines("replay kalah:6x4 t/games.txt", "").len(), 2);
    }
}
