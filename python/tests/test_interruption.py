import signal
import threading

import pytest

import cairn


def fail(_):
    raise ZeroDivisionError("mine")


def test_an_agents_exception_reaches_the_caller(small):
    for call in [cairn.evaluate, cairn.exploit, lambda game, f: cairn.arena(game, [f, "random"])]:
        with pytest.raises(ZeroDivisionError, match="mine"):
            call(small, fail)


def test_a_callbacks_exception_leaves_a_run_that_resumes(small, tiny):
    with pytest.raises(ZeroDivisionError, match="mine"):
        cairn.train(small, out="run", settings=tiny, callback=fail)
    assert cairn.train(small, out="run", iterations=3).iteration == 3


def press_ctrl_c_soon():
    # A shell starts a background job with Ctrl-C ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # The timer's thread can run only while the call has released the GIL.
    threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()


def test_ctrl_c_leaves_a_run_that_resumes_exactly(small, tiny):
    def press_once(each):
        if each.iteration == 1:
            press_ctrl_c_soon()

    with pytest.raises(KeyboardInterrupt):
        cairn.train(small, out="cut", settings=tiny, callback=press_once)
    end = cairn.Run("cut").iteration + 2
    resumed = cairn.train(small, out="cut", iterations=end)
    whole = cairn.train(small, out="whole", iterations=end, settings=tiny)
    assert resumed.model.checksum == whole.model.checksum


@pytest.mark.parametrize(
    "call",
    [
        lambda game: cairn.solve(game.start()),
        lambda game: cairn.search(game.start(), "builtin", time="1h"),
        lambda game: cairn.evaluate(game, "minimax:30", count=20, stones=60),
        lambda game: cairn.exploit(game, "builtin@100"),
        lambda game: cairn.arena(game, ["builtin@100000", "minimax:30"]),
        lambda game: cairn.self_play(game, cairn.Model.builtin(game), games=200_000),
    ],
)
def test_ctrl_c_ends_a_long_call(call):
    game = cairn.Game("kalah:6x6", memory=200_000_000)
    press_ctrl_c_soon()
    with pytest.raises(KeyboardInterrupt):
        call(game)
