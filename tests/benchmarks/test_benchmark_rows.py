import shutil
from xml.etree import ElementTree

import pytest
from msgspec.structs import replace

from benchmarks import results
from benchmarks.processes import BenchmarkError
from benchmarks.report import DOCUMENT, write_report
from benchmarks.rows import ROWS
from benchmarks.running import measure
from benchmarks.timing import OURS, Sample
from benchmarks.workload import Settings

ROW = {row.name: row for row in ROWS}


def test_a_row_goes_from_a_seed_to_the_docs(tmp_path):
    found, complete = measure([ROW["py.read-upb"]], ["scene"], Settings(scale=0.002, seconds=0))

    assert complete  # Polyglot and protobuf read the same values.
    (result,) = found
    assert (result.name, result.workload, result.peer) == ("py.read-upb", "scene", "protobuf")
    assert result.ratio == result.theirs / result.ours

    results.save(found, tmp_path / "results.json")
    document = shutil.copy(DOCUMENT, tmp_path / "performance.md")
    write_report(results.load(tmp_path / "results.json"), document)
    text = document.read_text(encoding="utf-8")
    assert "| py.read-upb | scene |" in text
    assert "(without items, items-small, pokedex)" in text
    assert "py.read-upb" in "".join(ElementTree.parse(tmp_path / "performance.svg").getroot().itertext())


def test_sides_that_read_different_values_give_no_result():
    with pytest.raises(BenchmarkError, match="checksums differ"):
        results.result_of("items", [Sample(OURS, 1, "17"), Sample("peer", 2, "18")])


def test_the_best_peer_counts():
    result = results.result_of("items", [Sample("slow", 9, ""), Sample(OURS, 2, ""), Sample("fast", 3, "")])
    assert (result.peer, result.ratio) == ("fast", 1.5)


@pytest.mark.parametrize(
    ("ratios", "faults", "verdict"),
    [
        ((1.1, 4), [], "met"),
        ((1.5, 2), [], "missed: below the target"),
        ((0.9, 9), [], "missed: a below half the target"),
        ((3, 3), ["8 bytes allocated"], "missed: a: 8 bytes allocated; b: 8 bytes allocated"),
    ],
)
def test_verdict(ratios, faults, verdict):
    result = results.result_of("", [Sample(OURS, 1, ""), Sample("peer", 1, "")])
    found = [
        replace(result, workload=name, ratio=ratio, faults=faults) for name, ratio in zip("ab", ratios, strict=True)
    ]
    assert replace(ROW["cpp.read"], target=2).verdict(found) == verdict
