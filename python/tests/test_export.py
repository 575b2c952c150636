"""Exported networks, in onnxruntime."""

from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest

import cairn

# The greatest differences from `predict` that docs/networks.md states. It computes in integers.
BOUNDS = {"policy": 0.04, "value": 0.06, "draw": 0.06, "margin": 0.5}


def check(path, model, positions, legal_only=True, share=0.1):
    """A small network is held to a `share` of the bounds, since it loses less in rounding."""
    onnx.checker.check_model(path, full_check=True)
    cells = positions[0].game.encode(positions)
    expected = model.predict(positions)
    assert np.array_equal(model.predict(cells).policy, expected.policy)
    session = onnxruntime.InferenceSession(path)
    names = [output.name for output in session.get_outputs()]
    found = dict(zip(names, session.run(None, {"cells": cells}), strict=True))
    is_same = (np.isfinite(found["logits"]) == expected.legal).all(axis=1)
    assert is_same.all() if legal_only else is_same.mean() > 0.9
    for name, bound in BOUNDS.items():
        gaps = np.abs(found[name] - getattr(expected, name))[is_same]
        assert gaps.max() < bound * share, name
        assert gaps.mean() < bound * share / 10, name


@pytest.mark.parametrize(
    "game",
    ["kalah:6x4", "kalah:6x6", "oware", "togyzkumalak", "nim:1,3,5,7,9,11,13"]
    + ["congkak", "pallanguzhi", "wari", "halusa", "chisolo"],
)
def test_a_shipped_model_agrees_with_predict(game, command, random_positions):
    game = cairn.Game(game)
    printed = command("export", "builtin", "--game", game, "--out", "net.onnx")
    assert (printed["cells"], printed["columns"]) == (game.cells, game.columns)
    check("net.onnx", cairn.Model.builtin(game), random_positions(game, 1000), share=1)


def trained(game, tiny, settings):
    quick = {"evaluation.positions": 0, "selfplay.games": 8, "search.simulations": 2}
    return cairn.train(game, out="run", iterations=1, settings=tiny | quick | settings).model


def test_every_game_has_its_legal_moves(listed_game, tiny, random_positions):
    game = cairn.Game(listed_game)
    model = trained(game, tiny, {})
    export = cairn.export(model, "net.onnx")
    assert export.legal_only == (listed_game != "chisolo")
    check("net.onnx", model, random_positions(game, 2000), export.legal_only)


@pytest.mark.parametrize(
    ("game", "settings"),
    [
        ("kalah:3x3", {"net.input": "thermometer", "net.lead": "input", "net.depth": 1}),
        ("kalah:3x3", {"net.input": "place-value", "net.neck": 8, "net.lead": "result"}),
        ("kalah:3x3", {"net.pairs": 3, "net.neck": 8, "net.move_margins": True}),
        ("nim:0,3,5", {"net.kind": "mlp"}),
        ("kayles:6,7", {"net.kind": "mlp"}),
        ("nim:5", {"net.depth": 1}),
    ],
)
def test_every_shape_of_network_agrees_with_predict(game, settings, tiny, random_positions):
    game = cairn.Game(game)
    model = trained(game, tiny, settings)
    cairn.export(model, "net.onnx")
    check("net.onnx", model, random_positions(game, 100))


def test_an_export_replaces_only_an_export(command):
    model = cairn.Model.builtin(cairn.Game("nim:1,2"))
    model.save("model.safetensors")
    saved = Path("model.safetensors").read_bytes()
    cairn.export(model, "net.onnx")
    assert command("export", "model.safetensors", "--out", "net.onnx")["game"] == model.game
    with pytest.raises(ValueError, match="will not overwrite"):
        cairn.export(model, "model.safetensors")
    assert Path("model.safetensors").read_bytes() == saved
