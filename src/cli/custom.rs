//! Every command, for a game from another crate.

use std::process::ExitCode;

use cairn_core::{Error, Game, Result, check_conformance, excerpt, require};
use cairn_games::{Listing, Visitor, is_known};

use super::dispatch::{BuiltIn, Call, Games};

type Parser<G> = Box<dyn Fn(&str) -> Result<G> + Sync>;

/// A game of your own, to be added to the ones that come with Cairn.
///
/// `CustomGame::new(MyGame).main()` is a whole program. `docs/your-own-game.md` has an example.
#[must_use]
pub struct CustomGame<G: Game> {
    game: G,
    parser: Option<Parser<G>>,
    description: String,
    defaults: String,
}

impl<G: Game> CustomGame<G> {
    /// Commands find `game` by its id, or by its name: the part of the id before any colon.
    pub fn new(game: G) -> Self {
        Self { game, parser: None, description: String::new(), defaults: String::new() }
    }

    /// For a game with sizes or options: `parser` reads each id that has more than the name.
    pub fn parser(self, parser: impl Fn(&str) -> Result<G> + Sync + 'static) -> Self {
        Self { parser: Some(Box::new(parser)), ..self }
    }

    /// What the `games` command says of it.
    pub fn description(self, text: impl Into<String>) -> Self {
        Self { description: text.into(), ..self }
    }

    /// Settings that suit it better than the general defaults, as TOML: `net.width = 64`.
    pub fn defaults(self, toml: impl Into<String>) -> Self {
        Self { defaults: toml.into(), ..self }
    }

    /// Runs the command that the process's arguments give, like [`main`](super::main).
    pub fn main(self) -> ExitCode {
        super::main_with(&self)
    }

    /// The game with this id, or `None` if it is one of Cairn's own.
    fn find(&self, id: &str) -> Result<Option<G>> {
        let own = self.game.id();
        require!(!name(&own).is_empty(), "the game's id must begin with a name");
        if name(id).eq_ignore_ascii_case(name(&own)) {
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
        let own = self.game.id();
        if id.eq_ignore_ascii_case(&own) || id.eq_ignore_ascii_case(name(&own)) {
            return Ok(self.game.clone());
        }
        let unknown = || Error::input(format!("`{}` is not known; the game is {own}", excerpt(id)));
        self.parser.as_ref().ok_or_else(unknown)?(id)
    }
}

fn name(id: &str) -> &str {
    id.split(':').next().unwrap_or_default().trim()
}

impl<G: Game> Games for CustomGame<G> {
    fn program(&self) -> String {
        name(&self.game.id()).to_owned()
    }

    fn call(&self, id: &str, call: Call<'_>) -> Result<()> {
        let Some(game) = self.find(id)? else { return BuiltIn.call(id, call) };
        // A night is too long to learn from a broken encoding, and a proof is worthless with broken laws.
        if call.command.rests_on_the_laws() {
            check_conformance(&game)?;
        }
        Call { defaults: &self.defaults, ..call }.visit(game)
    }

    #[cfg(feature = "train")]
    fn prepare(&self, batch: super::dispatch::Batch<'_>) -> Result<cairn_cluster::Task> {
        match self.find(&batch.spec.game)? {
            Some(game) => batch.visit(game),
            None => BuiltIn.prepare(batch),
        }
    }

    fn list(&self, show: &dyn Fn(&Listing<'_>) -> Result<()>) -> Result<()> {
        let (example, description) = (&self.game.id(), &self.description);
        show(&Listing { name: name(example), example, description, options: &[], limits: "" })?;
        BuiltIn.list(show)
    }
}
