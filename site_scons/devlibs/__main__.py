"""The process that runs a command: `devlibs`, or `python -m devlibs`."""

import atexit
import gc
import os
import sys


def main() -> int:
    gc.set_threshold(100_000)  # A command makes many objects and hardly any garbage.
    from devlibs import cli

    status = None

    @atexit.register  # The first to be registered runs last.
    def skip_teardown() -> None:
        """Python would go on to free every module, which is a tenth of a short command."""
        if status == 0:  # Then the output has been flushed.
            os._exit(0)

    status = cli.main()
    return status


if __name__ == "__main__":
    sys.exit(main())
