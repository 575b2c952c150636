use std::fs;
use std::path::{Path, PathBuf};

use cairn_io::to_csv;
use cairn_run::{ArenaRow, CONFIG, Config, Log, MetricsRow};
use cairn_stats::Interval;

use crate::curves::merged;
use crate::figure::{Figure, Plot, Rendered};
use crate::lines::{self, Lines, Series};
use crate::report::Report;
use crate::work::{Work, XAxis};

fn curve(points: &[(f64, f64)]) -> Vec<lines::Point> {
    points.iter().map(|&(x, y)| (Work([x; 5]), Interval::exactly(y))).collect()
}

fn chart(name: &str, points: &[(f64, f64)]) -> Option<Rendered> {
    let lines = Lines::new("y", &[], vec![Series::curve(name, 0, curve(points))])?;
    Some(
        Figure {
            name: "test",
            title: "Title".into(),
            note: String::new(),
            plot: Plot::Lines(lines),
        }
        .render()
        .unwrap(),
    )
}

/// A run with a match against `opponent` after each iteration.
fn write_log<T: Log>(folder: &Path, rows: &[T]) -> std::io::Result<()> {
    fs::write(folder.join(T::FILE), to_csv(rows, true))
}

fn fake_run(folder: &Path, config: &Config, iterations: u64, opponent: &str) -> PathBuf {
    fs::create_dir_all(folder).unwrap();
    fs::write(folder.join(CONFIG), config.to_toml()).unwrap();
    let metrics = |iteration| {
        let mut row = MetricsRow::default();
        (row.iteration, row.seconds, row.loss, row.policy_loss) =
            (iteration, iteration as f64, Some(1.0), Some(1.0));
        row
    };
    let arena = |iteration| {
        let mut row = ArenaRow::default();
        (row.iteration, row.opponent, row.wins, row.losses) = (iteration, opponent.into(), 8, 2);
        row.pairs = "WW:3 WL:2".parse().unwrap();
        row
    };
    write_log(folder, &(0..iterations).map(metrics).collect::<Vec<_>>()).unwrap();
    write_log(folder, &(0..iterations).map(arena).collect::<Vec<_>>()).unwrap();
    folder.to_owned()
}

fn page(folders: &[PathBuf], out: &Path) -> String {
    fs::read_to_string(Report::new(folders).write(out).unwrap()).unwrap()
}

#[test]
fn one_row_constant_and_wild_data_give_a_chart_and_no_data_gives_none() {
    let wild = [(0.0, f64::NAN), (1.0, f64::INFINITY), (2.0, 1e300), (3.0, 1e-300)];
    for points in
        [&[(0.0, 0.0)][..], &[(5.0, 3.0), (5.0, 3.0)], &[(0.0, 1.0), (9.0, 1.0 + 1e-15)], &wild]
    {
        let chart = chart("a", points).unwrap();
        let csv = String::from_utf8(chart.csv).unwrap();
        assert!(
            chart.svg.contains("<circle") && !csv.contains("NaN") && !csv.contains("inf"),
            "{points:?}"
        );
    }
    assert!(chart("a", &[]).is_none() && chart("a", &wild[..3]).is_none());
}

#[test]
fn labels_are_drawn_into_the_png_with_the_built_in_font() {
    let [one, other] = ["one", "other"].map(|name| chart(name, &[(1.0, 1.0)]).unwrap().png);
    assert!(one.starts_with(b"\x89PNG") && one != other);
}

#[test]
fn seeds_merge_into_their_mean_and_range() {
    let band = merged(vec![
        curve(&[(0.0, 0.0), (10.0, 10.0)]),
        curve(&[(0.0, 2.0), (4.0, 8.0), (20.0, 8.0)]),
    ]);
    let expected = [
        (0.0, 1.0, 0.0, 2.0),
        (4.0, 6.0, 4.0, 8.0),
        (10.0, 9.0, 8.0, 10.0),
        (15.0, 9.0, 8.0, 10.0),
    ];
    let band: Vec<_> =
        band.into_iter().map(|(x, y)| (x.on(XAxis::Seconds), y.value, y.low, y.high)).collect();
    assert_eq!(band, expected);
}

