//! How much work may be done.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::clock::Stopwatch;
use crate::error::Result;

/// A flag that ends work early. Its clones are the same flag, so another thread can raise it.
#[derive(Clone, Debug, Default)]
pub struct Stop {
    flag: Arc<AtomicBool>,
    deadline: Option<(Stopwatch, Duration)>,
}

impl Stop {
    /// A flag that is not raised.
    pub fn new() -> Self {
        Self::default()
    }

    /// A flag that raises itself once `time` has passed.
    pub fn after(time: Duration) -> Self {
        Self { deadline: Some((Stopwatch::start(), time)), ..Self::new() }
    }

    /// Asks the work to end.
    pub fn raise(&self) {
        self.flag.store(true, Relaxed);
    }

    /// Whether the work has been asked to end.
    pub fn is_raised(&self) -> bool {
        self.flag.load(Relaxed) || has_passed(self.deadline)
    }
}

/// For a signal handler, which can only set an atomic.
impl From<Arc<AtomicBool>> for Stop {
    fn from(flag: Arc<AtomicBool>) -> Self {
        Self { flag, deadline: None }
    }
}

fn has_passed(deadline: Option<(Stopwatch, Duration)>) -> bool {
    deadline.is_some_and(|(watch, time)| watch.elapsed() >= time)
}

/// When a search, a solver or a run ends: at the first limit that it reaches.
///
/// Each kind of work heeds the limits that apply to it. All but the two times give the same answer on
/// every machine.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[must_use]
pub struct Limits {
    /// By the clock.
    pub time: Option<Duration>,
    /// Positions searched or evaluated.
    pub nodes: Option<u64>,
    /// Plies of minimax, or of an outside engine.
    pub depth: Option<u32>,
    /// Simulations of tree search. With 0, a model plays by its policy alone.
    pub simulations: Option<u32>,
    /// Iterations of a whole run, earlier calls included.
    pub iterations: Option<u64>,
    /// CPU time of training, summed over the threads.
    #[serde(skip)]
    pub cpu: Option<Duration>,
    #[serde(skip)]
    stops: Vec<Stop>,
}

impl Limits {
    /// No limit.
    pub const NONE: Self = Self {
        time: None,
        nodes: None,
        depth: None,
        simulations: None,
        iterations: None,
        cpu: None,
        stops: Vec::new(),
    };

    /// A limit on time alone.
    pub fn time(time: Duration) -> Self {
        Self { time: Some(time), ..Self::NONE }
    }

    /// A limit on nodes alone.
    pub fn nodes(nodes: u64) -> Self {
        Self { nodes: Some(nodes), ..Self::NONE }
    }

    /// A limit on depth alone.
    pub fn depth(depth: u32) -> Self {
        Self { depth: Some(depth), ..Self::NONE }
    }

    /// A limit on simulations alone.
    pub fn simulations(simulations: u32) -> Self {
        Self { simulations: Some(simulations), ..Self::NONE }
    }

    /// A limit on iterations alone.
    pub fn iterations(iterations: u64) -> Self {
        Self { iterations: Some(iterations), ..Self::NONE }
    }

    /// A limit on the CPU time of training alone.
    pub fn cpu(cpu: Duration) -> Self {
        Self { cpu: Some(cpu), ..Self::NONE }
    }

    /// Both sets of limits at once.
    pub fn and(&self, other: &Self) -> Self {
        fn least<T: Ord>(a: Option<T>, b: Option<T>) -> Option<T> {
            match (a, b) {
                (Some(a), Some(b)) => Some(a.min(b)),
                (a, b) => a.or(b),
            }
        }
        Self {
            time: least(self.time, other.time),
            nodes: least(self.nodes, other.nodes),
            depth: least(self.depth, other.depth),
            simulations: least(self.simulations, other.simulations),
            iterations: least(self.iterations, other.iterations),
            cpu: least(self.cpu, other.cpu),
            stops: [self.stops.as_slice(), &other.stops].concat(),
        }
    }

