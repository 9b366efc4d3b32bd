"""Fuzzes each target in turn, and replays what the C++ fuzzer kept in all three languages."""

import argparse
import shutil
import sys
import traceback
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from fuzz import parsers
from fuzz.engine import SEEDS, Engine
from fuzz.replay import Readers, compiled_readers
from fuzz.sample import make_sample
from polyglot.diagnostics import InputError

TARGETS = (*SEEDS, *parsers.FILES)


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python dev.py fuzz", description=__doc__)
    add = parser.add_argument
    add("--seconds", type=int, metavar="N", help="shared among the targets; 60 unless --runs is given")
    add("--runs", type=int, default=-1, metavar="N", help="stop each target after this many inputs")
    add("--only", action="append", choices=TARGETS, metavar="TARGET", help=f"{', '.join(TARGETS)}; may be repeated")
    add("--seed", type=int, default=1, metavar="S", help="1 unless given; 0 lets libFuzzer choose")
    add("--replay-every", type=int, default=500, metavar="N", help="replay one mutant in N, beside the corpus")
    add("--out", type=Path, default=Path("build/fuzz"), metavar="DIR", help="for the corpus and the failing inputs")
    arguments = parser.parse_args()
    arguments.only = list(dict.fromkeys(arguments.only or TARGETS))
    if arguments.seconds is not None and arguments.seconds < 1:
        parser.error("--seconds must be at least 1")
    seconds = arguments.seconds or (60 if arguments.runs < 0 else 0)
    arguments.seconds_each = seconds and max(1, seconds // len(arguments.only))
    return arguments


def _fuzz_reader(target: str, engine: Engine, readers: Readers, kept: Path, arguments: argparse.Namespace) -> bool:
    bounds = {"seconds": arguments.seconds_each, "runs": arguments.runs}
    run = engine.explore(target, kept, keep_every=arguments.replay_every, seed=arguments.seed, **bounds)
    print(f"{target}: {run.inputs:,} inputs, {run.edges:,} of the program's {run.all_edges:,} edges", flush=True)
    if crash := run.crash or engine.export_corpus(target, kept).crash:
        print(crash)
        return False
    verdicts = list(readers.replay(target, sorted(kept.iterdir())))
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in Counter(one.reason for one in verdicts).items())
    wrong = [one for one in verdicts if one.disagreement]
    print(f"  replayed {len(verdicts):,} ({reasons}); the languages differ on {len(wrong):,}", flush=True)
    for verdict in wrong:
        saved = shutil.copy(verdict.file, arguments.out / "failures" / f"{target}-{verdict.file.name}")
        print(f"{saved}: {verdict.disagreement}")
    return not wrong


def _fuzz_parser(target: str, arguments: argparse.Namespace) -> bool:
    failures, bounds = arguments.out / "failures", {"seconds": arguments.seconds_each, "runs": arguments.runs}
    try:
        tried, built = parsers.explore(target, failures, first_seed=arguments.seed, **bounds)
    except Exception:
        print(f"{target}: failed, on a file that is now in {failures}\n{traceback.format_exc()}")
        return False
    print(f"{target}: {tried:,} projects, of which {built:,} were built", flush=True)
    return True


def main() -> int:
    arguments, passed = _arguments(), []
    if binary := [target for target in arguments.only if target in SEEDS]:
        with TemporaryDirectory() as scratch:
            sample = make_sample(Path(scratch))
            engine = Engine(sample, arguments.out)
            with compiled_readers(sample) as readers:
                passed += [_fuzz_reader(one, engine, readers, Path(scratch, "kept", one), arguments) for one in binary]
    passed += [_fuzz_parser(target, arguments) for target in arguments.only if target in parsers.FILES]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except InputError as error:
        sys.exit("\n".join(diagnostic.render() for diagnostic in error.diagnostics))
