"""What a run finds, as it is kept in JSON."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec import Struct

from benchmarks.processes import BenchmarkError
from benchmarks.timing import OURS, Sample


class Result(Struct, kw_only=True, omit_defaults=True):
    """One row on one workload."""

    name: str = ""
    workload: str
    peer: str
    """The best of the peers."""
    ours: float
    theirs: float
    ratio: float
    unit: str
    peers: dict[str, float]
    checksum: str
    allocated: int | None = None
    peak_memory: int | None = None
    input_size: int | None = None
    faults: list[str] = []
    """The row's conditions, other than the ratio, that do not hold."""
    setting: dict[str, str] = {}
    """The date, hardware and versions."""


def result_of(workload: str, samples: Sequence[Sample], unit: str = "s") -> Result:
    """Ours against the best peer, provided that all sides read the same."""
    if len({sample.checksum for sample in samples}) != 1:
        checksums = ", ".join(f"{sample.side} {sample.checksum}" for sample in samples)
        raise BenchmarkError(f"the sides' checksums differ: {checksums}")
    ours = next(sample for sample in samples if sample.side == OURS)
    peers = {sample.side: sample.value for sample in samples if sample is not ours}
    peer = min(peers, key=peers.__getitem__)
    return Result(
        workload=workload,
        peer=peer,
        ours=ours.value,
        theirs=peers[peer],
        ratio=peers[peer] / ours.value,
        unit=unit,
        peers=peers,
        checksum=ours.checksum,
        allocated=ours.allocated,
    )


def save(results: Sequence[Struct], path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(msgspec.json.format(msgspec.json.encode(results)) + b"\n")


def load(path: Path) -> list[Result]:
    try:
        return msgspec.json.decode(path.read_bytes(), type=list[Result])
    except (OSError, msgspec.MsgspecError) as error:
        raise BenchmarkError(f"{path} does not hold a run's results: {error}") from None
