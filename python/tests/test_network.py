"""A function from cells to policies and values, in Cairn's search."""

import numpy as np
import pytest

import cairn

SHIPPED = ["kalah:6x4", "kalah:6x6", "oware", "togyzkumalak", "nim:1,3,5,7,7"]


def wrapped(game, model, sizes):
    def function(cells):
        sizes.append(len(cells))
        out = model.predict(cells)
        return out.policy, out.value

    return cairn.Network(game, function)


def greedy(cells):
    """For `small`: any move will do, and a lead is good."""
    return np.ones((len(cells), 3)), np.tanh(cells[:, -1] / 4)


@pytest.mark.parametrize("game", SHIPPED)
def test_a_wrapped_model_searches_as_the_model(game, random_positions):
    game, sizes = cairn.Game(game), []
    model = cairn.Model.builtin(game)
    network = wrapped(game, model, sizes)
    for position in random_positions(game, 40):
        ours, models = (
            cairn.search(position, player, simulations=100, moves=True, threads=1)
            for player in (network, model)
        )
        assert ours == models
    assert np.mean(sizes) > 2


def test_a_wrapped_model_is_measured_as_the_model_in_batches():
    game = cairn.Game("kalah:6x4")
    model = cairn.Model.builtin(game)
    calls = [
        lambda player: cairn.evaluate(game, player, count=300, simulations=100),
        lambda player: cairn.evaluate(game, player, count=300, simulations=0),
        lambda player: cairn.exploit(game, player, simulations=8, nodes=3000).positions,
        lambda player: cairn.arena(game, {"a": player, "b": "mcts:9"}, pairs=40, simulations=8),
        lambda player: cairn.self_play(game, player, games=130).policy.tolist(),
    ]
    for call in calls:
        sizes = []
        ours, models = call(wrapped(game, model, sizes)), call(model)
        if isinstance(ours, cairn.Evaluation):
            assert ours.value_error > 0
            ours.update(player=models.player, model=models.model)
        elif isinstance(ours, cairn.Tournament):
            ours, models = ours.matches, models.matches
        assert ours == models
        assert 30 < max(sizes) <= 4096


def test_outputs_that_predict_never_gave_search_as_the_model_too(random_positions):
    game = cairn.Game("kalah:6x4")
    model, known = cairn.Model.builtin(game), {}

    def remember(cells):
        out = model.predict(cells)
        known[cells.tobytes()] = out.policy, out.value, out.margin
        return out

    def recall(cells):
        return known[cells.tobytes()]

    for position in random_positions(game, 10):
        first = cairn.search(position, cairn.Network(game, remember))
        second = cairn.search(position, cairn.Network(game, recall))
        assert (first.line, first.margin) == (second.line, second.margin)


def test_a_change_to_a_prediction_in_place_is_heeded():
    game = cairn.Game("kalah:6x4")
    model = cairn.Model.builtin(game)

    def prefers_pit_1(cells):
        out = model.predict(cells)
        out.policy[:, 0] = 2
        return out.policy, out.value

    assert cairn.search(game.start(), cairn.Network(game, prefers_pit_1), simulations=0).move == "1"


def test_search_improves_a_poor_network(small):
    network = cairn.Network(small, greedy)
    alone, searching = (cairn.evaluate(small, network, count=300, simulations=n) for n in (0, 100))
    assert alone.accuracy + 0.1 < searching.accuracy
    assert cairn.search(small.start(), network, time=0.05).move in small.start().moves


def test_a_network_of_heaps_reads_the_cells_of_the_game_that_asks():
    cairn.Model.builtin(cairn.Game("nim:1,2")).save("nim.safetensors")
    game, model = cairn.Game("nim:2,4,5"), cairn.Model.load("nim.safetensors")
    assert cairn.evaluate(game, wrapped(game, model, []), simulations=0).accuracy == 1
    assert model.predict([[2, 4, 5]], game=game).policy.shape == (1, 11)
    with pytest.raises(ValueError, match="cells, not 3"):
        model.predict([[2, 4, 5]])


def test_self_play_has_whole_games(small):
    played = cairn.self_play(small, cairn.Network(small, greedy), games=20, simulations=4)
    assert sorted(set(played.game)) == list(range(20))
    assert played.legal[np.arange(len(played)), played.move].all()
    settings = {"selfplay.opening_plies": 0}
    played = cairn.self_play(small, cairn.Network(small, greedy), games=5, settings=settings)
    for number in range(5):
        rows, line = played.game == number, [small.start()]
        for column in played.move[rows]:
            line.append(line[-1].play(line[-1].moves[line[-1].columns.index(column)]))
        *before, last = line
        assert np.array_equal(played.cells[rows], small.encode(before))
        expected = [{"draw": 0, each.mover: 1}.get(last.winner, -1) for each in before]
        assert played.outcome[rows].tolist() == expected


CALLS = [
    lambda game, network: cairn.search(game.start(), network),
    lambda game, network: cairn.self_play(game, network, games=200),
    lambda game, network: cairn.evaluate(game, network, count=20),
    lambda game, network: cairn.exploit(game, network),
    lambda game, network: cairn.arena(game, [network, "random"]),
]


@pytest.mark.parametrize(
    ("spoil", "error", "cause"),
    [
        (lambda policy, value: 1 / 0, ZeroDivisionError, "division"),
        (lambda policy, value: (policy, value * np.nan), ValueError, "value has NaN"),
        (lambda policy, value: (policy * np.nan, value), ValueError, "policy has NaN"),
        (lambda policy, value: (policy, value, value + np.inf), ValueError, "margin has inf"),
        (lambda policy, value: (-policy, value), ValueError, "softmax"),
        (lambda policy, value: (policy, value + 3), ValueError, "from -1 to 1"),
        (lambda policy, value: (policy[:, :2], value), ValueError, "policy has the shape"),
        (lambda policy, value: (policy, value[1:]), ValueError, "value has the shape"),
        (lambda policy, value: (policy, "good"), ValueError, "not an array"),
        (lambda policy, value: (policy, None), ValueError, "not an array"),
        (lambda policy, value: policy, ValueError, r"returns \(policy, value\)"),
    ],
)
def test_a_networks_fault_is_named(small, spoil, error, cause):
    for call in CALLS:
        with pytest.raises(error, match=cause):
            call(small, cairn.Network(small, lambda cells: spoil(*greedy(cells))))


def test_a_network_plays_only_its_own_game(small):
    for call in CALLS:
        with pytest.raises(ValueError, match="player of kalah:3x2"):
            call(small, cairn.Network("kalah:3x2", greedy))


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ([[4] * 12], "13 cells, not 12"),
        ([4] * 12 + [0], "rows of cells"),
        ([[4] * 12 + [1]], "no position"),
        ([[99] * 13], "no position"),
        ([[4.5] * 13], "count of stones"),
        ([[2**16 + 4] * 12 + [0]], "count of stones"),
        ([[0] * 13], "over"),
    ],
)
def test_predict_refuses_cells_of_no_position(cells, cause):
    with pytest.raises(ValueError, match=cause):
        cairn.Model.builtin(cairn.Game("kalah:6x4")).predict(cells)
