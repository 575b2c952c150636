//! Scaling curves, fits to exact labels, recorded games and forecasts.

use std::path::Path;

use serde_json::Value;

use crate::{Sandbox, TINY};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const MARK: &str = "(exact labels)";

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn total(groups: &Value, field: &str) -> f64 {
    groups.as_array().unwrap().iter().map(|group| number(&group[field])).sum()
}

#[test]
fn each_figure_of_several_budgets_is_that_of_the_single_call() {
    let cairn = Sandbox::new();
    let eval = "eval kalah:6x4 --count 600";
    let players = "builtin random builtin@100,cpuct=3 --simulations 0,2,8,32 --mistakes all.csv";
    let lines = cairn.lines(&format!("{eval} {players}"), "");
    let (evaluations, exponents) = lines.split_at(9);
    for line in [0, 1, 2, 3, 4, 7].map(|index| &evaluations[index]) {
        let player = line["player"].as_str().unwrap();
        assert_eq!(*line, cairn.json(&format!("{eval} {player}")));
    }
    assert!(evaluations[2]["player"] == "builtin@8" && evaluations[2]["simulations"] == 8);
    assert!(exponents.len() == 2 && exponents[1]["player"] == "builtin,cpuct=3");
    let [low, value, high] =
        ["exponent_low", "exponent", "exponent_high"].map(|field| number(&exponents[0][field]));
    assert!(low < value && value < high && value < 0.0, "{}", exponents[0]);

    let mut rows = cairn.rows("runs/eval-kalah-6x4/evaluations.csv");
    rows.retain(|row| row["group"] == "all");
    assert_eq!(rows.len(), evaluations.len());
    for (row, line) in rows.iter().zip(evaluations) {
        let written: f64 = row["accuracy"].parse().unwrap();
        assert!((written - number(&line["accuracy"])).abs() < 1e-12);
    }
    assert!(cairn.read("runs/eval-kalah-6x4/charts/errors-by-search.svg").contains("exponent -0."));
    assert!(cairn.rows("all.csv").iter().any(|row| row["player"] == "builtin@32,cpuct=3"));
}

#[test]
fn budgets_that_mean_nothing_and_the_folders_of_others_are_refused() {
    let cairn = Sandbox::new();
    cairn.refuses("eval kalah:6x4 minimax:2 --simulations 0,8", "no effect without a model");
    cairn.refuses("eval kalah:6x4 builtin --simulations 8,8", "builtin@8 is named twice");
    cairn.refuses("eval kalah:6x4 builtin --simulations 99999999", "at most");
    cairn.run("arena kalah:3x2 random minimax:1 --pairs 1 --out games", "");
    cairn.refuses("eval kalah:3x2 random --out games", "will not overwrite");
    cairn.run("report games --out page", "");
    cairn.refuses("eval kalah:3x2 random --out page", "will not overwrite");
    cairn.run("eval kalah:3x2 random minimax:1 --out results", "");
    cairn.run("eval kalah:3x2 random --out results", "");
    cairn.refuses("report games --out results", "will not overwrite");
}

#[test]
fn errors_are_divided_by_closeness_and_good_moves_and_mistakes_have_their_details() {
    let cairn = Sandbox::new();
    let found = cairn.json("eval kalah:6x4 builtin@0 --count 1000 --mistakes mistakes.csv");
    for groups in [&found["closeness"], &found["good_moves"]] {
        assert_eq!(total(groups, "errors"), number(&found["errors"]));
        assert_eq!(total(groups, "decisive"), number(&found["decisive"]));
    }
    assert_eq!(found["good_moves"][0]["name"], "1 good move");
    let rows = cairn.rows("mistakes.csv");
    let is_close_error = |row: &&std::collections::BTreeMap<String, String>| {
        row["result"] != row["best_result"] && ["1", "2"].contains(&row["best_margin"].as_str())
    };
    assert_eq!(found["closeness"][1]["name"], "won by 1 to 2");
    assert_eq!(found["closeness"][1]["errors"], rows.iter().filter(is_close_error).count());
    for row in &rows {
        let cell = |name: &str| row[name].parse::<f64>().unwrap();
        assert_eq!(cell("best_margin") - cell("margin"), cell("stones_lost"));
        assert!(cell("prior") >= cell("best_prior") && row["stage"].ends_with("stones"));
        let played = format!("{}:{}", row["move"], row["margin"]);
        assert!(row["margins"].split(' ').any(|each| each == played), "{row:?}");
    }
}

#[test]
fn a_budget_in_cpu_time_ends_a_run_and_counts_over_a_sweeps_calls() {
    let cairn = Sandbox::new();
    let train = format!("train kalah:4x3 {TINY} --cpu 300ms --out run");
    let [first, second] = [0, 1].map(|_| number(&cairn.json(&train)["iteration"]));
    assert!(second > first);

    let sweep = format!("sweep kalah:4x3 {TINY} --vary net.width=8,32 --seeds 1 --cpu 1s --jobs 2");
    let runs = cairn.lines(&sweep, "");
    assert!(runs.iter().all(|run| number(&run["cpu_seconds"]) > 0.4), "{runs:?}");
    assert_eq!(runs, cairn.lines(&sweep, ""));
    let sizes = cairn.rows("runs/sweep-kalah-4x3/charts/errors-by-size.csv");
    assert_eq!(sizes.len(), 2);
    for (size, run) in sizes.iter().zip(&runs) {
        let errors: f64 = size["value"].parse().unwrap();
        assert!((errors - 100.0 * (1.0 - number(&run["accuracy"]))).abs() < 0.001);
    }
}

