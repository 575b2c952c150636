"""Both kinds of network in NumPy, written from docs/formats.md."""

import json
from itertools import combinations, count, cycle

import numpy as np
import pytest
from safetensors import safe_open

import cairn


def read(path):
    with safe_open(path, "np") as file:
        names = file.keys()
        weights = {name: file.get_tensor(name).astype(float) for name in names}
        return json.loads(file.metadata()["cairn"])["architecture"], weights


def code(net, size, reach):
    if net["input"] == "place-value":
        features = []
        for radix in cycle(net["radices"]):
            if reach == 0:
                return features
            features += [size % radix == digit for digit in range(1, min(reach, radix - 1) + 1)]
            size, reach = size // radix, reach // radix
    levels = range(1, min(reach, net["levels"]) + 1)
    if net["input"] == "thermometer":
        return [0.5 * (level <= size) for level in levels]
    return [level == min(size, net["levels"]) for level in levels]


def features(net, cells):
    for index, (value, (least, greatest)) in enumerate(zip(cells, net["cells"], strict=True)):
        if index == net["lead_cell"] and net["lead"] == "result":
            continue
        up, down = max(greatest, 0), max(-least, 0)
        yield 4 * value / max(4, min(max(up, down), net["levels"]))
        yield from code(net, max(value, 0), up)
        yield from code(net, max(-value, 0), down)


def pair_rows(net, cells):
    levels = [
        min(value - least, net["pairs"] - 1)
        for index, (value, (least, greatest)) in enumerate(zip(cells, net["cells"], strict=True))
        if greatest - least > 1 and index != net["lead_cell"]
    ]
    size = net["pairs"]
    return [(p * size + a) * size + b for p, (a, b) in enumerate(combinations(levels, 2))]


def heaps_after(net, cells, column, takes):
    """`takes` is the least and the greatest take, if heaps can split."""
    sizes = [greatest for _, greatest in net["cells"]] if takes is None else cells
    place, extra = (column, 0) if takes is None else divmod(column, takes[1] - takes[0] + 1)
    heap = 0
    while place >= sizes[heap]:
        place, heap = place - sizes[heap], heap + 1
    parts = (
        [cells[heap] - place - 1]
        if takes is None
        else [place, cells[heap] - place - takes[0] - extra]
    )
    return cells[:heap] + parts + cells[heap + 1 :]


def softmax(logits):
    odds = np.exp(np.array(logits) - max(logits))
    return odds / odds.sum()


def forward(net, weights, cells, columns, takes):
    def layer(name, units):
        return units @ weights[f"{name}.weight"] + weights[f"{name}.bias"][0]

    def product(sizes):
        factors = np.tanh(2 * weights["heap.vectors"])
        return np.prod(factors[[size - 1 for size in sizes if size > 0]], axis=0)

    if net["kind"] == "mlp":
        units = np.maximum(layer("input", np.array(list(features(net, cells)), float)), 0)
    else:
        units = product(cells)
    for index in count():
        if f"hidden.{index}.weight" not in weights:
            break
        sums = layer(f"hidden.{index}", units)
        if index == 0 and "pairs.weight" in weights:
            sums += weights["pairs.weight"][pair_rows(net, cells)].sum(axis=0)
        units = np.maximum(sums + units if sums.shape == units.shape else sums, 0)
    out = layer("output", units)

    if net["kind"] == "mlp":
        logits = out[4:][columns]
    else:
        after = [product(heaps_after(net, cells, column, takes)) for column in columns]
        logits = np.array(after) @ weights["policy.weight"][0]
    result = out[:3]
    if net["lead_cell"] is not None:
        ahead = cells[net["lead_cell"]] / net["margin_scale"] + out[3] + out[2]
        win = np.exp(min(out[0], 4)) * ahead
        result = [win, out[1], -win]
    win, draw, loss = softmax(result)
    return softmax(logits), win - loss, draw, out[3] * net["margin_scale"]


@pytest.mark.parametrize(
    ("game", "settings", "takes"),
    [
        ("kalah:6x4", None, None),
        ("oware", None, None),
        ("nim:1,3,5,7", None, None),
        ("kayles:6,7", {}, (1, 2)),
        ("dawson:8,9", {}, (1, 3)),
        ("grundy:9,8", {}, (0, 0)),
        ("kalah:3x3", {"net.input": "thermometer", "net.lead": "both", "net.depth": 1}, None),
        ("kalah:3x3", {"net.input": "place-value", "net.radices": [3, 2], "net.neck": 8}, None),
    ],
)
def test_numpy_agrees_with_the_kernel(game, settings, takes, tiny, random_positions):
    game = cairn.Game(game)
    if settings is None:
        model = cairn.Model.builtin(game)
    else:
        model = cairn.train(game, out="run", iterations=4, settings=tiny | settings).model
    model.save("model.safetensors")
    net, weights = read("model.safetensors")
    positions = random_positions(game, 60)
    out = model.predict(positions)
    # The kernel rounds to integers, which costs a large network more than a small one.
    chance, stones = (0.02, 0.2) if settings is None else (0.003, 0.01)
    for row, position in enumerate(positions):
        cells = out.cells[row].tolist()
        policy, value, draw, margin = forward(net, weights, cells, position.columns, takes)
        lead = cells[-1] if position.score else 0
        assert out.policy[row, position.columns] == pytest.approx(policy, abs=chance)
        assert (out.value[row], out.draw[row]) == pytest.approx((value, draw), abs=chance)
        assert out.margin[row] == pytest.approx(margin + lead, abs=stones)
