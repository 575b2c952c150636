//! Progress on standard error: bars on a terminal, and an occasional plain line anywhere else.

use std::io::IsTerminal;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use cairn_core::{Progress, Update};
use indicatif::{ProgressBar, ProgressStyle};

use crate::console::{BARS, note};

/// The time between plain lines.
pub const LINE_INTERVAL: Duration = Duration::from_secs(10);

pub fn is_terminal() -> bool {
    std::io::stderr().is_terminal() && !BARS.is_hidden()
}

pub fn bar(template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("templates are literals");
    BARS.add(ProgressBar::no_length().with_style(style.progress_chars("=> ")))
}

pub fn remove(bar: &ProgressBar) {
    bar.finish_and_clear();
    BARS.remove(bar);
}

struct Task {
    name: String,
    bar: ProgressBar,
    last_line: Instant,
}

/// Shows what the library reports.
pub fn shown() -> Progress {
    Progress::new(|update| match update {
        Update::Task { name, done, total } => task(name, done, total),
        Update::Notice(message) => note!("{message}"),
        _ => {}
    })
}

/// Shows a task until `done` reaches `total`.
fn task(name: &str, done: u64, total: u64) {
    static TASKS: Mutex<Vec<Task>> = Mutex::new(Vec::new());
    let mut tasks = TASKS.lock().unwrap_or_else(PoisonError::into_inner);
    if done >= total {
        return tasks.extract_if(.., |task| task.name == name).for_each(|task| remove(&task.bar));
    }
    if tasks.iter().all(|task| task.name != name) {
        let bar = bar("{msg} [{bar:30}] {percent}%").with_message(name.to_owned());
        tasks.push(Task { name: name.to_owned(), bar, last_line: Instant::now() });
    }
    for task in tasks.iter_mut().filter(|task| task.name == name) {
        task.bar.set_length(total);
        task.bar.set_position(done);
        if !is_terminal() && task.last_line.elapsed() >= LINE_INTERVAL {
            task.last_line = Instant::now();
            note!("{name}: {}%", 100 * done / total);
        }
    }
}
