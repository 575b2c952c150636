import json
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
def command():
    def last_line(*arguments):
        words = [sys.executable, "-m", "cairn", *map(str, arguments), "--json"]
        printed = subprocess.check_output(words, text=True, timeout=900)
        return json.loads(printed.splitlines()[-1])

    return last_line
