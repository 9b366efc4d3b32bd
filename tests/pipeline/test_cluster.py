import os
import socket
import subprocess
import sys
from contextlib import ExitStack

import distributed
import pytest

import polyglot
from polyglot.pipeline.steps import cluster
from tests.support.building import built, errors
from tests.support.small_projects import write_project

SCHEMA = "Node { i32 Value\n ptr Node Next\n file Data\n string Place }"
STEPS = """
import os, pathlib, signal
import helper, polyglot
from small_build import Node

@polyglot.step("Node")
def bake(node: Node, context: polyglot.StepContext) -> None:
    node.place = os.environ.get("PLACE", "here")
    node.value = helper.share(node.next.value)
    node.data = context.add_resource("copy", context.resource("r").data * 2)
    mark = pathlib.Path(os.environ["MARK"])
    if context.path == "n5" and not mark.exists():
        mark.touch()
        os.kill(os.getpid(), signal.SIGKILL)
"""


@pytest.fixture
def workers(tmp_path):
    """A scheduler's address on loopback, and its two worker processes, which start in a folder of their own."""
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with ExitStack() as stack:
        address = stack.enter_context(distributed.LocalCluster(n_workers=0, **options)).scheduler_address
        command = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--host", "127.0.0.1", "--no-nanny"]
        command += ["--nthreads", "1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        environment = os.environ | {"PLACE": "cluster", "MARK": str(tmp_path / "mark")}
        processes = [stack.enter_context(subprocess.Popen(command, env=environment, cwd=tmp_path)) for _ in range(2)]
        for process in processes:
            stack.callback(process.kill)
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, processes


def test_steps_run_on_a_cluster_that_loses_a_worker(tmp_path, workers, monkeypatch):
    address, processes = workers
    objects = {f"n{n}": ("Node", {"Value": n + 1, "Next": f"n{(n + 1) % 10}"}) for n in range(10)}
    files = {"steps.py": STEPS, "helper.py": "def share(n):\n    return 2520 // n", "data/res/r": "ab"}
    # The workers could not open these relative paths.
    monkeypatch.chdir(write_project(tmp_path / "project", SCHEMA, objects, 'plugins = ["steps.py"]', files))
    found = built(".", scheduler=address, cache=False)
    assert [(one["Value"], one["Place"], one["Data"]["size"]) for one in found.values()] == [
        (2520 // ((n + 1) % 10 + 1), "cluster", 4) for n in range(10)
    ]
    assert sorted(str(process.poll()) for process in processes) == ["-9", "None"]

    write_project(tmp_path / "project", SCHEMA, {"n1": ("Node", {"Next": "n2"})}, 'plugins = ["steps.py"]')
    assert errors(".", scheduler=address, cache=False) == [
        "helper.py:2:12: the step 'bake' failed on 'n0': ZeroDivisionError: division by zero"
    ]


def test_a_scheduler_that_is_not_there(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.2)
    plugin = "import polyglot\npolyglot.step('Node')(print)"
    write_project(tmp_path, SCHEMA, {"a": ("Node", {})}, 'plugins = ["steps.py"]', {"steps.py": plugin})
    with socket.socket() as unused, pytest.raises(polyglot.InputError, match="cannot reach the Dask scheduler"):
        unused.bind(("127.0.0.1", 0))
        polyglot.build(tmp_path, scheduler=f"tcp://127.0.0.1:{unused.getsockname()[1]}", cache=False)
