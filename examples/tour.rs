//! Trains a model, holds its search against the solver, and plays a match.

use std::ops::ControlFlow;

use cairn::games::Kalah;
use cairn::{Arena, Event, Limits, Model, Player, Position, Solver, Trainer};

fn main() -> cairn::Result<()> {
    let game: Kalah = "kalah:4x3".parse()?;
    let run = Trainer::new(&game).dir("runs/tour").run(&Limits::iterations(20), |event| {
        if let Event::Iteration(iteration) = event {
            println!("iteration {}", iteration.metrics.iteration);
        }
        ControlFlow::Continue(())
    })?;

    let agent = Player::model(&game, &Model::load(&run.folder)?, Limits::simulations(200))?;
    let start = Position::start(&game);
    let choice = agent.search(&start, &Limits::NONE)?.best_move;

    let solver = Solver::new(&game);
    let solution = solver.solve_moves(&start, &Limits::NONE)?;
    println!("The start is a {}.", solution.value);
    for solved in solution.moves.iter().flatten().filter(|solved| solved.name == choice) {
        println!("The agent plays {choice}, which is a {}.", solved.value);
    }

    let minimax = Player::minimax(&game, Limits::depth(4));
    let tournament = Arena::new(&solver).player(agent).player(minimax).pairs(50).run()?;
    let result = &tournament.matches[0];
    println!("It scores {:.0}% against {}.", 100.0 * result.score(), result.b);
    Ok(())
}
