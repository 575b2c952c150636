"""The games as PettingZoo's and Gymnasium's environments."""

import copy
import subprocess
import sys

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test

import cairn

# PettingZoo's advice, which it waives by name for its own board games. A finished game has no
# legal move, and may have no stone.
ADVICE = ["Observation is not a NumPy", "Observation space for each", ".* array is all zeros"]


@pytest.mark.filterwarnings("error", *(f"ignore:{text}" for text in ADVICE))
def test_each_library_accepts_every_game(listed_game):
    environment = cairn.pettingzoo.env(listed_game)
    for number, agent in enumerate(environment.possible_agents):
        environment.action_space(agent).seed(number)
    api_test(environment, num_cycles=300)
    check_env(cairn.gymnasium.env(listed_game))


def test_an_extra_move_keeps_the_agent_and_each_sees_its_own_side():
    environment = cairn.pettingzoo.env("kalah:3x3", render_mode="ansi")
    environment.reset()
    environment.step(0)
    assert environment.agent_selection == "player_0"
    first, second = map(environment.observe, environment.agents)
    assert first["observation"].tolist() == [0, 4, 4, 3, 3, 3, 1]
    assert second["observation"].tolist() == [3, 3, 3, 0, 4, 4, -1]
    assert (first["action_mask"].tolist(), second["action_mask"].any()) == ([0, 1, 1], False)
    assert environment.render() == environment.unwrapped.position.diagram
    environment.step(0)
    assert environment.rewards == {"player_0": -1, "player_1": 0}
    assert environment.infos["player_0"]["illegal_move"]


def test_the_winner_is_paid():
    environment, paid = cairn.pettingzoo.env("nim:1,1"), {}
    environment.reset()
    for agent in environment.agent_iter():
        observation, paid[agent], is_over, *_ = environment.last()
        environment.step(None if is_over else observation["action_mask"].argmax())
    assert paid == {"player_0": -1, "player_1": 1}


def play(environment, player, seed):
    environment.reset(seed=seed)
    while True:
        position = environment.position
        assert position.mover == environment.seat
        move = cairn.search(position, player, threads=1).move
        _, reward, is_over, *_ = environment.step(position.columns[position.moves.index(move)])
        if is_over:
            return reward, environment.position.history


def test_a_seat_is_paid_for_its_own_result():
    for seat, reward in [("first", -1), ("second", 1)]:
        environment = cairn.gymnasium.env("nim:1,2,3", "perfect", seat=seat)
        assert play(environment, "perfect", 1)[0] == reward


def test_a_seed_decides_the_seat_and_the_opponents_dice(small):
    environment = cairn.gymnasium.env(small, opponent="random", seat="random")
    games = [play(copy.deepcopy(environment), "minimax:1", seed) for seed in [1, 1, 2, 3, 4]]
    assert games[0] == games[1]
    assert len(set(games)) > 2


def test_a_model_can_be_the_opponent():
    game = cairn.Game("kalah:6x4")
    environment = cairn.gymnasium.env(game, cairn.Model.builtin(game), simulations=0)
    assert play(environment, "minimax:1", 1)[0] == -1


def test_bad_input_is_refused(small):
    with pytest.raises(ValueError, match="minimax"):
        cairn.gymnasium.env(small, "minmax:2")
    with pytest.raises(ValueError, match="before the agent can move"):
        cairn.gymnasium.env("nim:3", "perfect", seat="second").reset()
    environment = cairn.gymnasium.env(small)
    environment.reset()
    for action in [3, -1, 0.5, None, np.zeros(2, int)]:
        with pytest.raises(ValueError, match="from 0 to 2"):
            environment.step(action)


def test_the_package_needs_neither_library():
    code = "import sys; sys.modules['gymnasium'] = None; import cairn; cairn.gymnasium"
    ended = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "pip install gymnasium" in ended.stderr
