//! A `nats-server` of a test's own, on loopback.

use std::process::{Child, Command, Stdio};
use std::time::Duration;

use futures_util::TryStreamExt;

pub struct Nats {
    pub port: u16,
    process: Child,
    arguments: Vec<String>,
    folder: tempfile::TempDir,
}

impl Nats {
    pub fn start(arguments: &[&str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let arguments: Vec<String> = arguments.iter().map(|&word| word.to_owned()).collect();
        let (process, port) = spawn(&folder, "-1", &arguments);
        Self { port, process, arguments, folder }
    }

    pub fn url(&self) -> String {
        format!("nats://127.0.0.1:{}", self.port)
    }

    pub fn kill(&mut self) {
        let _ = self.process.kill();
        self.process.wait().unwrap();
    }

    pub fn restart(&mut self) {
        self.kill();
        (self.process, _) = spawn(&self.folder, &self.port.to_string(), &self.arguments);
    }

    /// Waits until the server holds no job and no object store.
    pub fn becomes_empty(&self) {
        let runtime = tokio::runtime::Runtime::new().unwrap();
        eventually("an empty server", || {
            runtime.block_on(async {
                let client = async_nats::connect(self.url()).await.unwrap();
                let streams = async_nats::jetstream::new(client).streams();
                let streams: Vec<_> = streams.try_collect().await.unwrap();
                (streams.len() == 1 && streams[0].state.messages == 0).then_some(())
            })
        });
    }
}

impl Drop for Nats {
    fn drop(&mut self) {
        self.kill();
    }
}

fn spawn(folder: &tempfile::TempDir, port: &str, arguments: &[String]) -> (Child, u16) {
    let path = folder.path().to_str().unwrap();
    let start = |program: &str| {
        Command::new(program)
            .args(["-a", "127.0.0.1", "-p", port, "-sd", path, "--ports_file_dir", path])
            .args(arguments)
            .stderr(Stdio::null())
            .spawn()
    };
    // Debian puts it where only root looks.
    let process = start("nats-server").or_else(|_| start("/usr/sbin/nats-server"));
    let process = process.expect("nats-server is installed");
    let ports = folder.path().join(format!("nats-server_{}.ports", process.id()));
    let port = eventually("the server's port", || {
        let ports: serde_json::Value = serde_json::from_slice(&std::fs::read(&ports).ok()?).ok()?;
        ports["nats"][0].as_str()?.rsplit(':').next()?.parse().ok()
    });
    (process, port)
}

/// Polls until `look` finds something. The limit only keeps a broken test from hanging.
pub fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    for _ in 0..18_000 {
        if let Some(found) = look() {
            return found;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    panic!("gave up waiting for {what}");
}
