import json
import random
import subprocess
import sys

import pytest

import cairn

TINY = {
    "net.width": 32,
    "selfplay.games": 32,
    "train.batch": 64,
    "evaluation.pairs": 2,
    "evaluation.positions": 20,
    "evaluation.opponents": ["random"],
}


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def small():
    return cairn.Game("kalah:3x3")


@pytest.fixture
def tiny():
    return dict(TINY)


@pytest.fixture
def random_positions():
    def from_random_games(game, count):
        dice, position, positions = random.Random(1), game.start(), []
        for _ in range(count):
            positions.append(position)
            position = position.play(dice.choice(position.moves))
            position = game.start() if position.is_over else position
        return positions

    return from_random_games


def pytest_generate_tests(metafunc):
    """A test that takes `listed_game` runs on each game of `cairn games`."""
    if "listed_game" in metafunc.fixturenames:
        words = [sys.executable, "-m", "cairn", "games", "--json"]
        lines = subprocess.check_output(words, text=True, timeout=900).splitlines()
        variants = ["nim:9,9,4:misere:take=1,3,4", "kalah:4x3:empty-capture", "awari:3x2"]
        ids = [json.loads(line)["example"] for line in lines] + variants
        metafunc.parametrize("listed_game", ids)


@pytest.fixture
def command():
    def last_line(*arguments):
        words = [sys.executable, "-m", "cairn", *map(str, arguments), "--json"]
        printed = subprocess.check_output(words, text=True, timeout=900)
        return json.loads(printed.splitlines()[-1])

    return last_line
