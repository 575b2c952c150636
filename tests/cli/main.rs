//! The `cairn` binary, used as scripts and people use it.

#[cfg(unix)]
mod cluster;
mod commands;
mod devices;
mod engines;
mod family;
mod faults;
mod figures;
mod fixtures;
mod heaps;
mod inputs;
mod measures;
#[cfg(unix)]
mod night;
mod outputs;
mod outside;
mod play;
mod proofs;
mod records;
mod search;
mod settings;
mod shared_data;
mod signature;
mod tables;
mod training;
mod unbeatable;

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use serde_json::Value;

const CAIRN: &str = env!("CARGO_BIN_EXE_cairn");

/// An empty working folder with a cache of its own.
struct Sandbox(tempfile::TempDir, Option<&'static str>);

impl Sandbox {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap(), None)
    }

    fn with_simd(self, cap: &'static str) -> Self {
        Self(self.0, Some(cap))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    fn command(&self, arguments: &str) -> Command {
        // Another build can be tested in this one's place.
        let program = std::env::var_os("CAIRN_BINARY").unwrap_or(CAIRN.into());
        let mut command = cairn_testkit::command(program);
        command
            .args(shlex::split(arguments).unwrap())
            .current_dir(&self.0)
            .env("XDG_CACHE_HOME", self.path("cache"))
            .envs(self.1.map(|cap| ("CAIRN_SIMD", cap)));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn feed(&self, arguments: &str, input: &str) -> Output {
        let mut child = self.command(arguments).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        child.wait_with_output().unwrap()
    }

    /// Standard output and standard error of a command that must succeed.
    fn run(&self, arguments: &str, input: &str) -> (String, String) {
        let Output { status, stdout, stderr } = self.feed(arguments, input);
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(status.success(), "cairn {arguments}: {stderr}");
        (stdout, stderr)
    }

    fn lines(&self, arguments: &str, input: &str) -> Vec<Value> {
        let (stdout, _) = self.run(&format!("{arguments} --json"), input);
        stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    fn json(&self, arguments: &str) -> Value {
        let [only] = self.lines(arguments, "").try_into().unwrap();
        only
    }

    /// Checks that a command exits with 2 and says `advice`.
    fn refuses(&self, arguments: &str, advice: &str) {
        let Output { status, stderr, .. } = self.feed(arguments, "");
        let stderr = String::from_utf8(stderr).unwrap();
        assert!(
            status.code() == Some(2) && stderr.contains(advice),
            "cairn {arguments}: {status}: {stderr}"
        );
    }

    /// The rows of a CSV file, by column name.
    fn rows(&self, name: &str) -> Vec<std::collections::BTreeMap<String, String>> {
        csv::Reader::from_path(self.path(name)).unwrap().deserialize().map(Result::unwrap).collect()
    }
}

#[cfg(unix)]
fn interrupt(child: &std::process::Child) {
    use rustix::process::{Pid, Signal, kill_process};

    kill_process(Pid::from_child(child), Signal::INT).unwrap();
}

/// Settings under which an iteration takes milliseconds.
const TINY: &str = "--set net.width=16 --set selfplay.games=130 --set search.simulations=8 --set train.batch=100 \
    --set train.shards=3 --set evaluation.pairs=4 --set evaluation.positions=40";
