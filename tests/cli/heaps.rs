//! Games in which a move may split a heap.

use crate::Sandbox;

#[test]
fn every_command_works_for_an_octal_game() {
    for game in ["kayles:4,5", "octal:0.156:5,6:misere", "grundy:7,8"] {
        let cairn = Sandbox::new();
        cairn.run(&format!("train {game} --iterations 2 --out run"), "");
        assert_eq!(cairn.json(&format!("eval {game} perfect"))["accuracy"], 1.0);
        cairn.run(&format!("arena {game} run@8 random --pairs 2 --out t"), "");
        assert_eq!(cairn.lines(&format!("replay {game} t/games.txt"), "").len(), 4);
        let exploited = cairn.json(&format!("exploit {game} perfect --seat second"));
        assert_eq!(exploited["verdict"], "optimal");
        let engine = format!("'uci:{} engine {game} perfect'", crate::CAIRN);
        let [inside, outside] = ["perfect", &engine]
            .map(|player| cairn.json(&format!("analyse {game} {player}"))["move"].clone());
        assert_eq!(inside, outside);
        for command in
            ["solve {} --moves", "perft {} 3", "prove {} --out p", "review {} run@8 t/games.txt"]
        {
            cairn.run(&command.replace("{}", game), "");
        }
    }
}

#[test]
fn a_run_learns_positions_that_it_never_saw_and_grows_to_larger_heaps() {
    let cairn = Sandbox::new();
    let held_out = "--set selfplay.held_out=0.1 --set evaluation.pairs=0";
    cairn.run(&format!("train kayles:12,12,12 --iterations 4 {held_out} --out run"), "");
    let rows = cairn.rows("run/accuracy.csv");
    let is_held_out = |row: &&std::collections::BTreeMap<String, String>| {
        row["group"] == "held out" && row["simulations"] == "0"
    };
    let accuracies: Vec<f64> =
        rows.iter().filter(is_held_out).map(|row| row["accuracy"].parse().unwrap()).collect();
    assert!(accuracies[0] < 0.7 && accuracies[accuracies.len() - 1] > 0.95, "{accuracies:?}");
    assert!(cairn.read("run/report.html").contains("13 of 13 agree with their Grundy numbers"));

    let evaluation = cairn.json("eval kayles:12,12,12 run@0");
    let groups = evaluation["heaps"].to_string();
    assert!(["heaps", "largest", "Grundy"].iter().all(|name| groups.contains(name)), "{groups}");

    cairn.run("train kayles:15,15 --from run --iterations 0 --out larger", "");
    let value =
        |game: &str, run: &str| cairn.json(&format!("analyse {game} {run}@0 5,6"))["value"].clone();
    assert_eq!(value("kayles:15,15", "larger"), value("kayles:12,12,12", "run"));
}

#[test]
fn large_heaps_are_learned_and_explained() {
    let cairn = Sandbox::new();
    let quiet = "--set evaluation.pairs=0 --set evaluation.positions=0";
    cairn.run(&format!("train dawson:40,40 --iterations 10 {quiet} --out run"), "");
    assert_eq!(cairn.rows("run/metrics.csv")[10]["settled_heap"], "40");
    let evaluation = cairn.json("eval dawson:40,40,40,40,40,40 run@0 --count 200");
    assert!(evaluation["won_accuracy"] == 1.0 && evaluation["lost_accuracy"] == 1.0);
    let found = cairn.json("explain dawson:40,40 run --out page");
    assert_eq!(found["classes"].as_array().unwrap()[..8], [0, 1, 1, 2, 0, 3, 1, 1]);
    assert!(found["first_disagreement"].is_null() && found["period"].is_null(), "{found}");
    assert!(cairn.read("page/report.html").contains("agree with the Grundy numbers"));

    // One iteration reaches only the smallest heaps.
    let game = "nim:20,20:take=1,3,4";
    cairn.run(&format!("train {game} --iterations 1 {quiet} --out short"), "");
    assert_eq!(cairn.json(&format!("explain {game} short"))["first_disagreement"], 6);
    cairn.run("train short --iterations 6", "");
    let found = cairn.json(&format!("explain {game} short"));
    assert!(found["period"] == 7 && found["period_start"] == 0, "{found}");

    cairn.refuses("explain kayles:9 run", "trained on dawson");
    cairn.refuses("explain kalah:6x4 builtin", "only a `heaps` network");
}

#[test]
fn the_alphazero_preset_gets_no_help() {
    let cairn = Sandbox::new();
    cairn.run(
        "train nim:1,2 --preset alphazero --iterations 1 --set selfplay.games=4 --out run",
        "",
    );
    let row = &cairn.rows("run/metrics.csv")[1];
    assert_eq!((&row["games"][..], &row["settled_heap"][..]), ("4", ""));
}

#[test]
fn a_run_with_many_positions_to_test_is_evaluated_less_often() {
    let evaluated = |game: &str| {
        let cairn = Sandbox::new();
        let quick = "--set evaluation.pairs=0";
        cairn.run(&format!("train {game} --iterations 4 {quick} --out run"), "");
        let mut iterations: Vec<String> =
            cairn.rows("run/accuracy.csv").iter().map(|row| row["iteration"].clone()).collect();
        iterations.dedup();
        iterations
    };
    assert_eq!(evaluated("nim:9,9"), ["0", "1", "2", "3", "4"]);
    assert_eq!(evaluated("nim:9,9,9,9,10"), ["0", "1", "2", "4"]);
}

#[test]
fn sizes_share_a_class_only_if_the_network_gives_their_sums_one_winner() {
    let cairn = Sandbox::new();
    let game = "dawson:9,9,9:misere";
    let quiet = "--set evaluation.pairs=0 --set evaluation.positions=0";
    cairn.run(&format!("train {game} --iterations 5 {quiet} --out run"), "");
    let page = cairn.read("run/report.html");
    let table = page.split_once("treats alike").unwrap().1.split_once("</table>").unwrap().0;
    let mut compared = 0;
    for row in table.split("<tr><td>").skip(1) {
        let mut verdicts = Vec::new();
        for size in row.split_once('<').unwrap().0.split(' ') {
            let sums: String = (1..=9)
                .flat_map(|a| (0..=a).map(move |b| (a, b)))
                .map(|(a, b)| format!("{size},{a},{b}\n"))
                .collect();
            let answers = cairn.lines(&format!("analyse {game} run@0 --positions -"), &sums);
            verdicts.push(
                answers
                    .iter()
                    .map(|answer| answer["value"].as_f64() > Some(0.0))
                    .collect::<Vec<bool>>(),
            );
        }
        assert!(verdicts.iter().all(|own| *own == verdicts[0]), "{row}");
        compared += verdicts.len() - 1;
    }
    assert!(compared > 0, "{table}");
}
