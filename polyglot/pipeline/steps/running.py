"""Runs the steps of one object. This is the same code in the builder, in its helper processes and on a cluster."""

from collections.abc import Sequence
from contextlib import closing
from functools import cache, cached_property

from polyglot.diagnostics import Diagnostic, Report
from polyglot.pipeline.file_use import noticing
from polyglot.pipeline.importing import Code
from polyglot.pipeline.plugins import Plugins, Registration, failure, run_code
from polyglot.pipeline.steps.classes import load_classes
from polyglot.pipeline.steps.context import StepContext
from polyglot.pipeline.steps.jobs import Ask, Job, Result
from polyglot.pipeline.steps.mapping import FieldError, Mapper
from polyglot.pipeline.steps.workspace import SpoiledError, Workspace


class Runner:
    def __init__(self, plugins: Plugins) -> None:
        self.code = plugins.code
        self.steps_of = cache(self._steps_of)
        self._steps = plugins.of_kind("step")

    @classmethod
    def of(cls, code: Code) -> Runner:
        """For another process. Raises `InputError` if the code does not load there."""
        report = Report()
        plugins = run_code(code, report)
        report.raise_if_failed()
        return cls(plugins)

    def _steps_of(self, struct: str) -> list[Registration]:
        """Those of a base come before those of its subtypes."""
        return [step for one in self.code.schema.lineage(struct) for step in self._steps if step.struct == one.name]

    @cached_property
    def _mapper(self) -> Mapper:
        return Mapper(self.code.schema, load_classes(self.code.classes, self.code.schema))

    def run_all(self, jobs: Sequence[Job], ask: Ask) -> list[Result]:
        return [self._run(job, ask) for job in jobs]

    def _run(self, job: Job, ask: Ask) -> Result:
        with closing(Workspace(self._mapper, job, ask)) as workspace:
            context, steps = StepContext(job.path, workspace), self.steps_of(workspace.struct)
            step = steps[0]
            try:
                with noticing() as use:
                    for step in steps:
                        if step.function(workspace.own, context) is not None:
                            raise FieldError("it returns a value, but a step changes its object in place")
                workspace.result.opened_files = bool(use.inputs())
                workspace.finish()
            except SpoiledError:
                pass
            except FieldError as error:
                # Values are looked at once, after the last step.
                names = "' or '".join(one.name for one in steps[: steps.index(step) + 1])
                message = f"the step '{names}' failed on '{job.path}': {error}"
                workspace.result.failure = Diagnostic("error", message, step.location)
            except (Exception, SystemExit) as error:
                what = f"the step '{step.name}' failed on '{job.path}'"
                workspace.result.failure = failure(what, error, step.location)
        return workspace.result
