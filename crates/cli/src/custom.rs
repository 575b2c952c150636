//! Every command, for a game from another crate.

use std::process::ExitCode;
use std::sync::Arc;

use cairn_core::{Error, Game, Result, excerpt, require};
use cairn_games::{Listing, is_known};
use cairn_run::Overrides;
use cairn_solve::{Oracle, Solver, SolverConfig};

use crate::program::{BuiltIn, Opened, Program, Typed};

type Parser<G> = Box<dyn Fn(&str) -> Result<G> + Sync>;

/// A game of your own, to be added to the ones that come with Cairn.
///
/// `CustomGame::new(MyGame).main()` is a whole program. `docs/your-own-game.md` has an example.
#[must_use]
pub struct CustomGame<G: Game> {
    game: G,
    id: String,
    parser: Option<Parser<G>>,
    oracle: Option<Arc<dyn Oracle<G>>>,
    description: String,
    defaults: String,
}

impl<G: Game> CustomGame<G> {
    /// Commands find `game` by its id, or by its name: the part of the id before any colon.
    pub fn new(game: G) -> Self {
        Self {
            id: game.id(),
            game,
            parser: None,
            oracle: None,
            description: String::new(),
            defaults: String::new(),
        }
    }

    /// For a game with sizes or options: `parser` reads each id that has more than the name.
    pub fn parser(self, parser: impl Fn(&str) -> Result<G> + Sync + 'static) -> Self {
        Self { parser: Some(Box::new(parser)), ..self }
    }

    /// The game's theory, by which players are measured. No learner sees it.
    pub fn oracle(self, oracle: impl Oracle<G> + 'static) -> Self {
        Self { oracle: Some(Arc::new(oracle)), ..self }
    }

    /// What the `games` command says of it.
    pub fn description(self, text: impl Into<String>) -> Self {
        Self { description: text.into(), ..self }
    }

    /// Settings that suit it better than the general defaults, as TOML: `net.width = 64`.
    pub fn defaults(self, toml: impl Into<String>) -> Self {
        Self { defaults: toml.into(), ..self }
    }

    /// Runs the command that the process's arguments give, like [`main`](crate::main).
    pub fn main(self) -> ExitCode {
        // The server's threads need it for as long as the process lasts.
        crate::main_with(Box::leak(Box::new(self)))
    }

    /// The game with this id, or `None` if it is one of Cairn's own.
    fn find(&self, id: &str) -> Result<Option<G>> {
        let own = &self.id;
        require!(!name(own).is_empty(), "the game's id must begin with a name");
        if name(id).eq_ignore_ascii_case(name(own)) {
            return self.parse(id.trim()).map(Some);
        }
        require!(
            is_known(id),
            "unknown game `{}`; this program adds {own} to those that `games` lists",
            excerpt(id)
        );
        Ok(None)
    }

    fn parse(&self, id: &str) -> Result<G> {
        let own = &self.id;
        if id.eq_ignore_ascii_case(own) || id.eq_ignore_ascii_case(name(own)) {
            return Ok(self.game.clone());
        }
        let unknown = || Error::input(format!("`{}` is not known; the game is {own}", excerpt(id)));
        self.parser.as_ref().ok_or_else(unknown)?(id)
    }
}

fn name(id: &str) -> &str {
    id.split(':').next().unwrap_or_default().trim()
}

impl<G: Game> Program for CustomGame<G> {
    fn name(&self) -> String {
        name(&self.id).to_owned()
    }

    fn catalogue(&self) -> Vec<Listing<'_>> {
        let (example, description) = (&self.id, &self.description);
        let own = Listing { name: name(example), example, description, options: &[], limits: "" };
        [vec![own], BuiltIn.catalogue()].concat()
    }

    fn open(&self, id: &str, config: SolverConfig) -> Result<Box<dyn Opened>> {
        let Some(game) = self.find(id)? else { return BuiltIn.open(id, config) };
        let mut solver = Solver::with_config(&game, config);
        if let Some(oracle) = &self.oracle {
            solver = solver.with_oracle(Arc::clone(oracle));
        }
        let defaults = Overrides::from_toml(&self.defaults, "the game's defaults")?;
        Ok(Box::new(Typed { solver, defaults, is_users: true }))
    }
}
