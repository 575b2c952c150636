//! Runs and workers greet each other, so that each can say what it is waiting for.
//!
//! A greeting is plain text, `EDITION NAME`, which every version can read. No job depends on it.

use std::collections::HashSet;
use std::time::Duration;

use cairn_core::{Progress, excerpt};
use futures_util::StreamExt;

use crate::link::{ENDED, Link};
use crate::waiting::Attempt;

const INTERVAL: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Run,
    Worker,
}

impl Role {
    fn name(self) -> &'static str {
        if self == Self::Run { "run" } else { "worker" }
    }

    fn other(self) -> Self {
        if self == Self::Run { Self::Worker } else { Self::Run }
    }
}

/// Greets and listens for as long as the link lasts.
pub async fn keep_in_touch(link: &Link, role: Role, progress: &Progress) -> Attempt<()> {
    let subject = |role: Role| format!("cairn.hello.{}", role.name());
    let (own, other) = (link.edition.to_string(), role.other().name());
    let mut greetings = link.client.subscribe(subject(role.other())).await?;
    let (mut clock, mut refused) = (tokio::time::interval(INTERVAL), HashSet::new());
    loop {
        tokio::select! {
            _ = clock.tick() => {
                link.client.publish(subject(role), format!("{own} {}", link.name()).into()).await?;
            }
            greeting = greetings.next() => {
                let greeting = greeting.ok_or(ENDED)?;
                let text = String::from_utf8_lossy(&greeting.payload);
                let (edition, name) = text.split_once(' ').unwrap_or((&text, "unnamed"));
                if edition == own {
                    link.presence.hear(name);
                } else if refused.insert(edition.to_owned()) {
                    let (name, edition) = (excerpt(name), excerpt(edition));
                    progress.notice(&format!(
                        "Refused a {other} ({name}): its program and version are {edition}, and \
                         this one's are {own}."
                    ));
                }
            }
        }
    }
}
