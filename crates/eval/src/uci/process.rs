//! A child process that speaks in lines, cannot block us, and is never left running.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use cairn_core::{Budget, Limits};

/// Longer lines are split, so that a babbling engine cannot fill memory.
const MAX_LINE_BYTES: u64 = 1 << 16;
/// How long a process gets to leave by itself.
const FAREWELL: Duration = Duration::from_millis(200);

/// How often a wait looks at its limits.
const GLANCE: Duration = Duration::from_millis(20);

/// The ids of the processes that are running.
fn running() -> MutexGuard<'static, Vec<u32>> {
    static RUNNING: Mutex<Vec<u32>> = Mutex::new(Vec::new());
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// For a signal handler, which ends Cairn without running destructors.
pub fn kill_all_engines() {
    running().iter().copied().for_each(kill_group);
}

/// Kills a process with whatever it started, such as the Java machine behind a wrapper script.
fn kill_group(id: u32) {
    #[cfg(unix)]
    if let Some(group) = rustix::process::Pid::from_raw(id as i32) {
        let _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
    }
    #[cfg(not(unix))]
    let _ = id;
}

fn lines(pipe: impl Read) -> impl Iterator<Item = String> {
    let mut reader = BufReader::new(pipe);
    std::iter::from_fn(move || {
        let mut line = Vec::new();
        let length = reader.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line).ok()?;
        (length > 0).then(|| String::from_utf8_lossy(&line).trim().to_owned())
    })
}

/// Why no line came.
#[derive(Debug, PartialEq, Eq)]
pub enum Silence {
    TimedOut,
    Ended,
}

pub struct Process {
    child: Child,
    requests: Sender<String>,
    replies: Receiver<String>,
    /// The last line of standard error, once that has closed.
    complaint: Receiver<String>,
}

impl Process {
    pub fn spawn(words: &[String]) -> io::Result<Self> {
        let mut command = Command::new(&words[0]);
        command
            .args(&words[1..])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut child = {
            let mut running = running();
            let child = command.spawn()?;
            running.push(child.id());
            child
        };
        let mut input = child.stdin.take().expect("standard input is piped");
        let output = child.stdout.take().expect("standard output is piped");
        let errors = child.stderr.take().expect("standard error is piped");

        // Each pipe gets a thread, since a process that neither reads nor writes would block us.
        let (requests, to_write) = mpsc::channel::<String>();
        thread::spawn(move || {
            to_write.iter().try_for_each(|line| input.write_all(line.as_bytes()))
        });
        let (read, replies) = mpsc::sync_channel(256);
        thread::spawn(move || lines(output).try_for_each(|line| read.send(line)));
        let (heard, complaint) = mpsc::channel();
        thread::spawn(move || {
            lines(errors).filter(|line| !line.is_empty()).last().map(|line| heard.send(line))
        });
        Ok(Self { child, requests, replies, complaint })
    }

    /// What a process that has ended last wrote to standard error.
    pub fn last_words(&self) -> Option<String> {
        self.complaint.recv_timeout(FAREWELL).ok()
    }

    /// A process that has gone shows at the next [`receive`](Self::receive).
    pub fn send(&self, line: &str) {
        let _ = self.requests.send(format!("{line}\n"));
    }

    pub fn receive(&self, budget: &Budget) -> Result<String, Silence> {
        while !budget.is_late() {
            match self.replies.recv_timeout(GLANCE) {
                Ok(line) => return Ok(line),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Err(Silence::Ended),
            }
        }
        Err(Silence::TimedOut)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.send("quit");
        let budget = Limits::time(FAREWELL).start();
        while self.receive(&budget).is_ok() {}
        // Killed before it is reaped, while its id cannot belong to anything else.
        kill_group(self.child.id());
        let _ = self.child.kill();
        running().retain(|&id| id != self.child.id());
        let _ = self.child.wait();
    }
}
