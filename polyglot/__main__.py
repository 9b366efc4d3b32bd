"""The `polyglot` command as a process of its own."""

import gc

lazy from polyglot.cli.main import main


def run() -> int:
    # Imports make many objects that last and no garbage, and at exit there is nothing worth collecting.
    gc.set_threshold(200_000)
    try:
        return main()
    finally:
        gc.freeze()


if __name__ == "__main__":
    raise SystemExit(run())
