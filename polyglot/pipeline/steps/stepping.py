"""Decides whose steps run, in waves: a step's result says which objects the packages reach next."""

import gc
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import cached_property
from typing import Any

import numpy as np
from msgspec.structs import replace

from polyglot import ir
from polyglot.diagnostics import Diagnostic, Location, Report
from polyglot.packing.selecting import Audience, Search
from polyglot.pipeline.options import Options
from polyglot.pipeline.plugins import Plugins
from polyglot.pipeline.steps.jobs import MAX_ADDED, MAX_GENERATIONS, Job, Result
from polyglot.pipeline.steps.library import Library, Made
from polyglot.pipeline.steps.remembering import Memory
from polyglot.pipeline.steps.running import Runner
from polyglot.project.settings import PackageSpec, Project
from polyglot.sources.amending import Added, AmendedGraph, Amendments
from polyglot.sources.linking import LinkedGraph
from polyglot.sources.storing import decode_values
lazy from polyglot.pipeline.steps.cluster import ClusterWorkers
lazy from polyglot.pipeline.steps.helpers import LocalWorkers


class Stepping:
    """One run of a project's steps, for one configuration."""

    def __init__(
        self,
        project: Project,
        plugins: Plugins,
        graph: LinkedGraph,
        options: Options,
        report: Report,
        involved: set[str],
    ) -> None:
        """`involved` gets the paths of the objects that steps run on, or read."""
        if options.allow_stale:
            graph.accept_stale()
        self._graph = graph
        self._options = options
        self._report = report
        self._runner = Runner(plugins)
        self._library = Library(project, graph, options.config)
        self._memory = options.cache and Memory(options.cache, self._runner, self._library)
        self._stack = ExitStack()
        self._amendments = Amendments()
        self._seen: set[str] = set()
        self._descendants: Counter[int] = Counter()
        self._failures: defaultdict[Location | None, list[tuple[str, Diagnostic]]] = defaultdict(list)
        self._has_steps = np.zeros(len(graph), bool)
        for store in graph.stores.values():
            self._has_steps[store.numbers] = bool(self._runner.steps_of(store.struct))
        self._involved = involved

    def run_everywhere(self) -> AmendedGraph:
        wave = self._paths(np.flatnonzero(self._has_steps).tolist())
        with self._stack:
            while wave:
                wave = self._run_wave(wave)
        return self._finish()

    def run_for(self, audience: Audience, specs: Collection[PackageSpec | None]) -> AmendedGraph:
        """Only for what these packages reach."""
        numbers, search = self._library.numbers, Search(audience, self._has_steps)
        # A root may name an added object, so whatever could lead to it is wanted too.
        named = (root for spec in specs if spec for root in spec.roots if root not in numbers and "*" not in root)
        wanted = {root[:end] for root in named for end, letter in enumerate(f"{root}-") if letter == "-"}
        front = search.add(np.flatnonzero(np.logical_or.reduce([audience.roots("", one, Report()) for one in specs])))
        reached = [*self._paths(front), *sorted(wanted.intersection(numbers))]
        with self._stack:
            while wave := [path for path in dict.fromkeys(reached) if path not in self._seen]:
                self._seen.update(wave)
                added = self._run_wave(wave)
                targets = {target for path in wave for target in self._targets(audience.schema, path)}
                front = search.add(np.array([numbers[path] for path in targets if path in numbers], np.int64))
                reached = [*self._paths(front), *sorted(targets.difference(numbers) | wanted.intersection(added))]
        return self._finish()

    def _paths(self, numbers: Iterable[int]) -> list[str]:
        return [self._library.paths[number] for number in numbers]

    def _targets(self, schema: ir.Schema, path: str) -> Iterator[str]:
        """What the packaged fields of an object point at, now that its steps have run."""
        if added := self._amendments.added.get(path):
            struct, fields = added.struct, added.fields
        elif (number := self._library.numbers[path]) in self._amendments.changed:
            struct, fields = self._graph.struct_of(number), self._amendments.changed[number]
        elif number < self._graph.count:
            struct, fields = decode_values(self._library.encoded(number))
        else:
            return
        if struct in schema.struct:
            yield from _pointers(schema, ir.StructType(struct), fields)

    def _run_wave(self, paths: Sequence[str]) -> list[str]:
        """Returns the paths of the objects that were added."""
        library, memory = self._library, self._memory
        results: dict[str, Result] = {}
        structs, jobs = {}, []
        for path in paths:
            if made := library.objects.get(path):
                structs[path], content = self._amendments.added[path].struct, made.content
            elif isinstance(answer := library.content(library.numbers[path]), bytes):
                structs[path], content = self._graph.struct_of(library.numbers[path]), answer
            else:
                results[path] = Result(spoiled=path)
                continue
            if self._runner.steps_of(structs[path]):
                job = Job(path, content)
                if known := memory and memory.recall(structs[path], job):
                    results[path] = known
                else:
                    jobs.append(job)

        def deliver(parcel: Sequence[Job], delivered: list[Result]) -> None:
            for job, result in zip(parcel, delivered, strict=True):
                results[job.path] = result
                if memory and not (result.failure or result.spoiled or result.opened_files):
                    memory.keep(structs[job.path], job, result)
            self._options.progress("Running build steps", len(results), len(paths))

        if jobs:
            self._workers.run(jobs, deliver)
        return [added for path in sorted(results) for added in self._take(path, results[path])]

    @cached_property
    def _workers(self) -> LocalWorkers | ClusterWorkers:
        # Unlike the builder, users' code may leave much garbage in cycles.
        if not gc.isenabled():
            gc.enable()
            self._stack.callback(gc.disable)
        runner, ask, address = self._runner, self._library.ask, self._options.scheduler
        workers = ClusterWorkers(address, runner, ask) if address else LocalWorkers(runner, ask)
        return self._stack.enter_context(closing(workers))

    def _take(self, path: str, result: Result) -> list[str]:
        amendments, library = self._amendments, self._library
        source = amendments.added[path].source if path in amendments.added else library.numbers[path]
        self._involved.update([path], (read.name for read in result.reads if read.kind == "object"))
        for warning in result.warnings:
            self._report.diagnostics.append(self._graph.place(source).diagnostic(warning, "warning"))
        if result.spoiled is not None:
            amendments.spoiled.add(library.numbers[result.spoiled])
        elif problem := result.failure or self._objection(path, source, result):
            self._failures[problem.location].append((path, self._at_object(problem, source)))
        else:
            return self._accept(path, source, result)
        amendments.unfinished.add(path)
        return []

    def _objection(self, path: str, source: int, result: Result) -> Diagnostic | None:
        library, added = self._library, result.objects.keys() - {path}
        self._descendants[source] += len(added) + len(result.resources)
        taken = [(name, library.objects[name]) for name in added if name in library.objects]
        taken += [(name, library.resources[name]) for name in result.resources if name in library.resources]
        if added and len(library.makers(path)) == MAX_GENERATIONS:
            why = f"added objects have added others {MAX_GENERATIONS} times over; does a step add its own type?"
        elif self._descendants[source] > MAX_ADDED:
            why = f"more than {MAX_ADDED:,} objects and resources have come of '{library.paths[source]}'"
        elif taken:
            name, made = min(taken, key=lambda pair: pair[0])
            why = f"the steps of '{made.maker}' have added '{name}' too"
        else:
            return None
        struct = self._amendments.added[path].struct if path in library.objects else self._graph.struct_of(source)
        step = self._runner.steps_of(struct)[-1]
        return Diagnostic("error", f"the step '{step.name}' failed on '{path}': {why}", step.location)

    def _at_object(self, problem: Diagnostic, source: int) -> Diagnostic:
        """Finding a place reads its file, so only the first failure of a line gets one."""
        if self._failures[problem.location]:
            return problem
        return replace(problem, notes=(self._graph.place(source).diagnostic("the object is here", "note"),))

    def _accept(self, path: str, source: int, result: Result) -> list[str]:
        amendments, library = self._amendments, self._library
        for name, content in result.objects.items():
            struct, fields = decode_values(content)
            if name in library.numbers:
                amendments.changed[source] = fields
            else:
                amendments.added[name] = Added(struct, fields, source)
                library.objects.setdefault(name, Made(path, content))
        for name, data in result.resources.items():
            amendments.resources[name], library.resources[name] = (path, data), Made(path, data)
        return [name for name in result.objects if name != path]

    def _finish(self) -> AmendedGraph:
        """A line that fails is reported once, with the first object that met it."""
        for (_, first), *others in self._failures.values():
            listed = ", ".join(f"'{path}'" for path, _ in others[:3]) + f" and {len(others) - 3} more" * (
                len(others) > 3
            )
            more = [Diagnostic("note", f"it also fails on {listed}")] if others else []
            self._report.diagnostics.append(replace(first, notes=(*first.notes, *more)))
        if self._options.cache:
            self._options.cache.tidy()
        return AmendedGraph(self._graph, self._library.numbers, self._amendments)


def _pointers(schema: ir.Schema, type_: ir.Type, value: Any) -> Iterator[str]:
    if not value:
        return
    match type_:
        case ir.PointerType():
            yield value[0]
        case ir.StructType(name):
            for field in schema.fields[name]:
                yield from _pointers(schema, field.type, value[field.name])
        case ir.OptionalType(item):
            yield from _pointers(schema, item, value)
        case ir.ArrayType(item) | ir.FixedArrayType(item) | ir.MapType(_, item) if not isinstance(item, ir.ScalarType):
            for one in value.values() if isinstance(type_, ir.MapType) else value:
                yield from _pointers(schema, item, one)
