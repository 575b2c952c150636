//! Self-play alone, for a learner of the user's own.

use cairn_core::{Error, Game, Limits, Result, on_pool};
use cairn_eval::Player;
use cairn_train::{Leaves, SelfPlayed};

use crate::trainer::Trainer;

impl<G: Game> Trainer<G> {
    /// One iteration's games of a player's model or [network](Player::network) against itself.
    /// They follow this trainer's settings, not the player's limits, and nothing is written.
    pub fn self_play(&self, player: &Player<G>, limits: &Limits) -> Result<SelfPlayed> {
        let (game, config) = (self.game(), self.config()?);
        player.check_game(game)?;
        config.check_size(game)?;
        let leaves = match (player.kernel(), player.external_network()) {
            (Some(kernel), _) => Leaves::Kernel(kernel),
            (_, Some(network)) => Leaves::External(network),
            _ => {
                let name = player.name();
                return Err(Error::input(format!(
                    "self-play needs a model or a network, not {name}"
                )));
            }
        };
        on_pool(|| SelfPlayed::play(game, &config, leaves, limits))
    }
}
