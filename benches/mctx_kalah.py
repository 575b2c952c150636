#!/usr/bin/env python3
"""Times the self-play of mctx, DeepMind's tree search in JAX, as a peer for `cairn bench`.

It plays Kalah 6x4 by `gumbel_muzero_policy`, with an untrained network of three layers of 128. A
simulation is one descent of the tree, one move and one evaluation. The roots are spread over random
games, a finished game begins again, and compilation is not counted.

To repeat the comparison, run these in turns on one idle core, and compare the simulations per
CPU-second. The first `cairn bench` has the same network, and the second has Cairn's default one.

    python3 -m venv peer && peer/bin/pip install jax==0.10.2 mctx==0.0.71
    taskset -c 1 peer/bin/python benches/mctx_kalah.py
    bench="taskset -c 1 cairn bench kalah:6x4 --threads 1 --set search.simulations=32"
    $bench --set net.width=128 --set net.depth=2
    $bench

Arguments: [SIMULATIONS=32] [BATCH=256] [CPU-SECONDS=8] [MAX-DEPTH]
"""

import sys
import time

import jax
import jax.numpy as jnp
import mctx
from jax import Array

Weights = list[tuple[Array, Array]]

# A board is seen by its mover: 6 own pits, the own store, the other's pits and the other's store.
START = jnp.array(([4] * 6 + [0]) * 2, jnp.int32)
HOLES = jnp.arange(14)


@jax.vmap
def step(board: Array, pit: Array) -> tuple[Array, Array, Array, Array]:
    """The next mover's board, whether that is the same player, whether it is over, and who won."""
    stones = jnp.sum(jnp.where(pit == HOLES, board, 0))
    sown = jnp.where(HOLES < 13, stones // 13 + ((HOLES - pit - 1) % 13 < stones % 13), 0)
    board = jnp.where(pit == HOLES, 0, board) + sown
    last = (pit + stones) % 13
    here, facing = last == HOLES, 12 - last == HOLES
    loot = jnp.sum(jnp.where(facing, board, 0))
    captures = (last < 6) & (jnp.sum(jnp.where(here, board, 0)) == 1) & (loot > 0)
    captured = jnp.where(here | facing, 0, board) + (HOLES == 6) * (loot + 1)
    board = jnp.where(captures, captured, board)
    over = (board[:6].sum() == 0) | (board[7:13].sum() == 0)
    result = jnp.sign(board[:7].sum() - board[7:].sum()) * over
    again = last == 6
    return jnp.where(again, board, jnp.roll(board, 7)), again, over, result


def untrained(key: Array) -> Weights:
    shapes = [(14, 128), (128, 128), (128, 128), (128, 7)]
    return [
        (jax.random.normal(own_key, shape) * (2 / shape[0]) ** 0.5, jnp.zeros(shape[1]))
        for own_key, shape in zip(jax.random.split(key, 4), shapes, strict=True)
    ]


def network(weights: Weights, boards: Array) -> tuple[Array, Array]:
    units = boards.astype(jnp.float32) / 12
    for weight, bias in weights[:-1]:
        units = jax.nn.relu(units @ weight + bias)
    out = units @ weights[-1][0] + weights[-1][1]
    return jnp.where(boards[:, :6] > 0, out[:, :6], -1e9), jnp.tanh(out[:, 6])


def expand(
    weights: Weights, _key: Array, pits: Array, boards: Array
) -> tuple[mctx.RecurrentFnOutput, Array]:
    was_over = (boards[:, :6].sum(1) == 0) | (boards[:, 7:13].sum(1) == 0)
    after, again, over, result = step(boards, pits)
    after = jnp.where(was_over[:, None], boards, after)
    logits, value = network(weights, after)
    over = over | was_over
    output = mctx.RecurrentFnOutput(
        reward=jnp.where(was_over, 0.0, result.astype(jnp.float32)),
        # An extra turn keeps the sign.
        discount=jnp.where(over, 0.0, jnp.where(again, 1.0, -1.0)),
        prior_logits=logits,
        value=jnp.where(over, 0.0, value),
    )
    return output, after


def advance(boards: Array, pits: Array) -> Array:
    after, _, over, _ = step(boards, pits)
    return jnp.where(over[:, None], START, after)


def main(
    simulations: int = 32, batch: int = 256, budget: int = 8, max_depth: int | None = None
) -> None:
    def move(weights: Weights, key: Array, boards: Array) -> tuple[Array, Array]:
        logits, value = network(weights, boards)
        found = mctx.gumbel_muzero_policy(
            weights,
            key,
            mctx.RootFnOutput(prior_logits=logits, value=value, embedding=boards),
            expand,
            num_simulations=simulations,
            invalid_actions=boards[:, :6] == 0,
            max_num_considered_actions=6,
            max_depth=max_depth,
        )
        return advance(boards, found.action), found.action_weights

    def random_move(boards: Array, key: Array) -> tuple[Array, None]:
        pits = jax.random.categorical(key, jnp.where(boards[:, :6] > 0, 0.0, -1e9))
        return advance(boards, pits), None

    weights = untrained(jax.random.PRNGKey(0))
    keys = jax.random.split(jax.random.PRNGKey(1), 300)
    boards, _ = jax.lax.scan(random_move, jnp.tile(START, (batch, 1)), keys)
    compiled = jax.jit(move).lower(weights, jax.random.PRNGKey(2), boards).compile()

    calls, began = 0, time.process_time()
    while (seconds := time.process_time() - began) < budget:
        boards, _ = jax.block_until_ready(compiled(weights, jax.random.PRNGKey(3 + calls), boards))
        calls += 1
    parameters = sum(weight.size + bias.size for weight, bias in weights)
    print(f"jax={jax.__version__} parameters={parameters} moves={calls * batch}")
    print(f"simulations_per_cpu_second={calls * batch * simulations / seconds:.0f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
