"""The `cairn` command."""

import signal
import sys

from cairn import _cairn


def main() -> None:
    # The command handles Ctrl-C itself.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_cairn.main(["cairn", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
