"""The `polyglot_conform` fixture. pytest loads this module in every run, so it imports the harness only on use."""

from collections.abc import Callable
from typing import Any

import pytest

lazy from polyglot.conformance.harness import conform
lazy from polyglot.conformance.report import ConformReport
lazy from polyglot.diagnostics import InputError


@pytest.fixture(scope="session")
def polyglot_conform() -> Callable[..., Any]:
    """Takes the arguments of `polyglot.conform`, fails the test unless every reader agrees, and gives the report."""

    def run(*arguments: Any, **options: Any) -> ConformReport:
        try:
            report = conform(*arguments, **options)
        except InputError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        if not report.ok:
            pytest.fail(str(report), pytrace=False)
        return report

    return run
