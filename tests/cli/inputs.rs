//! Files as people save them, and input past the limits.

use crate::Sandbox;
use crate::training::{outcome, train};

/// The same text as editors on other systems save it.
fn encodings(text: &str) -> Vec<Vec<u8>> {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    vec![
        utf16(&windows, u16::to_le_bytes),
        utf16(&windows, u16::to_be_bytes),
        text.replace('\n', "\r").into(),
        text.replace('\n', "  \n\n").into(),
        windows.into(),
    ]
}

/// The same table as spreadsheets and scripts save it. Its cells have no commas.
fn layouts(csv: &str) -> Vec<Vec<u8>> {
    let with = |delimiter: &str, cell: &dyn Fn(&str) -> String| -> String {
        csv.lines()
            .map(|line| line.split(',').map(cell).collect::<Vec<_>>().join(delimiter) + "\n")
            .collect()
    };
    let is_number = |cell: &str| cell.parse::<f64>().is_ok();
    let comma = |cell: &str| if is_number(cell) { cell.replace('.', ",") } else { cell.to_owned() };
    let european =
        format!("sep=;\nMy results;;\n;;\n{}", with(";", &comma).replace('\n', ";;\n;;\n"));
    let texts = [
        with("\t", &comma),
        with(",", &|cell| format!("\"{}\"", comma(cell))),
        with(" , ", &str::to_uppercase),
        with(",", &|cell| {
            if cell.parse::<u64>().is_ok() { format!("{cell}.0") } else { cell.to_owned() }
        }),
        csv.lines().map(|line| format!("{}\n", line.trim_end_matches(','))).collect(),
        csv.lines().map(|line| format!("note,{line}\n")).collect(),
    ];
    texts.map(String::into_bytes).into_iter().chain(encodings(&european)).collect()
}

#[test]
fn positions_and_records_read_alike_however_they_were_saved() {
    let cairn = Sandbox::new();
    let positions = "2-2-2-2-2-2-0-0-S\n0-3-3-2-2-2-0-0-N\n";
    let pgn = "[Event \"?\"]\n[Result \"0-1\"]\n\n1. 87(10) 87(10) 2. 22 99(22)\n3. 23 12(24) 4. \
        68х 0-1\n\n"
        .repeat(2);
    let kinds = [
        ("solve kalah:3x2 --positions f", positions, encodings(positions)),
        (
            "solve kalah:3x2 --positions f",
            positions,
            layouts("position,cost\n2-2-2-2-2-2-0-0-S,0.5\n0-3-3-2-2-2-0-0-N,\n"),
        ),
        ("replay oware f", "3 6\n1 2\n", encodings("3 6\n1 2\n")),
        ("replay oware f", "3 6\n1 2\n", layouts("time,moves\n0.5,3 6\n1.5,1 2\n")),
        ("replay togyzkumalak f", &pgn, encodings(&pgn)),
    ];
    for (command, clean, variants) in kinds {
        let read = |bytes: &[u8]| -> Vec<_> {
            cairn.write("f", bytes);
            cairn.lines(command, "").iter().map(|line| line["position"].clone()).collect()
        };
        let expected = read(clean.as_bytes());
        assert_eq!(expected.len(), 2);
        variants.iter().for_each(|bytes| assert_eq!(read(bytes), expected));
    }
    cairn.write("f", "Position\nid, position\n\n1, \"1,3\"\n2,\"0,2 # two\"\n");
    assert_eq!(cairn.lines("solve nim:1,3 --positions f", "").len(), 2);
    cairn.write("f", "position;note\n\n1,3;\"hard\n0,2;\n");
    cairn.refuses("solve nim:1,3 --positions f", "line 3 opens a quote");
    cairn.write("f", "position,note\n1,3,x\n");
    cairn.refuses("solve nim:1,3 --positions f", "put quotes round a cell");
}

