"""What a build is asked for."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from polyglot.pipeline.cache import Cache
from polyglot.project.settings import PackageSpec
from polyglot.sources.parallel import Progress, no_progress

DEFAULT_CONFIG = "Default"

type Packages = Mapping[str, Sequence[str] | PackageSpec]
"""Each package's name, and its roots."""


class Options(Struct, frozen=True, kw_only=True):
    packages: Packages | None = None
    """In place of the project's own."""
    groups: frozenset[str] = frozenset()
    config: str = DEFAULT_CONFIG
    locale: str | None = None
    allow_stale: bool = False

    # These make no difference to any package.
    cache: Cache | None = None
    scheduler: str | None = None
    progress: Progress = no_progress

    @property
    def summary(self) -> str:
        """Equal for options that give equal packages."""
        return repr([self.packages, sorted(self.groups), self.config, self.locale, self.allow_stale])
