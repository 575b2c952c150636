import pickle

import numpy as np
import pandas as pd
import pytest

import cairn


def first_move(positions):
    return [position.moves[0] for position in positions]


def perfect(positions):
    return [cairn.solve(position, threads=1).line.split()[0] for position in positions]


def test_positions_never_change_and_read_their_own_text(small):
    start = small.start()
    after = start.play("2")
    assert start == small.start() != after
    assert small.position(str(after)) == after == small.position(after.history) == start.play(2)
    assert len({start, after, small.start()}) == 2
    assert (start.mover, after.mover, start.moves) == ("first", "second", ["1", "2", "3"])
    while not after.is_over:
        after = after.play(after.moves[0])
    assert sum(after.score) == 18
    assert after.winner in {"first", "second", "draw"}


def test_values_survive_pickling():
    game = cairn.Game("oware")
    values = [game, game.start().play("A"), cairn.search(game.start(), "minimax:2", moves=True)]
    assert pickle.loads(pickle.dumps(values)) == values
    model = cairn.Model.builtin(game)
    assert pickle.loads(pickle.dumps(model)).checksum == model.checksum


def test_unpickled_positions_share_a_solver_and_keep_its_memory():
    stored = pickle.dumps(cairn.Game("kalah:4x4", memory=50_000_000).start())
    first, second = pickle.loads(stored), pickle.loads(stored)
    assert first.game.memory == second.game.memory == 50_000_000
    # The second finds the first one's results in the table.
    assert cairn.solve(first, threads=1).nodes > cairn.solve(second, threads=1).nodes


def test_a_finished_position_is_encoded():
    game = cairn.Game("nim:1,2")
    assert game.encode([game.position("0,0")]).tolist() == [[0, 0]]


def test_a_prediction_has_a_row_for_each_position():
    game = cairn.Game("kalah:6x4")
    model = cairn.Model.builtin(game)
    positions = [game.start(), game.start().play("3")]
    out = model.predict(positions)
    assert (out.policy.shape, out.value.shape) == ((2, 6), (2,))
    assert np.allclose(out.policy.sum(axis=1), 1)
    assert list(np.flatnonzero(out.legal[1])) == positions[1].columns == [0, 1, 3, 4, 5]
    assert np.array_equal(out.cells, game.encode(positions))
    assert model.predict([]).policy.shape == (0, 6)


def test_an_agent_is_measured_in_batches(small):
    sizes = []

    def counting(positions):
        sizes.append(len(positions))
        return np.array([int(move) for move in first_move(positions)])

    evaluation = cairn.evaluate(small, counting, count=200)
    assert max(sizes) > 100
    assert evaluation.accuracy < 0.9
    assert cairn.evaluate(small, perfect, count=50).accuracy == 1


def test_an_agent_is_refuted_by_a_line_that_can_be_replayed(small):
    found = cairn.exploit(small, first_move, seat="first")
    assert found.verdict == "exploitable"
    assert small.position(found.line).winner != "first"
    assert cairn.exploit(small, perfect).verdict == "optimal"


def test_an_agent_plays_in_an_arena(small):
    sizes = []

    def counting(positions):
        sizes.append(len(positions))
        return first_move(positions)

    table = cairn.arena(small, {"<mine>": counting, "baseline": "minimax:4"}, pairs=20)
    assert max(sizes) >= 20
    elo = {row.name: row.elo for row in table.players}
    assert elo["<mine>"] < elo["baseline"]
    assert "&lt;mine&gt;" in table._repr_html_()
    assert list(table.players.to_pandas().name) == list(pd.DataFrame(table.players).name)


def test_a_callback_sees_each_iteration_and_can_stop_the_run(small, tiny):
    seen = []
    run = cairn.train(small, out="run", iterations=3, settings=tiny, callback=seen.append)
    assert [(each.iteration, each.loss > 0) for each in seen] == [(1, True), (2, True), (3, True)]
    assert run.settings["net.width"] == 32
    assert "data:image/svg+xml" in run._repr_html_()
    assert cairn.train(small, out="run", callback=lambda each: each.iteration < 5).iteration == 5
    assert cairn.report([run], "report", x="cpu").is_file()
    assert (
        cairn.train(small, out="next", iterations=1, start_from=run, settings=tiny).iteration == 1
    )


@pytest.mark.parametrize(("answer", "end"), [(np.False_, 1), (np.array(False), 1), (0, 2)])
def test_numpys_false_stops_a_run_too(small, tiny, answer, end):
    run = cairn.train(small, out="run", iterations=2, settings=tiny, callback=lambda _: answer)
    assert run.iteration == end


def test_labels_for_training_hold_no_test_position():
    game = cairn.Game("kalah:6x4")
    tested = {cells.tobytes() for cells in cairn.solved_positions(game).cells}
    labels = cairn.solved_positions(game, count=500, stones=12, seed=2)
    assert len(labels.positions) == 500
    assert tested.isdisjoint(cells.tobytes() for cells in labels.cells)
    with pytest.raises(ValueError, match="is a test position"):
        cairn.solved_positions(cairn.Game("kalah:2x2"), seed=2)


def test_samples_come_as_arrays(small):
    solved = cairn.solved_positions(small, count=50)
    assert list(solved.margin) == [cairn.solve(position).margin for position in solved.positions]
    assert np.array_equal(np.where(solved.legal, solved.margins, -99).max(axis=1), solved.margin)

    game = cairn.Game("kalah:6x4")
    played = [cairn.self_play(game, cairn.Model.builtin(game), games=8, seed=s) for s in (1, 1, 2)]
    assert np.allclose(played[0].policy.sum(axis=1), 1, atol=0.01)
    assert np.array_equal(played[0].policy, played[1].policy)
    assert not np.array_equal(played[0].cells, played[2].cells)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda game: cairn.Game("kalha"), "kalah"),
        (lambda game: game.position("1-2-S"), "1-2-S"),
        (lambda game: game.start().play("9"), "9"),
        (lambda game: cairn.Model.load("absent"), "absent"),
        (lambda game: cairn.Model(b"text"), "model"),
        (lambda game: cairn.Model.builtin(cairn.Game("oware")).predict([game.start()]), "oware"),
        (lambda game: game.encode([cairn.Game("kalah:4x3").start()]), "kalah:4x3"),
        (lambda game: cairn.search(game.start(), "rollouts", simulations=-1), "rollouts"),
        (lambda game: cairn.solve(game.start(), time=-1), "time"),
        (lambda game: cairn.solve(game.start(), threads=0), "threads"),
        (lambda game: cairn.evaluate(game, 3), "a player is"),
        (lambda game: cairn.evaluate(game, lambda positions: [], count=9), "0 moves"),
        (lambda game: cairn.evaluate(game, lambda ps: ["7"] * len(ps), count=9), "agent's move"),
        (lambda game: cairn.exploit(game, "minimax:1", seat="third"), "third"),
        (lambda game: cairn.arena(game, ["random", "minimax:1"], pairs=-1), "pairs"),
        (lambda game: cairn.train(game, settings={"net.widht": 8}), "net.width"),
        (lambda game: cairn.Run("absent"), "absent"),
    ],
)
def test_bad_input_raises_value_error_with_the_cause(small, call, cause):
    with pytest.raises(ValueError, match=cause):
        call(small)