    /// Also ends as soon as `stop` is raised.
    pub fn until(mut self, stop: &Stop) -> Self {
        self.stops.push(stop.clone());
        self
    }
}

#[doc(hidden)]
impl Limits {
    /// Fills in what was not given. A time that was given lifts the usual limit on nodes.
    pub fn or_usual(&self, time: Duration, nodes: Option<u64>) -> Self {
        if self.time.is_some() {
            return self.clone();
        }
        Self { time: Some(time), nodes: self.nodes.or(nodes), ..self.clone() }
    }

    /// What is left for the position after one of `moves` moves.
    pub fn after_one_of(&self, moves: usize) -> Self {
        Self {
            time: self.time.map(|time| time / moves as u32),
            nodes: self.nodes.map(|nodes| nodes / moves as u64),
            depth: self.depth.map(|depth| depth.saturating_sub(1)),
            ..self.clone()
        }
    }

    /// The same stops, with no other limit.
    pub fn stops(&self) -> Self {
        Self { stops: self.stops.clone(), ..Self::NONE }
    }

    /// Whether it has a limit that training heeds.
    #[doc(hidden)]
    pub fn ends_a_run(&self) -> bool {
        self.time.is_some() || self.cpu.is_some() || self.iterations.is_some()
    }

    pub fn is_stopped(&self) -> bool {
        self.stops.iter().any(Stop::is_raised)
    }

    /// Starts the clock.
    pub fn start(&self) -> Budget {
        Budget {
            was_late: false,
            spent: 0,
            limit: self.nodes.unwrap_or(u64::MAX),
            deadline: self.time.map(|time| (Stopwatch::start(), time)),
            stops: self.stops.clone(),
        }
    }
}

/// Limits that are being spent.
#[derive(Debug)]
pub struct Budget {
    was_late: bool,
    spent: u64,
    limit: u64,
    deadline: Option<(Stopwatch, Duration)>,
    stops: Vec<Stop>,
}

/// A limit was reached.
#[derive(Debug)]
pub struct Exhausted;

impl Budget {
    /// A fresh allowance of nodes that ends at the same time as this one.
    pub fn share(&self, nodes: u64) -> Self {
        Self {
            was_late: false,
            spent: 0,
            limit: nodes,
            deadline: self.deadline,
            stops: self.stops.clone(),
        }
    }

    /// Also ends as soon as `stop` is raised.
    pub fn until(mut self, stop: &Stop) -> Self {
        self.stops.push(stop.clone());
        self
    }

    /// Counts the nodes that a share has spent.
    pub fn charge(&mut self, nodes: u64) {
        self.spent = self.spent.saturating_add(nodes);
    }

    /// Whether only a clock or a stop can end it.
    pub fn is_unlimited(&self) -> bool {
        self.limit == u64::MAX
    }

    /// Pays for one node.
    #[inline]
    pub fn spend(&mut self) -> Result<(), Exhausted> {
        // Reading the clock costs about as much as a node.
        self.was_late = self.was_late || (self.spent.is_multiple_of(64) && self.is_late());
        if self.was_late || self.spent >= self.limit {
            return Err(Exhausted);
        }
        self.spent += 1;
        Ok(())
    }

    /// Whether the time is up, or a stop has been asked for.
    pub fn is_late(&self) -> bool {
        self.is_overdue() || self.is_stopped()
    }

    pub fn time_left(&self) -> Option<Duration> {
        self.deadline.map(|(watch, time)| time.saturating_sub(watch.elapsed()))
    }

    pub fn is_overdue(&self) -> bool {
        has_passed(self.deadline)
    }

    pub fn is_stopped(&self) -> bool {
        self.stops.iter().any(Stop::is_raised)
    }

    pub fn limit(&self) -> u64 {
        self.limit
    }

    pub fn spent(&self) -> u64 {
        self.spent
    }
}
