//! Child processes that cannot make a test hang.

use std::ffi::OsStr;
use std::process::Command;

/// A command that the system ends after a quarter of an hour, so that every wait for it or for its
/// output has a deadline. It also obeys the signals that `nohup` and `&` make the tests ignore.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    end_after(&mut command, 15 * 60);
    command
}

#[cfg(unix)]
#[expect(unsafe_code, reason = "only `pre_exec` can set a child's alarm and signals")]
fn end_after(command: &mut Command, seconds: u32) {
    // SAFETY: `signal` and `alarm` may be called between `fork` and `exec`.
    unsafe {
        std::os::unix::process::CommandExt::pre_exec(command, move || {
            for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGALRM] {
                libc::signal(signal, libc::SIG_DFL);
            }
            libc::alarm(seconds);
            Ok(())
        });
    }
}

#[cfg(not(unix))]
fn end_after(_: &mut Command, _: u32) {}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::process::ExitStatusExt;

    use super::*;

    #[test]
    fn a_child_is_ended_at_its_deadline() {
        let mut sleep = Command::new("sleep");
        end_after(sleep.arg("600"), 1);
        assert_eq!(sleep.status().unwrap().signal(), Some(libc::SIGALRM));
    }
}
