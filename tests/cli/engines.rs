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
#[test]
fn a_faulty_engine_forfeits_and_nothing_of_it_is_left_running() {
    let faults = [
        ("exit 3", "exited"),
        ("echo bestmove Z", "moved illegally"),
        ("sleep 600 & echo $! >> pids; wait", "hung"),
    ];
    for (on_go, reason) in faults {
        let cairn = Sandbox::new();
        let answers = format!("uci) echo uciok;; isready) echo readyok;; go*) {on_go};;");
        cairn.write(
            "engine.sh",
            format!(
                "echo $$ >> pids\nwhile read line; do case $line in {answers} esac; done\nsleep 600"
            ),
        );
        let result = cairn
            .json("arena kalah:6x4 'uci:sh engine.sh' random --pairs 1 --engine-time 1ms --out t");
        assert!(
            result["matches"][0]["losses"] == 2 && result["matches"][0]["forfeits"] == 2,
            "{result}"
        );
        assert!(cairn.rows("t/games.csv").iter().all(|game| game["forfeit"].contains(reason)));
        for pid in cairn.read("pids").lines() {
            let is_gone = || {
                std::fs::read_to_string(format!("/proc/{pid}/stat"))
                    .map_or(true, |stat| stat.contains(") Z"))
            };
            let mut polls =
                (0..500).inspect(|_| std::thread::sleep(std::time::Duration::from_millis(20)));
            assert!(polls.any(|_| is_gone()), "{reason}: {pid} is still running");
        }
    }
}
