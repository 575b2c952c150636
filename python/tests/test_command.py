"""For the same seed, Python and the command agree."""

import inspect
import io
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import cairn

# The options that Python spells otherwise, and those that only one of the two needs.
RENAMED = {"for": "time", "set": "settings"}
COMMAND_ONLY = {"help", "json", "encoding", "memory"}
PYTHON_ONLY = {"callback", "simulations"}


@pytest.mark.parametrize(
    ("name", "function"),
    [
        ("train", cairn.train),
        ("eval", cairn.evaluate),
        ("exploit", cairn.exploit),
        ("arena", cairn.arena),
        ("sweep", cairn.sweep),
        ("fit", cairn.fit),
        ("review", cairn.review),
    ],
)
def test_the_options_are_the_commands(name, function):
    words = [sys.executable, "-m", "cairn", name, "--help"]
    printed = subprocess.check_output(words, text=True, timeout=900)
    flags = re.findall(r"^ {2,6}(?:-\w, )?--([\w-]+)", printed, re.MULTILINE)
    renamed = RENAMED | {"from": "start" if name == "review" else "start_from"}
    options = (
        {renamed.get(flag, flag.replace("-", "_")) for flag in flags} - COMMAND_ONLY - PYTHON_ONLY
    )
    parameters = inspect.signature(function).parameters.values()
    keywords = {each.name for each in parameters if each.kind is each.KEYWORD_ONLY} - PYTHON_ONLY
    # Nothing in a walk is random.
    assert keywords == options - ({"seed"} if name == "exploit" else set())


def test_a_sequential_test_agrees(small, command):
    players = ["minimax:3", "minimax:1"]
    found = cairn.arena(small, players, sprt=True, sprt_elo=50, anchor="minimax:3", opening_plies=3)
    flags = ["--sprt", "--sprt-elo", 50, "--anchor", "minimax:3", "--opening-plies", 3]
    assert found.sprt is not None
    assert found == command("arena", small, *players, *flags)


def test_training_until_unbeatable_and_proving(small, command):
    run = cairn.train(small, out="run", until="unbeatable", openings=1, time="10m")
    assert run.unbeatable
    found = cairn.exploit(small, run.model, simulations=0, openings=1)
    assert found.held == found.openings > 0
    margin = cairn.solve(small.start()).margin
    assert cairn.prove(small.start(), "proof", margin=margin + 1).verdict == "refuted"
    assert cairn.prove(small.start(), "proof", margin=margin).verdict == "proved"
    assert cairn.verify("proof") == command("verify", "proof")
    assert cairn.verify("proof").margin == margin


def test_then_unbeatable_follows_the_limit_unless_the_run_is_stopped(small):
    options = {"out": "run", "iterations": 3, "then": "unbeatable"}
    assert not cairn.train(small, **options, callback=lambda _: False).adversary
    run = cairn.train(small, **options)
    assert run.unbeatable and run.adversary[0].iteration > 3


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


def test_several_budgets_agree(command):
    game = cairn.Game("kalah:6x4")
    found = cairn.evaluate(game, "builtin", count=500, simulations=[1, 4], out="python")
    flags = ["--count", 500, "--simulations", "1,4", "--out", "command"]
    assert found.exponents == [command("eval", game, "builtin", *flags)]
    single = cairn.evaluate(game, "builtin", count=500, simulations=4)
    assert found.evaluations[1] == single
    assert Path("python/report.html").is_file()
    found = cairn.evaluate(game, {"a": "random", "b": "builtin"}, count=50, simulations=2)
    assert [row.player for row in found.evaluations] == ["a", "b@2"]


def test_sweeps_agree(small, tiny, command):
    del tiny["net.width"]
    runs = cairn.sweep(
        small, vary={"net.width": [16, 32]}, seeds=1, iterations=1, settings=tiny, out="python"
    )
    settings = [f"--set={key}={json.dumps(value)}" for key, value in tiny.items()]
    flags = ["--vary", "net.width=16,32", "--seeds", 1, "--iterations", 1, "--out", "command"]
    printed = command("sweep", small, *flags, *settings)
    assert [run.settings for run in runs] == ["net.width=16", printed["settings"]]
    assert cairn.Run(runs[1].folder).model.checksum == cairn.Model.load(printed["folder"]).checksum
    assert Path("python/report.html").is_file()


def test_a_fit_says_that_it_saw_exact_labels():
    game = cairn.Game("kalah:6x4")
    labels = cairn.solved_positions(game, count=400, stones=10, seed=2).positions
    fit = cairn.fit(game, labels=labels, out="fit", settings={"net.width": 16}, cpu="1s")
    model = cairn.Model.load(fit.folder)
    assert "exact labels" in repr(model)
    assert cairn.export(model, "net.onnx").exact_labels


def test_recorded_games_agree(small, command):
    Path("games.txt").write_text("1 2 1\n3 1 2 3\n")
    assert cairn.replay(small, "games.txt")[-1] == command("replay", small, "games.txt")
    reviews = cairn.review(small, "minimax:3", "games.txt", only=[2], out="page", pgn="ours.pgn")
    assert reviews == [command("review", small, "minimax:3", "games.txt", "--pgn", "its.pgn")]
    assert Path("its.pgn").read_text().endswith(Path("ours.pgn").read_text())
    assert Path("page/report.html").is_file()
    agreement = cairn.evaluate(small, "minimax:3", records="games.txt")
    assert agreement == command("eval", small, "minimax:3", "--records", "games.txt")


def test_a_bad_record_hides_no_good_one(small):
    with pytest.raises(cairn.RecordError, match="game 2") as raised:
        cairn.replay(small, io.StringIO("1 2 1\n3 9\n2\n"))
    assert [game.plies for game in raised.value.result] == [3, 1]


def test_the_wheel_installs_the_command():
    words = [Path(sys.executable).with_name("cairn"), "solve", "kalha"]
    ended = subprocess.run(words, capture_output=True, text=True, timeout=900)
    assert ended.returncode == 2
    assert "kalah" in ended.stderr
