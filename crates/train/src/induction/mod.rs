//! Learning a game of heaps one size at a time, in place of self-play.
//!
//! A position's target is "lost" if the network rates none of its successors lost. A network that
//! agrees with its own targets everywhere is perfect, by induction from the end of the game. So the
//! next size is admitted once it has agreed on many positions in a row.

mod product;
mod rules;
#[cfg(test)]
mod tests;

use cairn_core::{Game, Limits, Purpose, Stream, thousands};
use cairn_net::{Architecture, Matrix};
use cairn_run::{Config, HeldOut, MetricsRow};
use serde::{Deserialize, Serialize};

use self::product::Free;
pub use self::product::Product;
pub use self::rules::HeapRules;
use self::rules::{Heaps, after, distinct, sorted};

const POSITIONS_PER_ITERATION: u64 = 10_000;
/// The positions in a row with no disagreement that settle a size.
const STREAK: u64 = 2000;
/// The positions after which a size that has not settled is left as it is.
const STALL: u64 = 100_000;
/// The disagreements that the newest size's factors must try to mend alone.
const PATIENCE: u64 = 50;
/// A misère run now and then falls into weights that fit nothing. It begins again after this many
/// disagreements on a size that has not settled, at most that many times.
const HOPELESS: u64 = 5000;
const RESTARTS: u32 = 3;
/// The disagreements that are kept to be drawn again.
const KEPT: usize = 256;
/// The most random moves that are made in a drawn position.
const PLIES: usize = 7;

/// How far a run has come.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Induction {
    /// The largest size that is drawn, and the largest that has settled.
    newest: u16,
    settled: u16,
    /// Since the newest size was admitted.
    positions: u64,
    disagreements: u64,
    streak: u64,
    kept: Vec<Heaps>,
    restarts: u32,
}

impl Induction {
    pub fn settled(&self) -> usize {
        self.settled.into()
    }

    /// One iteration, unless it is stopped. Returns the new weights.
    pub fn iterate<G: Game>(
        &mut self,
        rules: &mut HeapRules<G>,
        (architecture, weights): (&Architecture, &[Matrix]),
        config: &Config,
        limits: &Limits,
        metrics: &mut MetricsRow,
        notify: &mut dyn FnMut(String),
    ) -> Option<Vec<Matrix>> {
        let mut random = Stream::new(config.seed, Purpose::SelfPlay, &[metrics.iteration]);
        let held_out = HeldOut::of(rules.game(), config);
        let mut teacher = Teacher { rules, net: Product::new(architecture, weights), held_out };
        self.newest = self.newest.max(1);
        teacher.rules.admit(self.newest.into());
        let (mut loss, mut disagreements) = (0.0, 0);
        for _ in 0..POSITIONS_PER_ITERATION {
            if limits.is_stopped() {
                return None;
            }
            // In misère play the factors of a heap with no move would wander, and wreck the rest.
            if teacher.rules.is_misere && !teacher.rules.has_move(self.newest) {
                teacher.net.ignore(self.newest);
            }
            let heaps = self.draw(teacher.rules, &mut random);
            let (shortfall, disagreement) = teacher.teach(heaps, self.free(teacher.rules));
            loss += shortfall;
            self.positions += 1;
            self.streak += 1;
            if let Some(heaps) = disagreement {
                disagreements += 1;
                self.keep(heaps, &mut random);
            }
            if teacher.rules.is_misere && self.is_hopeless() {
                notify(format!(
                    "Heaps of {} do not settle, so learning begins again.",
                    self.newest
                ));
                teacher.net = teacher.net.redrawn(&mut random);
                *self = Self { newest: 1, restarts: self.restarts + 1, ..Self::default() };
            }
            self.admit_if_due(teacher.rules, notify);
        }
        metrics.samples = POSITIONS_PER_ITERATION;
        metrics.loss = Some(loss / POSITIONS_PER_ITERATION as f32);
        metrics.value_loss = metrics.loss;
        metrics.disagreements = Some(disagreements);
        Some(teacher.net.matrices(architecture))
    }

    /// Disagreements that come more slowly are those of a hard size, where a new start is no help.
    fn is_hopeless(&self) -> bool {
        let is_quick = self.positions < 10 * HOPELESS;
        self.disagreements == HOPELESS
            && is_quick
            && self.settled < self.newest
            && self.restarts < RESTARTS
    }

    /// Settled sizes stay as they are for as long as the newest can be fitted to them. In misère
    /// play the output itself begins wrong, since it rates the empty board lost.
    fn free<G: Game>(&self, rules: &HeapRules<G>) -> Free {
        let is_first = !(1..self.newest).any(|size| rules.has_move(size));
        if (rules.is_misere && is_first) || self.disagreements >= PATIENCE {
            Free::All
        } else {
            Free::Size(self.newest)
        }
    }

