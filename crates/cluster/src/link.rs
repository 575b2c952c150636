//! One connection to the server. It is never mended: after any trouble, a new one is made.

use std::io::ErrorKind;
use std::time::Duration;

use async_nats::jetstream::consumer::{PullConsumer, pull};
use async_nats::jetstream::stream::{self, RetentionPolicy};
use async_nats::jetstream::{self, Context};
use async_nats::{Client, ConnectError, ConnectErrorKind, Event};
use cairn_core::{Error, Result, require};
use tokio::net::TcpStream;
use tokio::sync::watch;
use tokio::time::timeout;

use crate::address::Address;
use crate::messages::Edition;
use crate::presence::Presence;
use crate::waiting::Attempt;

/// The work queue, which all runs share.
pub const QUEUE: &str = "CAIRN_JOBS";
/// A job whose worker has been silent for this long goes to another.
pub const TAKEOVER: Duration = Duration::from_secs(10);
/// A job that this many workers took and never finished is given up.
pub const MAX_DELIVERIES: i64 = 5;
/// The longest wait for any one answer from the server.
pub const TIMEOUT: Duration = Duration::from_secs(10);
pub const ENDED: &str = "the connection ended";
const GREETING: Duration = Duration::from_secs(1);
const PING_INTERVAL: Duration = Duration::from_secs(5);
/// Worker threads that may wait for a job at once. The server's default is 512.
const MAX_WAITING: i64 = 100_000;

const SILENT: &str =
    "it takes connections and says nothing; a server with TLS `handshake_first` needs a tls:// URL";

/// Why there is no link for now.
pub enum Setback {
    Absent(String),
    /// A server is there. It may only be starting or stopping.
    Refused(String),
}

pub struct Link {
    pub client: Client,
    pub jetstream: Context,
    pub queue: stream::Stream,
    /// The queue's jobs for this edition.
    pub jobs: PullConsumer,
    pub edition: Edition,
    pub presence: Presence,
    /// Why the link is of no more use.
    loss: watch::Sender<Option<String>>,
}

impl Link {
    /// The outer error is one that waiting will not mend.
    pub async fn open(address: &Address, edition: &Edition) -> Result<Result<Self, Setback>> {
        let loss = watch::Sender::new(None);
        let listener = loss.clone();
        let on_event = move |event: Event| {
            match event {
                Event::Disconnected | Event::Closed => lose(&listener, ENDED),
                Event::ServerError(cause) => lose(&listener, &cause.to_string()),
                _ => {}
            }
            std::future::ready(())
        };
        let connect = async |shakes_hands_first: bool| -> Result<Result<Client, ConnectError>> {
            let options = address.options()?.name(edition).ping_interval(PING_INTERVAL);
            let options = options
                .ignore_discovered_servers()
                .max_reconnects(1)
                .event_callback(on_event.clone());
            Ok(if shakes_hands_first { options.tls_first() } else { options }
                .connect(address.server())
                .await)
        };
        let mut connected = connect(false).await?;
        let is_silent = connected.is_err() && is_silent(address).await;
        if is_silent && address.wants_tls() {
            connected = connect(true).await?;
        }
        let client = match connected {
            Ok(client) => client,
            Err(cause) => {
                let setback = if is_silent {
                    Setback::Refused(SILENT.into())
                } else {
                    Setback::Absent(cause.to_string())
                };
                return refusal(address, &cause).map_or(Ok(Err(setback)), Err);
            }
        };
        require!(
            client.server_info().jetstream,
            "the server at {address} has no JetStream; start it as `nats-server -js`"
        );
        let mut jetstream = jetstream::new(client.clone());
        jetstream.set_timeout(TIMEOUT);
        let refused = |cause| {
            Setback::Refused(format!("the account cannot make Cairn's JetStream queue: {cause}"))
        };
        Ok(open_queue(&jetstream, edition).await.map_err(refused).map(|(queue, jobs)| {
            let (edition, presence) = (edition.clone(), Presence::default());
            Self { client, jetstream, queue, jobs, edition, presence, loss }
        }))
    }

    pub fn discard(&self, cause: &str) {
        lose(&self.loss, cause);
    }

