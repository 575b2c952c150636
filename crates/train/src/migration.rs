//! Reading the checkpoints and the samples of earlier format versions.

use cairn_core::Result;
use cairn_io::Format;
use cairn_net::NetConfig;

use crate::adversary::Schedule;
use crate::checkpoint::{Checkpoint, SAMPLES_FORMAT};
use crate::induction::Induction;
use crate::journal::Extent;
use crate::learner::LearnerState;
use crate::samples::Samples;

type Version1 = (u64, f64, u64, u64, String, [Extent; 4], LearnerState);
/// It ends with a list of positions to restart from, which is left unread.
type Version2 = (Version1, Option<NetConfig>);

/// `None` unless it is a whole checkpoint of an earlier version.
pub fn checkpoint(bytes: &[u8]) -> Option<Result<Checkpoint>> {
    let [first, second] = [1, 2].map(|version| Format { version, ..Checkpoint::FORMAT });
    let old: Result<Version2> = if first.content(bytes).is_ok() {
        first.open(bytes).map(|old| (old, None))
    } else {
        second.content(bytes).ok()?;
        second.open(bytes)
    };
    Some(old.map(|((iteration, seconds, samples, buffer_from, config, logs, learner), net)| {
        let [metrics, arena, accuracy, changes] = logs;
        let logs = [metrics, arena, accuracy, changes, Extent::default()];
        let schedule = Schedule::default();
        Checkpoint {
            iteration,
            seconds,
            samples,
            buffer_from,
            config,
            logs,
            learner,
            net,
            schedule,
            induction: Induction::default(),
        }
    }))
}

/// `None` unless they are whole samples of version 1, which has no margins for the moves.
pub fn samples(bytes: &[u8]) -> Option<Samples> {
    let (inputs, policy, estimates) = (Format { version: 1, ..SAMPLES_FORMAT }).open(bytes).ok()?;
    Some(Samples::without_move_margins(inputs, policy, estimates))
}