    /// An earlier disagreement, or a heap of the newest size beside some others.
    fn draw<G: Game>(&self, rules: &HeapRules<G>, random: &mut Stream) -> Heaps {
        if !self.kept.is_empty() && random.below(2) == 0 {
            return self.kept[random.below(self.kept.len())].clone();
        }
        let mut largest = usize::from(self.newest);
        if self.settled() == rules.largest() && random.below(2) == 0 {
            largest = 1 + random.below(largest);
        }
        // A misère game's sums grow ever more intricate, so those beyond its stones are left out.
        let stones: usize = rules.start.iter().map(|&size| usize::from(size)).sum();
        let mut room = if rules.is_misere { stones.saturating_sub(largest) } else { usize::MAX };
        let mut sizes = vec![largest as u16];
        for _ in 0..random.below(rules.start.len().max(3) + 3) {
            if room > 0 {
                let size = 1 + random.below(largest.min(room));
                sizes.push(size as u16);
                room -= size;
            }
        }
        let mut heaps = sorted(sizes);
        for _ in 0..random.below(2) * random.below(PLIES + 1) {
            if heaps.is_empty() {
                break;
            }
            let place = random.below(heaps.len());
            let options = rules.options(heaps[place]);
            if !options.is_empty() {
                heaps = after(&heaps, place, random.pick(options));
            }
        }
        heaps
    }

    fn keep(&mut self, heaps: Heaps, random: &mut Stream) {
        self.streak = 0;
        self.disagreements += 1;
        if self.kept.len() == KEPT {
            self.kept.swap_remove(random.below(KEPT));
        }
        self.kept.push(heaps);
    }

    fn admit_if_due<G: Game>(&mut self, rules: &mut HeapRules<G>, notify: &mut dyn FnMut(String)) {
        let is_last = usize::from(self.newest) == rules.largest();
        if self.streak >= STREAK {
            self.settled = self.newest;
        } else if self.positions != STALL || self.settled == self.newest {
            return;
        } else if self.settled + 1 == self.newest {
            notify(format!(
                "Learning has stalled at heaps of {}: after {} positions the network still \
                 disagrees with its own search. Training goes on, but expect mistakes from that \
                 size up. A larger net.width may help.",
                self.newest,
                thousands(STALL)
            ));
        }
        if !is_last {
            self.newest += 1;
            (self.positions, self.disagreements, self.streak) = (0, 0, 0);
            rules.admit(self.newest.into());
        }
    }
}

/// What a search of every move makes of a position, by the network's own values.
struct Target {
    is_lost: bool,
    /// In a won position, a successor that the network rates lost.
    reply: Option<Heaps>,
}

struct Teacher<'a, G: Game> {
    rules: &'a mut HeapRules<G>,
    net: Product,
    held_out: Option<HeldOut>,
}

impl<G: Game> Teacher<'_, G> {
    /// Trains on a position, and then on the lost one that it leads to, since random positions are
    /// seldom lost. Returns the loss, and a position where network and target disagreed.
    fn teach(&mut self, mut heaps: Heaps, free: Free) -> (f32, Option<Heaps>) {
        // Random signs that do not cancel score about -1. In normal play they can stay as they are.
        let won_margin = if self.rules.is_misere { 1.0 } else { 0.25 };
        let (mut loss, mut disagreement) = (0.0, None);
        for _ in 0..2 {
            if self.is_held_out(&heaps) {
                break;
            }
            let mut target = self.target(&heaps);
            if target.is_lost != (self.net.score(&heaps) > 0.0) {
                while let Some(later) = self.later_disagreement(&heaps, &target) {
                    target = self.target(&later);
                    heaps = later;
                }
                disagreement = Some(heaps.clone());
            }
            if !target.reply.as_ref().is_some_and(|reply| self.disagrees(reply)) {
                if self.rules.is_misere {
                    heaps.retain(|&size| self.rules.has_move(size));
                }
                loss += self.net.step(&heaps, target.is_lost, won_margin, free);
            }
            let Some(reply) = target.reply else { break };
            heaps = reply;
        }
        (loss, disagreement)
    }

    fn target(&self, heaps: &[u16]) -> Target {
        let mut has_move = false;
        for place in distinct(heaps) {
            let rest = self.net.without(heaps, place);
            for &parts in self.rules.options(heaps[place]) {
                has_move = true;
                if self.net.score_beside(&rest, parts) > 0.0 {
                    return Target { is_lost: false, reply: Some(after(heaps, place, parts)) };
                }
            }
        }
        Target { is_lost: has_move || !self.rules.is_misere, reply: None }
    }

    fn is_held_out(&self, heaps: &[u16]) -> bool {
        self.held_out.is_some_and(|held_out| held_out.contains_heaps(heaps))
    }

    fn disagrees(&self, heaps: &[u16]) -> bool {
        self.target(heaps).is_lost != (self.net.score(heaps) > 0.0) && !self.is_held_out(heaps)
    }

    /// A successor that `target` rests on, and whose own value is in doubt. Without this, a
    /// position whose only winning move leaves the newest heap alone would be taught as lost.
    fn later_disagreement(&self, heaps: &[u16], target: &Target) -> Option<Heaps> {
        if let Some(reply) = &target.reply {
            return self.disagrees(reply).then(|| reply.clone());
        }
        for place in distinct(heaps).rev() {
            for &parts in self.rules.options(heaps[place]) {
                let later = after(heaps, place, parts);
                if self.disagrees(&later) {
                    return Some(later);
                }
            }
        }
        None
    }
}
