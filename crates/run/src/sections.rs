//! The settings of self-play, training and evaluation.

use cairn_core::config;
use cairn_search::MAX_SIMULATIONS;

pub const MAX_BATCH: usize = 65_536;
pub const MAX_SHARDS: usize = 256;

config! {
    /// The games that a run learns from.
    #[derive(Copy)]
    pub struct SelfPlayConfig {
        /// Games in an iteration. Each 64 can use a core, so raise it on a large machine or a
        /// cluster
        games: usize = 1024, Between(1.0, 250_000.0);
        /// The share of games that begin from smaller, random heaps. A sowing game always begins at
        /// its start
        varied_starts: f32 = 1.0, Between(0.0, 1.0);
        /// A game begins with up to this many random plies, which are not samples
        opening_plies: usize = 8, Between(0.0, 1000.0);
        /// The share of later moves that are random. They are still searched
        random_moves: f32 = 0.25, Between(0.0, 1.0);
        /// PUCT: a game's moves are drawn by `search.temperature` for this many plies, and are then
        /// the best
        sampled_plies: usize = 10_000, Between(0.0, 1e6);
        /// The share of all boards, drawn by the seed, that never become samples, whatever their
        /// stores. Accuracy on them is logged apart
        held_out: f32 = 0.0, Between(0.0, 0.9);
        /// Value targets: 0 is the search's estimate, and 1 the game's result
        lambda: f32 = 0.5, Between(0.0, 1.0);
    }
}

config! {
    /// The learner and its buffer.
    #[derive(Copy)]
    pub struct TrainConfig {
        /// Whether a `heaps` network of depth 0 learns one size of heap after another, from a
        /// search of every move, in place of self-play
        induction: bool = false, Anything;
        /// Samples in a step
        batch: usize = 1024, Between(1.0, MAX_BATCH as f64);
        /// Parts of a batch. Each can use a core, so raise it on a large machine
        shards: usize = 4, Between(1.0, MAX_SHARDS as f64);
        /// Samples trained on for each new one
        reuse: f32 = 2.0, Between(0.01, 1000.0);
        /// AdamW's rate, after 50 steps of warm-up
        learning_rate: f32 = 0.006, Between(1e-9, 1.0);
        /// The rate is divided by a power of 1 + steps / this
        decay_steps: u64 = 5000, Between(1.0, 1e12);
        /// That power
        decay_power: f32 = 0.5, Between(0.0, 2.0);
        /// AdamW's decay
        weight_decay: f32 = 0.01, Between(0.0, 1.0);

        /// The result's share of the loss, beside 1 for the policy
        value_loss: f32 = 1.0, Between(0.0, 100.0);
        /// The margin's share
        margin_loss: f32 = 1.0, Between(0.0, 100.0);
        /// The share of each move's margin, with `net.move_margins`
        move_loss: f32 = 0.5, Between(0.0, 100.0);
        /// The model is a running average over about this share of all steps so far
        averaging: f32 = 0.02, Between(0.0, 1.0);
        /// The most samples that the buffer holds, to a whole iteration and within 2 GB
        buffer: usize = 2_000_000, Between(1.0, 1e8);
        /// Below that, it holds this share of all samples so far
        buffer_share: f32 = 0.25, Between(0.0, 1.0);
        /// 1 trains on one iteration's games while the next one's are played. 0 plays first and
        /// then trains, which leaves workers idle
        lag: u8 = 1, Between(0.0, 1.0);
    }
}

config! {
    /// How a run grows with the samples that it has made. Each step multiplies the settings that
    /// the run began with.
    #[derive(Copy)]
    pub struct GrowthConfig {
        /// The samples at the first step; 0 is off
        start: u64 = 0, Between(0.0, 1e15);
        /// Each later step comes at this many times the samples of the last
        spacing: u64 = 2, Between(2.0, 1000.0);
        /// The most steps
        steps: u32 = 8, Between(0.0, 40.0);
        /// What a step multiplies `net.width` by
        width: f32 = 1.0, Between(1.0, 4.0);
        /// What a step multiplies `net.neck` by
        neck: f32 = 1.0, Between(1.0, 4.0);
        /// The layers that a step adds before the output
        layers: f32 = 0.0, Between(0.0, 4.0);
        /// What a step multiplies `search.simulations` by
        simulations: f32 = 1.0, Between(1.0, 4.0);
        /// What a step multiplies `train.batch` and `train.shards` by
        batch: f32 = 1.0, Between(1.0, 4.0);
        /// Samples that count as made already. A run that begins from a model takes that model's
        head_start: u64 = 0, Between(0.0, 1e15);
    }
}

config! {
    /// The search for defences that beat the network, and the corrections that follow.
    #[derive(Copy)]
    pub struct AdversaryConfig {
        /// Whether the run goes on until no defence beats the network alone. `--until unbeatable`
        /// sets it
        enabled: bool = false, Anything;
        /// The network must also hold its result after every opening of up to this many plies
        openings: usize = 0, Between(0.0, 100.0);
        /// The positions that one walk may examine for each sample that self-play has made
        effort: f32 = 2.0, Between(0.001, 1e6);
        /// AdamW's rate while the network takes in a thousand corrections. Fewer get a lower one
        learning_rate: f32 = 0.002, Between(1e-9, 1.0);
    }
}

config! {
    /// Measuring the run. None of it reaches the learner.
    pub struct EvaluationConfig {
        /// Any players but `uci:`
        opponents: Vec<String> =
            ["random", "minimax:2", "minimax:4", "minimax:6"].map(String::from).into(), Anything;
        /// Openings against each opponent, each played from both seats; 0 is off
        pairs: usize = 50, Between(0.0, 1e5);
        /// The checkpoint's search in matches and in accuracy
        simulations: u32 = 32, Between(0.0, MAX_SIMULATIONS as f64);
        /// Test positions at first; 0 is off. The network alone is tested on all of a small game's,
        /// and on all of a shipped set
        positions: usize = 1000, Between(0.0, 1e6);
        /// Test positions have at most this many stones in play; 0 leaves it to the oracle, or to a
        /// shipped set
        stones: u32 = 0, Between(0.0, 1e6);
        /// The budget for solving one test position, and for one opponent's move
        nodes: u64 = 200_000_000, Between(1.0, 1e15);
        /// The most iterations between evaluations. Early ones come closer together
        interval: u64 = 100, Between(1.0, 1e9);
        /// Evaluated models kept in `checkpoints/`, spread over the run
        models: usize = 20, Between(2.0, 10_000.0);
    }
}
