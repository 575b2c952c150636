//! What earlier versions stored. A fixture is never edited: a new format adds a folder.

use std::fs;
use std::path::Path;

use crate::Sandbox;

pub fn copy(from: &Path, to: &Path) {
    if from.is_file() {
        fs::copy(from, to).unwrap();
        return;
    }
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        copy(&entry.path(), &to.join(entry.file_name()));
    }
}

fn each_version(check: impl Fn(&Sandbox)) {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
    let folders: Vec<_> = fs::read_dir(fixtures)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_dir())
        .collect();
    assert!(!folders.is_empty());
    for folder in folders {
        let cairn = Sandbox::new();
        copy(&folder, &cairn.path(""));
        check(&cairn);
    }
}

#[test]
fn stored_models_give_the_moves_and_values_that_they_gave() {
    each_version(|cairn| {
        let rows = cairn.rows("opinions.csv");
        assert!(rows.len() >= 4);
        for row in rows {
            let opinion = cairn.json(&format!("analyse {} {}@0", row["game"], row["model"]));
            let gap = opinion["value"].as_f64().unwrap() - row["value"].parse::<f64>().unwrap();
            assert!(opinion["move"] == row["move"] && gap.abs() < 1e-4, "{row:?} {opinion}");
        }
    });
}

#[test]
fn a_stored_run_resumes_whole() {
    each_version(|cairn| {
        let logs = ["run/metrics.csv", "run/arena.csv", "run/accuracy.csv", "run/changes.csv"];
        let before = logs.map(|log| cairn.rows(log));
        let last = before[0].len() - 1;
        let (_, notes) =
            cairn.run(&format!("train run/config.toml --out run --iterations {}", last + 1), "");
        // Anything else before it would be a fallback, a lost buffer or a changed setting.
        let first = notes.lines().next();
        assert_eq!(first, Some(format!("Resuming after iteration {last}.").as_str()), "{notes}");
        for (log, rows) in logs.iter().zip(&before) {
            let after = cairn.rows(log);
            assert!(!rows.is_empty() && after.len() >= rows.len());
            assert!(
                rows.iter()
                    .zip(after)
                    .all(|(old, new)| old.iter().all(|(name, cell)| new[name] == *cell)),
                "{log}"
            );
        }
        let metrics = cairn.rows("run/metrics.csv");
        let count = |row: usize, name: &str| metrics[row][name].parse::<u64>().unwrap();
        assert!(
            count(last + 1, "steps") > count(last, "steps")
                && count(last + 1, "buffer") > count(last + 1, "samples")
        );
    });
}

#[test]
fn a_copy_of_a_stored_runs_settings_starts_a_new_run() {
    each_version(|cairn| {
        cairn.write("mine.toml", cairn.read("run/config.toml"));
        cairn.run("train mine.toml --iterations 0 --out new", "");
        assert_eq!(cairn.json("status new")["game"], cairn.json("status run")["game"]);
    });
}

#[test]
fn a_stored_tournament_and_run_are_reported() {
    each_version(|cairn| {
        cairn.run("report run tournament --out report", "");
        assert!(
            ["1-accuracy", "2-ratings"]
                .iter()
                .all(|chart| cairn.path(&format!("report/charts/{chart}.svg")).exists())
        );
        assert_eq!(cairn.lines("replay oware:3x2 tournament/games.ogn", "").len(), 4);
    });
}

#[test]
fn a_stored_certificate_holds() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/v2/kalah.proof");
    assert_eq!(Sandbox::new().json(&format!("verify '{path}'"))["valid"], true);
}
