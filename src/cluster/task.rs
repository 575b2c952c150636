//! A brief made ready to work from, with its game's type erased.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::messages::{Brief, Job, Work};
use super::{matches, selfplay};
use crate::error::{Error, Result};
use crate::game::Game;
use crate::games::{Kit, Visitor};

/// Does one job, and gives up if the flag is raised.
pub type Perform = Box<dyn Fn(&Job, &Arc<AtomicBool>) -> Result<Vec<u8>> + Send + Sync>;

pub struct Task {
    pub(super) title: String,
    perform: Perform,
}

impl Task {
    pub(super) fn perform(&self, job: &Job, abandon: &Arc<AtomicBool>) -> Result<Vec<u8>> {
        (self.perform)(job, abandon)
    }
}

impl Visitor for Brief {
    type Output = Task;

    fn visit<G: Game>(self, kit: Kit<G>) -> Result<Task> {
        let id = kit.game.id();
        Ok(match self.work {
            Work::SelfPlay { model, settings, iteration } => Task {
                title: format!("self-play of {id}"),
                perform: selfplay::prepare(kit.game, &model, &settings, iteration)?,
            },
            Work::Match { players, seed } => Task {
                title: format!("matches of {id}"),
                perform: matches::prepare(kit, players, seed),
            },
        })
    }
}

pub fn encode(result: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(result).expect("plain data always serialises")
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    postcard::from_bytes(bytes).map_err(|cause| Error::input(format!("it is malformed: {cause}")))
}
