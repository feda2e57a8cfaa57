"""The `paretree` command."""

import signal
import sys

from . import _native


def main() -> int:
    # Python's handler would wait for the command to return; the command brings its own.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main(["paretree", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
