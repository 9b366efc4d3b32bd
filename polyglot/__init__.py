"""One schema for game data: Python, C++ and C# bindings, and binary packages that load in place.

Each command has a function here. Nothing is imported until it is used, so that generated code, which needs only
`polyglot.runtime`, does not pay for the compiler.
"""

lazy from polyglot.conformance.harness import conform
lazy from polyglot.diagnostics import Diagnostic, InputError, Location
lazy from polyglot.packing.diffing import diff
lazy from polyglot.packing.dumping import dump
lazy from polyglot.packing.patches import patch
lazy from polyglot.packing.statistics import stats
lazy from polyglot.pipeline.building import build, check
lazy from polyglot.pipeline.compatibility import compat
lazy from polyglot.pipeline.declaring import packages
lazy from polyglot.pipeline.explaining import why
lazy from polyglot.pipeline.generating import GenerateResult, generate
lazy from polyglot.pipeline.results import BuildResult
lazy from polyglot.pipeline.rules import RuleContext, rule
lazy from polyglot.pipeline.session import Session
lazy from polyglot.pipeline.starting import init
lazy from polyglot.pipeline.steps.context import StepContext, step
lazy from polyglot.pipeline.translating import export_texts, import_texts
lazy from polyglot.pipeline.type_paths import describe_type
lazy from polyglot.project.formatting import format_files
lazy from polyglot.project.inputs import inputs
lazy from polyglot.project.loading import load_project, load_schema
lazy from polyglot.project.settings import PackageSpec
lazy from polyglot.server.app import serve
lazy from polyglot.server.editing.plugins import EditorContext, editor

__version__ = "0.1.0"

__all__ = [
    "BuildResult",
    "Diagnostic",
    "EditorContext",
    "GenerateResult",
    "InputError",
    "Location",
    "PackageSpec",
    "RuleContext",
    "Session",
    "StepContext",
    "build",
    "check",
    "compat",
    "conform",
    "describe_type",
    "diff",
    "dump",
    "editor",
    "export_texts",
    "format_files",
    "generate",
    "import_texts",
    "init",
    "inputs",
    "load_project",
    "load_schema",
    "packages",
    "patch",
    "rule",
    "serve",
    "stats",
    "step",
    "why",
]
