"""A forked child has none of its parent's threads."""

import multiprocessing

import pytest

import cairn


def use_the_clock_and_the_pools(position):
    model = cairn.Model.builtin(position.game)
    return (
        # Longer than the clock runs without its thread.
        cairn.search(position, model, time="600ms").move in position.moves,
        cairn.solve(position, time="600ms").result,
        len(model.predict([position] * 1000)),
        cairn.evaluate(cairn.Game("kalah:3x3"), "minimax:2", count=50).accuracy,
    )


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
def test_limits_and_pools_work_in_a_forked_child():
    position = cairn.Game("togyzkumalak", memory=50_000_000).start()
    in_parent = use_the_clock_and_the_pools(position)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        in_child = pool.apply_async(use_the_clock_and_the_pools, [position]).get(timeout=300)
    assert in_child == in_parent
