use cairn_core::{Game, Limits, Position};
use cairn_testkit::{brute_force, nim};

use crate::oracle::{OracleExt, Question};
use crate::solver::Solver;

#[test]
fn nims_formulas_equal_brute_force() {
    for id in [
        "nim:1,3,5,7",
        "nim:1,3,5,7:misere",
        "nim:1,1,1,1,2:misere",
        "nim:17,20",
        "nim:7,9,9:take=2,5,6",
        "nim:7,9,9:take=2,5,6:misere",
        "nim:5,6,7:take=1,3,4:misere",
    ] {
        let solver = Solver::new(&nim(id));
        for (state, margin) in brute_force(solver.game()) {
            let bounds = solver.oracle().solve(
                &Position::new(solver.game(), state),
                Question::Margin,
                &mut Limits::NONE.start(),
            );
            assert_eq!(
                bounds.margin(),
                Some(margin),
                "{id} {}",
                solver.game().format_position(&state)
            );
        }
    }
}

#[test]
fn subtraction_games_have_their_published_grundy_numbers() {
    for (takes, prefix, period) in
        [("1,3,4", "", "0101232"), ("2,5,6", "", "00110213021"), ("2,4,7", "00112203", "102")]
    {
        let solver = Solver::new(&nim(&format!("nim:99:take={takes}")));
        let number = |heap: usize| {
            solver.oracle().grundy(&solver.game().parse_position(&heap.to_string()).unwrap())
        };
        let numbers: String = (0..100).map(|heap| number(heap).unwrap().to_string()).collect();
        assert_eq!(numbers, (prefix.to_owned() + &period.repeat(40))[..100]);
    }
}