#[test]
fn settings_read_alike_however_they_were_saved() {
    let cairn = Sandbox::new();
    let clean = "game = \"kalah:1x1\"\n[net]\nwidth = 3\n[train]\nreuse = 0.5\n";
    let typed = "# Tonight's run\nGame = 'Kalah 1x1'\n[NET]\nWidth=3\n[Train]\nreuse = '0,5'\n";
    cairn.write("clean.toml", clean);
    cairn.run("train clean.toml --iterations 0 --out run", "");
    for bytes in [encodings(clean), encodings(typed)].concat() {
        cairn.write("mine.txt", bytes);
        // Any other value would be refused, or told as a change.
        let (_, notes) =
            cairn.run("train mine.txt --iterations 0 --out run --set evaluation.pairs=50", "");
        assert_eq!(notes, "Resuming after iteration 0.\n");
    }
}

#[test]
fn a_runs_logs_chart_and_resume_alike_after_a_spreadsheet() {
    let cairn = Sandbox::new();
    train(&cairn, "kalah:3x2 --iterations 3 --out whole");
    train(&cairn, "kalah:3x2 --iterations 2 --out run");
    let logs = ["run/metrics.csv", "run/arena.csv", "run/accuracy.csv"];
    let page = cairn.read("run/report.html");
    let variants = logs.map(|log| layouts(&cairn.read(log)));
    for index in 0..variants[0].len() {
        logs.iter().zip(&variants).for_each(|(log, variants)| cairn.write(log, &variants[index]));
        cairn.run("report run", "");
        assert!(cairn.read("run/report.html") == page, "variant {index}");
    }
    train(&cairn, "kalah:3x2 --iterations 3 --out run");
    assert!(outcome(&cairn, "whole") == outcome(&cairn, "run"));
    assert_eq!(
        std::fs::read(cairn.path("run/metrics.edited-1.csv")).ok().as_ref(),
        variants[0].last()
    );

    cairn.write("run/arena.csv", "iteration,opponent,wins,losses\n0,random,1,1\n");
    cairn.refuses("report run", "no `draws` column");
    cairn.write("run/metrics.csv", "iteration,seconds\n0,\"1,250\"\n");
    cairn.refuses("report run", "could be 1.250 or 1250");
}

#[test]
fn what_is_past_a_limit_is_refused_before_anything_is_made() {
    let cairn = Sandbox::new();
    std::fs::File::create(cairn.path("huge")).unwrap().set_len(1 << 40).unwrap();
    cairn.write("long", "1 ".repeat(9 << 20));
    let refusals = [
        ("train oware:17x4", "16 pits"),
        ("train oware:6x99999999999", "too large"),
        ("train nim:30001", "30000 stones"),
        ("train oware --set net.width=4097", "4096"),
        ("train oware --set net.width=4096 --set net.depth=64", "parameters"),
        ("train oware --set search.simulations=1e9", "100000"),
        ("train nim:9000 --set search.simulations=100000", "at most 555"),
        (
            "bench oware --set net.width=4096 --set net.depth=1 --set train.batch=65536",
            "train.batch",
        ),
        (
            "train oware --set net.width=2048 --set net.depth=1 --set train.shards=256",
            "train.shards",
        ),
        ("train oware --set train.buffer=1e12", "100000000"),
        ("analyse oware mcts:99999999999", "10000000"),
        ("replay oware huge", "256 MiB"),
        ("analyse oware huge@1", "256 MiB"),
        ("replay oware long", "line 1: a line is over the limit"),
    ];
    refusals.iter().for_each(|(arguments, limit)| cairn.refuses(arguments, limit));
    assert!(!cairn.path("runs").exists());
}

#[test]
fn a_truncated_or_flipped_model_is_bad_input() {
    let cairn = Sandbox::new();
    train(&cairn, "kalah:3x2 --iterations 0 --out run");
    let model = std::fs::read(cairn.path("run/model.safetensors")).unwrap();
    for place in (0..12).map(|step| step * step * model.len() / 144) {
        let mut flipped = model.clone();
        flipped[place] ^= 1 << (place % 8);
        for bytes in [&model[..place], &flipped] {
            cairn.write("bad", bytes);
            cairn.refuses("analyse kalah:3x2 bad@0", "bad: ");
        }
    }
}
