"""For the same seed, Python and the command agree."""

import json
import subprocess
import sys
from pathlib import Path

import cairn


def test_training_gives_the_same_weights(small, tiny, command):
    run = cairn.train(small, out="python", iterations=3, seed=7, settings=tiny)
    settings = [f"--set={key}={json.dumps(value)}" for key, value in tiny.items()]
    command("train", small, "--out", "command", "--iterations", 3, "--seed", 7, *settings)
    model = "model.safetensors"
    assert (run.folder / model).read_bytes() == Path("command", model).read_bytes()
    other = cairn.train(small, out="other", iterations=3, seed=8, settings=tiny)
    assert other.model.checksum != run.model.checksum


def test_searches_agree(command):
    game = cairn.Game("kalah:6x4")
    position = game.start().play("3")
    found = cairn.search(position, cairn.Model.builtin(game), simulations=100, moves=True)
    assert found == command("analyse", game, "builtin@100", position, "--moves")
    for seed in range(4):
        printed = command("analyse", game, "random", position, "--seed", seed)
        assert cairn.search(position, "random", seed=seed) == printed


def test_solutions_agree(small, command):
    solution = cairn.solve(small.start(), moves=True, threads=1)
    printed = command("solve", small, "--moves", "--threads", 1)
    for field in ["result", "margin", "line", "moves"]:
        assert solution[field] == printed[field]


def test_measurements_agree(small, command):
    evaluation = cairn.evaluate(small, "minimax:2", count=200, seed=3)
    assert len(evaluation.pop("mistakes")) > len(evaluation.worst)
    assert evaluation == command("eval", small, "minimax:2", "--count", 200, "--seed", 3)
    assert cairn.exploit(small, "minimax:1") == command(
        "exploit", small, "minimax:1", "--seat", "first"
    )
    players = ["random", "minimax:2"]
    assert cairn.arena(small, players, pairs=5) == command("arena", small, *players, "--pairs", 5)


def test_the_wheel_installs_the_command():
    words = [Path(sys.executable).with_name("cairn"), "solve", "kalha"]
    ended = subprocess.run(words, capture_output=True, text=True, timeout=900)
    assert ended.returncode == 2
    assert "kalah" in ended.stderr
