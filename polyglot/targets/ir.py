"""The IR as JSON, for other tools. See docs/ir.md."""

import math
from typing import Any

import msgspec

from polyglot.ir import fingerprint
from polyglot.targets.naming import snake_case
from polyglot.targets.rendering import Job

IR_VERSION = 1


def generate(job: Job) -> dict[str, str]:
    text = msgspec.json.format(msgspec.json.encode(describe(job)), indent=2).decode()
    return {f"{snake_case(job.name)}.json": text + "\n"}


def describe(job: Job) -> dict[str, Any]:
    return {
        "version": IR_VERSION,
        "name": job.name,
        "fingerprint": f"{fingerprint(job.encoded_schema):016x}",
        **_portable(msgspec.to_builtins(job.schema)),
    }


def _portable(value: Any) -> Any:
    """Places depend on the folder, and JSON has no number for NaN or infinity."""
    if isinstance(value, dict):
        return {key: _portable(item) for key, item in value.items() if key != "location"}
    if isinstance(value, list | tuple):
        return [_portable(item) for item in value]
    return repr(value) if isinstance(value, float) and not math.isfinite(value) else value
