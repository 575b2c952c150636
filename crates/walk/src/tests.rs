use cairn_core::{Game, Limits, Openings, Position, Progress, Result, Seat, thread_pool};
use cairn_testkit::{Loop, brute_force, kalah, mancala, nim, over_every_path};

use super::*;

/// Tries every move, and is sure of every other position.
struct Everything;

impl<G: Game> Adviser<G> for Everything {
    fn advise(&mut self, positions: &[Position<G>], _: &Limits) -> Result<Vec<Option<Advice>>> {
        let advise = |position: &Position<G>| {
            let moves = position.legal_moves().into_iter().rev().collect();
            Some(Advice::Try { moves, is_sure: position.plies() % 4 > 1 })
        };
        Ok(positions.iter().map(advise).collect())
    }
}

/// Plays the book's move, or else the one that `Everything` tries first.
struct ByTheBook(Book, Goal);

impl<G: Game> Adviser<G> for ByTheBook {
    fn advise(&mut self, positions: &[Position<G>], _: &Limits) -> Result<Vec<Option<Advice>>> {
        let advise = |position: &Position<G>| {
            let booked = self.0.get(&Key::of_position(position, self.1)).copied();
            let moves = Vec::from_iter(booked.or(position.legal_moves().pop()));
            Some(Advice::Try { moves, is_sure: true })
        };
        Ok(positions.iter().map(advise).collect())
    }
}

fn walk(memory: u64) -> Walk {
    Walk::new("test", memory, &Limits::NONE, &Progress::default())
}

/// The mover reaches `margin` and no more, and the book alone then reaches it too.
fn check<G: Game>(position: &Position<G>, margin: i32, memory: u64) {
    let goal = Goal { seat: position.mover(), margin };
    let mut search = walk(memory);
    let beyond = Goal { margin: margin + 1, ..goal };
    assert_ne!(search.ask(position, beyond, &mut Everything).unwrap().unwrap(), Answer::Holds);
    assert_eq!(search.ask(position, goal, &mut Everything).unwrap(), Some(Answer::Holds));
    let book = &mut ByTheBook(search.into_book(), goal);
    assert_eq!(walk(memory).ask(position, goal, book).unwrap(), Some(Answer::Holds));
}

#[test]
fn answers_agree_with_minimax() {
    fn check_all<G: Game>(game: G) {
        let margins = brute_force(&game);
        for position in Openings::new(&game, 2, 1).take(8) {
            check(&position, margins[position.state()], 1 << 24);
        }
    }
    check_all(kalah("kalah:3x3"));
    check_all(nim("nim:1,3,5,7:misere"));
}

#[test]
fn answers_respect_repetition_and_the_ply_cap() {
    let game = mancala("oware:2x2");
    let solved = Openings::new(&game, 3, 1).take(30).filter_map(|position| {
        let margin = over_every_path(&position)?;
        check(&position, margin, 1 << 24);
        Some(())
    });
    assert!(solved.count() > 5);
    for ends_on_repetition in [false, true] {
        check(&Position::start(&Loop { ends_on_repetition, ply_cap: 200 }), 0, 1 << 24);
    }
}

#[test]
fn a_failure_comes_with_its_line() {
    let game = kalah("kalah:4x3");
    let goal = Goal { seat: Seat::First, margin: 1 };
    let mut walk = walk(1 << 24);
    let mut failures = 0;
    for opening in every_opening(&game, 3).unwrap() {
        let answer = walk.ask(&opening, goal, &mut ByTheBook(Book::default(), goal)).unwrap();
        if let Some(Answer::Fails(line)) = answer {
            let mut position = Position::start(&game);
            line.iter().for_each(|&mv| position.push(mv));
            assert!(
                line.starts_with(opening.played()) && goal.is_reached(&position) == Some(false)
            );
            failures += 1;
        }
    }
    assert!(failures > 10);
}

#[test]
fn a_small_table_costs_time_and_changes_no_answer() {
    let game = kalah("kalah:4x3");
    let (start, goal) = (Position::start(&game), Goal { seat: Seat::First, margin: 6 });
    let mut search = walk(1 << 28);
    search.ask(&start, goal, &mut Everything).unwrap();
    let book = &mut ByTheBook(search.into_book(), goal);
    let [small, large] = [1 << 11, 1 << 28].map(|memory| {
        let mut walk = walk(memory);
        assert_eq!(walk.ask(&start, goal, book).unwrap(), Some(Answer::Holds));
        walk.examined()
    });
    assert!(small > large && large > 10 * table::Table::capacity(1 << 10) as u64);
}

#[test]
fn a_walk_that_is_saved_again_and_again_ends_alike_on_any_threads() {
    let game = kalah("kalah:4x3");
    let (start, goal) = (Position::start(&game), Goal { seat: Seat::First, margin: 6 });
    let mut whole = walk(1 << 24);
    whole.ask(&start, goal, &mut Everything).unwrap();

    let folder = tempfile::tempdir().unwrap();
    let (path, subject) = (folder.path().join("walk"), Walk::subject(&game, &goal));
    for calls in 1.. {
        let mut part = walk(1 << 24);
        part.keep_in(&path, subject).unwrap();
        part.limit = part.examined() + whole.examined() / 7;
        let pool = thread_pool(1 + calls % 3).unwrap();
        if let Some(answer) = pool.install(|| part.ask(&start, goal, &mut Everything).unwrap()) {
            assert!(answer == Answer::Holds && calls > 5);
            assert_eq!((part.examined(), part.book()), (whole.examined(), whole.book()));
            break;
        }
        assert!(!part.open_lines().is_empty());
        part.save().unwrap();
    }

    assert!(walk(1 << 24).keep_in(&path, Walk::subject(&game, &1)).is_err());
    let mut damaged = std::fs::read(&path).unwrap();
    damaged[100] ^= 1;
    std::fs::write(&path, damaged).unwrap();
    let mut again = walk(1 << 24);
    again.keep_in(&path, subject).unwrap();
    assert_eq!(again.examined(), 0);
}
