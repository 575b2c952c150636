"""Trains a PyTorch network in Cairn's search, and charts its distance from perfect play.

Usage: python pytorch.py [GAME] [CPU-MINUTES] [CHART.png], for a game with two rows and stores.
"""

import sys
import time
from collections import deque

import matplotlib.pyplot as plt
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

import cairn

LEVELS, WIDTH, BATCH, RATE = 16, 256, 512, 3e-3
STONES = 8  # in one unit of the margin's output


class Net(nn.Module):
    """From cells to the policy's logits, the value, and the final lead in stones."""

    def __init__(self, game: cairn.Game) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(game.cells * (LEVELS + 1), WIDTH), nn.ReLU(),
            nn.Linear(WIDTH, WIDTH), nn.ReLU(),
            nn.Linear(WIDTH, game.columns + 2),
        )  # fmt: skip

    def forward(self, cells: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        counts = cells.long().unsqueeze(2)
        one_hot = torch.zeros(*cells.shape, LEVELS).scatter_(2, counts.clamp(0, LEVELS - 1), 1)
        out = self.layers(torch.cat([one_hot, counts / STONES], 2).flatten(1))
        lead = cells[:, -1]
        return out[:, 2:], torch.tanh(out[:, 0] + lead / STONES), lead + STONES * out[:, 1]


def loss(
    net: Net, cells: Tensor, legal: Tensor, policy: Tensor, value: Tensor, margin: Tensor
) -> Tensor:
    logits, values, margins = net(cells)
    return (
        functional.cross_entropy(logits.masked_fill(~legal, -1e9), policy)
        + functional.mse_loss(values, value)
        + functional.smooth_l1_loss(margins / STONES, margin / STONES)
    )


def main(game_id: str = "kalah:6x4", minutes: str = "10", chart: str = "errors.png") -> None:
    torch.manual_seed(1)
    torch.set_num_threads(1)
    game, budget = cairn.Game(game_id), 60 * float(minutes)
    net = Net(game)
    optimiser = torch.optim.AdamW(net.parameters(), RATE)

    @torch.no_grad()
    def predict(cells: np.ndarray) -> tuple[Tensor, Tensor, Tensor]:
        logits, value, margin = net(torch.from_numpy(cells))
        return logits.softmax(1), value, margin

    player = cairn.Network(game, predict)
    recent: deque[list[np.ndarray]] = deque(maxlen=16)
    seconds, errors, rounds, began = [], [], 0, time.process_time()
    while (spent := time.process_time() - began) < budget or not rounds:
        rounds += 1
        played = cairn.self_play(game, player, games=1024, seed=rounds)
        recent.append([played.cells, played.legal, played.policy, played.value, played.margin])
        samples = [torch.from_numpy(np.concatenate(column)) for column in zip(*recent, strict=True)]
        optimiser.param_groups[0]["lr"] = RATE * (1 - spent / budget)
        for rows in torch.randint(len(samples[0]), (3 * len(played) // BATCH + 1, BATCH)):
            optimiser.zero_grad()
            loss(net, *(column[rows] for column in samples)).backward()
            optimiser.step()
        if rounds.bit_count() <= 2 or time.process_time() - began >= budget:
            accuracy = cairn.evaluate(game, player, simulations=0).accuracy
            seconds.append(time.process_time() - began)
            errors.append(100 * (1 - accuracy))
            print(f"{seconds[-1]:4.0f} CPU-seconds: accuracy {accuracy:.1%} with no search")

    plt.plot(seconds, errors, marker="o")
    plt.ylim(0, 1.1 * max(errors))
    plt.xlabel("CPU-seconds")
    plt.ylabel("Moves that give the result away (%)")
    plt.title(f"Distance from perfect play in {game}, with no search")
    plt.savefig(chart)


if __name__ == "__main__":
    main(*sys.argv[1:])
