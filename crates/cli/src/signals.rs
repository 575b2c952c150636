//! Ctrl-C and its relatives. The first asks a command that can stop well to do so. Otherwise, and
//! at the second, the process ends at once.

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use cairn_core::{Error, ErrorKind, Result, Stop};
use signal_hook::consts::signal::*;

/// A signal this soon after the first is the same one.
const ECHO: Duration = Duration::from_millis(100);

static STOP: OnceLock<Stop> = OnceLock::new();

/// A flag that the first signal raises from now on, instead of ending the process.
pub fn stop_flag() -> Stop {
    STOP.get_or_init(Stop::new).clone()
}

type Task = Box<dyn Fn() -> Result<()> + Send>;

fn last_task() -> MutexGuard<'static, Option<Task>> {
    static TASK: Mutex<Option<Task>> = Mutex::new(None);
    TASK.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Sets what is done before a signal ends the process.
pub fn before_ending(task: Option<Task>) {
    *last_task() = task;
}

pub fn listen() -> Result<()> {
    let failed = |cause: std::io::Error| {
        Error::new(ErrorKind::Internal, format!("cannot handle signals: {cause}"))
    };
    let mut signals = system::signals().map_err(failed)?;
    std::thread::spawn(move || {
        let mut first = None;
        for signal in &mut signals {
            match STOP.get() {
                // `timeout` and a closing terminal send theirs twice.
                Some(stop)
                    if system::is_polite(signal)
                        && first.get_or_insert_with(Instant::now).elapsed() < ECHO =>
                {
                    stop.raise()
                }
                Some(_) if signal != SIGINT && system::is_polite(signal) => {}
                _ => end(signal),
            }
        }
    });
    Ok(())
}

fn end(signal: i32) {
    // Engines have process groups of their own, so a terminal's Ctrl-C does not reach them.
    cairn_eval::kill_all_engines();
    if let Some(Err(error)) = last_task().take().map(|task| task()) {
        crate::console::note!("error: {error}");
    }
    let _ = signal_hook::low_level::emulate_default_handler(signal);
}

#[cfg(unix)]
mod system {
    use super::*;

    pub fn signals() -> std::io::Result<impl Iterator<Item = i32>> {
        // A write past `ulimit -f` then fails with a message.
        signal_hook::flag::register(SIGXFSZ, std::sync::Arc::default())?;
        let hangup = (!is_ignored(SIGHUP)).then_some(SIGHUP);
        let mut signals = signal_hook::iterator::Signals::new(
            [SIGINT, SIGTERM, SIGQUIT].into_iter().chain(hangup),
        )?;
        Ok(std::iter::from_fn(move || signals.forever().next()))
    }

    pub fn is_polite(signal: i32) -> bool {
        signal != SIGQUIT
    }

    /// `nohup` starts a program with the hangup ignored, and a handler would undo that.
    #[expect(unsafe_code, reason = "no safe wrapper reads a signal's disposition")]
    fn is_ignored(signal: i32) -> bool {
        // SAFETY: zeros are a valid `sigaction`, and with no new action the call only writes to it.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut action) == 0
                && action.sa_sigaction == libc::SIG_IGN
        }
    }
}

#[cfg(not(unix))]
mod system {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    pub fn signals() -> std::io::Result<impl Iterator<Item = i32>> {
        let caught = Arc::new(AtomicUsize::new(0));
        for signal in [SIGINT, SIGTERM] {
            signal_hook::flag::register_usize(signal, Arc::clone(&caught), signal as usize)?;
        }
        let glance = move || {
            std::thread::sleep(ECHO / 4);
            caught.swap(0, Ordering::SeqCst) as i32
        };
        Ok(std::iter::repeat_with(glance).filter(|&signal| signal != 0))
    }

    pub fn is_polite(_: i32) -> bool {
        true
    }
}
