//! Ctrl-C and its relatives.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cairn_core::{Error, ErrorKind, Result, Stop};
use cairn_eval::kill_all_engines;
use signal_hook::consts::signal::*;

#[cfg(unix)]
const ENDING: [i32; 3] = [SIGINT, SIGTERM, SIGHUP];
#[cfg(not(unix))]
const ENDING: [i32; 2] = [SIGINT, SIGTERM];

fn failed(cause: std::io::Error) -> Error {
    Error::new(ErrorKind::Internal, format!("cannot handle signals: {cause}"))
}

/// `nohup` starts a program with the hangup ignored, and a handler would undo that.
fn is_ignored(signal: i32) -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status
        .lines()
        .find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    ![SIGINT, SIGTERM].contains(&signal) && mask.is_some_and(|mask| mask >> (signal - 1) & 1 == 1)
}

fn ending_signals() -> impl Iterator<Item = i32> {
    ENDING.into_iter().filter(|&signal| !is_ignored(signal))
}

/// A flag that the signals raise instead of ending the process.
#[cfg(feature = "train")]
pub fn stop_flag() -> Result<Stop> {
    let flag = Arc::new(AtomicBool::new(false));
    for signal in ending_signals() {
        signal_hook::flag::register(signal, Arc::clone(&flag)).map_err(failed)?;
    }
    Ok(flag.into())
}

/// Makes a write past `ulimit -f` fail with a message, where it would end the process without one.
pub fn survive_file_size_limit() -> Result<()> {
    #[cfg(unix)]
    signal_hook::flag::register(SIGXFSZ, Arc::default()).map_err(failed)?;
    Ok(())
}

type Task = Box<dyn Fn() -> Result<()> + Send>;

fn last_task() -> MutexGuard<'static, Option<Task>> {
    static TASK: Mutex<Option<Task>> = Mutex::new(None);
    TASK.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Sets what is done before a signal ends a command other than `train`.
pub fn before_ending(task: Option<Task>) {
    *last_task() = task;
}

/// Engines have process groups of their own, so a terminal's Ctrl-C does not reach them.
pub fn kill_engines_on_signal() -> Result<()> {
    #[cfg(unix)]
    {
        let mut signals = signal_hook::iterator::Signals::new(ending_signals().chain([SIGQUIT]))
            .map_err(failed)?;
        std::thread::spawn(move || {
            for signal in &mut signals {
                kill_all_engines();
                if let Some(Err(error)) = last_task().take().map(|task| task()) {
                    super::console::note!("error: {error}");
                }
                let _ = signal_hook::low_level::emulate_default_handler(signal);
            }
        });
    }
    Ok(())
}
