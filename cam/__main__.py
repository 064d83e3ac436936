"""The `cam` command."""

import gc
import sys


def main() -> None:
    # Imports make no garbage, and collecting during them, or at exit, is a tenth of a short command's time.
    gc.disable()
    try:
        from cam.cli.app import run

        gc.freeze()
        gc.enable()
        code = run(sys.argv[1:])
    except KeyboardInterrupt:
        code = 130
    gc.freeze()
    sys.exit(code)


if __name__ == "__main__":
    main()