#[test]
fn a_band_ends_at_the_seeds_results_however_fast_each_ran() {
    let seed = |pace: f64, last: f64| -> Vec<lines::Point> {
        [(0.0, 0.0), (10.0, last)]
            .map(|(iteration, y)| {
                (Work([pace * iteration, 0.0, iteration, 0.0, 0.0]), Interval::exactly(y))
            })
            .into()
    };
    let (x, y) = *merged(vec![seed(1.0, 32.0), seed(2.0, 33.0), seed(3.0, 37.0)]).last().unwrap();
    assert_eq!((x.on(XAxis::Seconds), y), (20.0, Interval { value: 34.0, low: 32.0, high: 37.0 }));
}

#[test]
fn an_empty_run_gets_a_page_that_says_so() {
    let folder = tempfile::tempdir().unwrap();
    let run = fake_run(folder.path(), &Config::general("kalah:6x4".into()), 0, "random");
    assert!(page(&[run], folder.path()).contains("No iteration has been logged yet"));
}

#[test]
fn a_long_run_that_is_being_written_gives_small_charts() {
    let folder = tempfile::tempdir().unwrap();
    let run = fake_run(folder.path(), &Config::general("kalah:6x4".into()), 100_000, "random");
    for (file, torn) in [
        ("metrics.csv", "100000,1000"),
        ("arena.csv", "100000,random,1,0,1,2,0,WL:1,,\n100001,ran"),
    ] {
        fs::write(run.join(file), fs::read_to_string(run.join(file)).unwrap() + torn).unwrap();
    }
    let page = page(&[run], folder.path());
    assert!(
        page.contains("99,999") && page.contains("training time (hours)") && page.len() < 300_000
    );
}

#[test]
fn names_stay_text_and_only_differing_settings_are_listed() {
    let folder = tempfile::tempdir().unwrap();
    let base = Config::general("kalah:6x4".into());
    let mut wide = base.clone();
    wide.net.width = 256;
    let mut reseeded = base.clone();
    reseeded.seed = 2;
    let runs = [("=1+1", base.clone()), ("seed", reseeded), ("<script>\"'&\u{1}", wide)];
    let runs = runs.map(|(name, config)| fake_run(&folder.path().join(name), &config, 3, "<i>"));
    let out = folder.path().join("out");
    let page = page(&runs, &out);
    assert!(
        page.contains("=1+1 (2 seeds) is the mean of =1+1 and seed.")
            && page.contains("net.width")
            && !page.contains("net.depth")
    );
    let svg = fs::read_to_string(out.join("charts/elo.svg")).unwrap();
    for text in [&page, &svg] {
        assert!(
            text.contains("&lt;script&gt;") && !text.contains("<script") && !text.contains("<i>")
        );
    }
    assert!(!svg.contains('\u{1}'));
    assert!(fs::read_to_string(out.join("charts/elo.csv")).unwrap().contains("\n'=1+1 (2 seeds),"));
    assert!(
        Report::new(&runs).write(&runs[0]).unwrap_err().to_string().contains("will not overwrite")
    );
}

#[test]
fn runs_with_no_baseline_in_common_are_reported_as_disconnected() {
    let folder = tempfile::tempdir().unwrap();
    let config = Config::general("kalah:6x4".into());
    let runs = ["random", "minimax:2"]
        .map(|name| fake_run(&folder.path().join(&name[..3]), &config, 2, name));
    assert!(page(&runs, &folder.path().join("out")).contains("disconnected"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_run_whose_name_is_not_utf_8_is_found_in_its_folder() {
    use std::os::unix::ffi::OsStrExt;

    let folder = tempfile::tempdir().unwrap();
    let run = folder.path().join("runs").join(std::ffi::OsStr::from_bytes(b"caf\xe9"));
    fake_run(&run, &Config::general("kalah:6x4".into()), 2, "random");
    let page = page(&[folder.path().join("runs")], &folder.path().join("out"));
    assert!(page.contains("caf\u{fffd}: a run of kalah:6x4"));
}
