//! The training settings that each sowing game has been found to need, as TOML.

/// For the games with a score and no relay.
pub const SOWING: &str = "
    net = { pairs = 8, move_margins = true, half = true }
    search = { simulations = 8, mixmax = 1.0, policy_temperature = 2.5 }
    selfplay.lambda = 0.25

    [train]
    batch = 2048
    shards = 8
    weight_decay = 0.1
    value_loss = 0.5
    buffer = 20_000_000

    # Five steps end at a network of 2048 and 192 units, whose model takes under 4 MB.
    [growth]
    start = 8_000_000
    steps = 5
    width = 1.32
    neck = 1.08
    layers = 0.5
    simulations = 1.15
    batch = 1.32
";

/// A result has up to a hundred plies to travel back to the opening. So value targets look further
/// ahead, fewer random moves cut them short, and old samples leave the buffer sooner.
pub const LONG_GAMES: &str = "
    selfplay = { lambda = 0.8, random_moves = 0.05 }
    train.buffer_share = 0.06
    # These games go on gaining for hours, but only if the noise of the steps falls fast enough.
    train.decay_power = 1.0
    # A larger network slows a timed search, so it comes late.
    growth.spacing = 6
    # Stones pile up, and where a large pit's sowing ends depends on its exact count.
    net.levels = 24
";

/// The stores have no bearing on the play to come.
pub const KALAH: &str = "net.lead = 'result'";

pub const OWARE: &str = "
    selfplay.games = 512
    # Its games are long, and more would take much of a short run.
    evaluation.pairs = 12
    # The usual rate is no faster at first, and its noise costs strength after some minutes.
    train.learning_rate = 0.003
";

pub const TOGYZKUMALAK: &str = "
    selfplay.games = 512
    evaluation.pairs = 12
    # Its pits hold more stones than a table of a fair size could tell apart.
    net.pairs = 0
    # Without that table the network is small, so it grows sooner.
    growth.spacing = 2
    # A capture depends on a pit's exact count, and one pit often holds far more than 16.
    net.levels = 32
    # Nine moves need more simulations than six.
    search.simulations = 12
";

pub const PALLANGUZHI: &str = "net.half = true";

pub const CONGKAK: &str = "
    net.half = true
    # A first turn is a long line with one side to move. PUCT keeps trying others, where Gumbel's
    # sharper targets settle on the first good one.
    search = { kind = 'puct', simulations = 64, policy_temperature = 1.0 }
    selfplay = { random_moves = 0.05, opening_plies = 3, games = 256 }
";

pub const CHISOLO: &str = "
    net.half = true
    # With no score to go by, the search's estimates are noise for a long time. Results teach
    # sooner, and they reach back only through moves that were not random.
    selfplay = { lambda = 1.0, random_moves = 0.0, games = 256 }
    search.policy_temperature = 1.0
    # Every sowing is tried before it is listed, which makes deep minimax slow.
    evaluation.opponents = ['random', 'minimax:2', 'minimax:4']
";