#[test]
fn a_fit_learns_from_labels_and_all_that_comes_of_it_says_so() {
    let cairn = Sandbox::new();
    cairn.run("testset kalah:4x3 --count 3000 --seed 2 --out labels.csv", "");
    let fit = "fit kalah:4x3 --labels labels.csv --set net.width=64 --set train.batch=64";
    let found = cairn.json(&format!("{fit} --out ceiling"));
    assert!(found["folder"] == "ceiling" && number(&found["decisive"]) > 100.0, "{found}");
    assert!(number(&found["accuracy_low"]) > number(&found["chance"]) + 0.1, "{found}");
    let again = cairn.json("eval kalah:4x3 ceiling@0 --positions ceiling/unseen.csv");
    assert!(again["accuracy"] == found["accuracy"] && again["exact_labels"] == true, "{again}");
    cairn.refuses(&format!("{fit} --set search.simulations=5"), "no effect in a fit");

    let train = format!("train kalah:4x3 {TINY} --set net.width=64");
    cairn.run(&format!("{train} --from ceiling --out child --iterations 1"), "");
    cairn.run("train child --iterations 2 --set exact_labels=false", "");
    cairn.run(&format!("{train} --from child --out grandchild --iterations 0"), "");
    cairn.run(&format!("{train} --out clean --iterations 1"), "");
    cairn.refuses(&format!("{fit} --out clean"), "will not overwrite");
    std::fs::copy(cairn.path("child/model.safetensors"), cairn.path("copy.safetensors")).unwrap();
    for (model, is_marked) in
        [("ceiling", true), ("copy.safetensors", true), ("grandchild", true), ("clean", false)]
    {
        for command in [
            format!("eval kalah:4x3 {model}@0 --count 20"),
            format!(
                "arena kalah:4x3 {model}@0 random --pairs 1 --anchor {model}@0 --out {model}-t"
            ),
        ] {
            assert_eq!(cairn.run(&command, "").0.contains(MARK), is_marked, "{command}");
        }
    }
    assert!(cairn.run("status child", "").0.contains(MARK));
    assert!(cairn.read("child/report.html").contains(MARK));
    cairn.run("report clean ceiling --out both", "");
    assert!(cairn.read("both/charts/errors.csv").contains(&format!("ceiling {MARK}")));

    let edited = cairn.read("child/config.toml").replace("labels = true", "labels = false");
    cairn.write("child/config.toml", edited);
    cairn.refuses("train child --iterations 3", "cannot be unset");
    cairn.write("few.txt", "3-3-3-3-3-3-3-3-0-0-S");
    cairn.refuses("fit kalah:4x3 --labels few.txt", "too few");
}

#[test]
fn no_shipped_model_saw_exact_labels() {
    let mut checked = 0;
    for entry in std::fs::read_dir(Path::new(ROOT).join("models")).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|ending| ending == "safetensors") {
            assert!(!cairn::Model::load(&path).unwrap().saw_exact_labels(), "{path:?}");
            checked += 1;
        }
    }
    assert!(checked >= 5);
}

#[test]
fn a_player_agrees_with_its_own_games_and_perfect_play_names_their_winners() {
    let cairn = Sandbox::new();
    let arena = "arena nim:3,4,6 perfect perfect --pairs 1 --opening-plies 0 --out nim";
    cairn.run(arena, "");
    let own = cairn.json("eval nim:3,4,6 perfect --records nim/games.txt");
    assert!(own["move_agreement"] == 1.0 && own["winner_accuracy"] == 1.0, "{own}");
    assert_eq!(total(&own["stages"], "positions"), number(&own["positions"]));
    let random = cairn.json("eval nim:3,4,6 random --records nim/games.txt");
    assert!(random["winner_accuracy"].is_null());

    // South leads after each first move, and moves again after the first of each game.
    cairn.write("games.txt", "3 6 2 1-0\n3 6 2 0-1\n3 6 2 1/2-1/2\n3 6 2 1-0\n3 3 3\n");
    let ended = cairn.feed("eval kalah:6x4 minimax:1 --records games.txt --json", "");
    let found: Value = serde_json::from_slice(&ended.stdout).unwrap();
    assert!(
        ended.status.code() == Some(2) && String::from_utf8_lossy(&ended.stderr).contains("game 5")
    );
    assert!(found["games"] == 4 && found["positions"] == 12 && found["decided"] == 9, "{found}");
    assert!((number(&found["winner_accuracy"]) - 2.0 / 3.0).abs() < 1e-9, "{found}");
    cairn.refuses("eval kalah:6x4 random --records games.txt --count 5", "--count");
}

#[test]
fn status_rates_a_run_in_any_game_and_forecasts_a_long_one() {
    let cairn = Sandbox::new();
    let train = format!("train {TINY} --set evaluation.positions=0 --iterations 1");
    cairn.run(&format!("{train} kalah:6x4 --out shipped"), "");
    cairn.run(&format!("{train} oware:4x3 --out other"), "");
    let [shipped, other, logged] =
        ["shipped", "other", "shipped --pairs 0"].map(|run| cairn.json(&format!("status {run}")));
    assert!(
        shipped["rating"]["against"] == "builtin@32" && number(&shipped["rating"]["elo"]) < 0.0
    );
    for status in [&other, &logged] {
        assert!(status["rating"]["elo"].is_f64() && status["rating"]["against"] != "builtin@32");
    }
    assert!(shipped["forecast"].is_null() && cairn.run("status other", "").0.contains("too short"));

    let night = format!("status '{ROOT}/runs/example-night'");
    let forecast = &cairn.json(&night)["forecast"];
    for measure in ["errors", "search_errors", "elo"] {
        let [low, value, high] =
            ["low", "value", "high"].map(|end| number(&forecast[measure]["gain"][end]));
        assert!(low < value && value < high && value > 0.0, "{forecast}");
    }
    assert!(cairn.run(&night, "").0.contains("errors alone"));
}