    pub fn loss(&self) -> Option<String> {
        self.loss.borrow().clone()
    }

    /// Whether the connection itself has gone, rather than been refused something.
    pub fn has_ended(&self) -> bool {
        self.loss().is_some_and(|cause| cause == ENDED)
    }

    /// Does `work`, unless the link is lost first.
    pub async fn guard<T>(&self, work: impl Future<Output = Attempt<T>>) -> Attempt<T> {
        let mut loss = self.loss.subscribe();
        let lost = async { loss.wait_for(Option::is_some).await.is_ok() };
        tokio::select! {
            biased;
            _ = lost => Err(self.loss().unwrap_or_default().into()),
            outcome = work => outcome,
        }
    }

    /// A word that no client has used before.
    pub fn unique_word(&self) -> String {
        self.client.new_inbox().rsplit('.').next().unwrap_or_default().to_owned()
    }

    /// What others call this process.
    pub fn name(&self) -> String {
        format!("process {} at {}", std::process::id(), self.client.server_info().client_ip)
    }
}

/// Whether something takes a connection, and waits for the client to speak.
async fn is_silent(address: &Address) -> bool {
    let place = (address.server().host(), address.server().port());
    let Ok(Ok(stream)) = timeout(GREETING, TcpStream::connect(place)).await else { return false };
    timeout(GREETING, stream.readable()).await.is_err()
}

/// Keeps the first cause.
fn lose(loss: &watch::Sender<Option<String>>, cause: &str) {
    loss.send_modify(|loss| _ = loss.get_or_insert_with(|| cause.to_owned()));
}

/// Creates the queue and this edition's place at it, unless they exist.
pub async fn open_queue(
    jetstream: &Context,
    edition: &Edition,
) -> Attempt<(stream::Stream, PullConsumer)> {
    let queue = stream::Config {
        name: QUEUE.to_owned(),
        subjects: vec![String::from("cairn.jobs.>")],
        retention: RetentionPolicy::WorkQueue,
        ..stream::Config::default()
    };
    let jobs = pull::Config {
        durable_name: Some(edition.to_string()),
        filter_subject: format!("cairn.jobs.{edition}.*"),
        ack_wait: TAKEOVER,
        max_deliver: MAX_DELIVERIES,
        max_ack_pending: -1,
        max_waiting: MAX_WAITING,
        ..pull::Config::default()
    };
    let queue = jetstream.get_or_create_stream(queue).await?;
    let jobs = queue.get_or_create_consumer(&edition.to_string(), jobs).await?;
    Ok((queue, jobs))
}

/// The error to stop with, if trying again would be of no use.
fn refusal(address: &Address, cause: &ConnectError) -> Option<Error> {
    let source = std::error::Error::source(cause).and_then(|s| s.downcast_ref::<std::io::Error>());
    let is_tls = match cause.kind() {
        ConnectErrorKind::Io => source.is_some_and(|s| s.kind() == ErrorKind::InvalidData),
        kind => kind == ConnectErrorKind::Tls,
    };
    let reason = match cause.kind() {
        _ if is_tls && cause.to_string().contains("CaUsedAsEndEntity") => String::from(
            "shows an authority's certificate as its own (CaUsedAsEndEntity), as a plain `openssl \
             req -x509` makes it. Make it with `-addext basicConstraints=critical,CA:FALSE`",
        ),
        _ if is_tls => format!(
            "cannot be reached securely ({cause}). NATS_CA names the certificate to trust, and \
             NATS_CERT and NATS_KEY this machine's own"
        ),
        ConnectErrorKind::AuthorizationViolation if address.has_credentials() => {
            String::from("refused the password or other credentials (authorization violation)")
        }
        ConnectErrorKind::AuthorizationViolation => String::from(
            "wants a password or other credentials (authorization violation). Set NATS_USER and \
             NATS_PASSWORD, or NATS_TOKEN, NATS_CREDS or NATS_NKEY",
        ),
        ConnectErrorKind::Authentication => String::from("cannot be used with a malformed key"),
        ConnectErrorKind::Configuration => format!("cannot be used: {cause}"),
        _ => return None,
    };
    Some(Error::input(format!("the server at {address} {reason}")))
}
