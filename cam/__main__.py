"""The `cam` command."""

import gc
import os
import sys


def main() -> None:
    # Imports make many objects and no garbage. Collecting during them, or at exit, only costs time.
    gc.set_threshold(50_000)
    # numpy would start a spinning thread for each core, for products too small to share out.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if os.name == "nt":
        # Windows would look for git in the current folder first, where a clone may have put its own.
        os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"
    try:
        from cam.cli.app import run

        code = run(sys.argv[1:])
    except KeyboardInterrupt:
        code = 130
    gc.freeze()
    sys.exit(code)


if __name__ == "__main__":
    main()
