"""Writes one workload to a folder."""

import argparse
from pathlib import Path

from benchmarks.workloads import GENERATED, write_workload

parser = argparse.ArgumentParser(prog="python -m benchmarks.workloads", description=__doc__)
parser.add_argument("name", choices=GENERATED)
parser.add_argument("folder", type=Path)
parser.add_argument("--scale", type=float, default=1)
parser.add_argument("--seed", type=int, default=1)
arguments = parser.parse_args()
write_workload(arguments.name, arguments.folder, scale=arguments.scale, seed=arguments.seed)
