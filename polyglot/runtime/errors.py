"""Why a package was refused."""

from enum import StrEnum


class Reason(StrEnum):
    """Every reader, in any language, gives the same reason for the same file."""

    IO = "io"
    NOT_A_PACKAGE = "not_a_package"
    VERSION = "version"
    SIZE = "size"
    CHECKSUM = "checksum"
    DAMAGED = "damaged"
    GROUPS = "groups"
    DEPENDENCY = "dependency"
    SCHEMA = "schema"
    PATCH = "patch"


class ReasonedError[R](Exception):
    """Has a reason for programs to act on, and a message for people."""

    def __init__(self, reason: R, message: str) -> None:
        super().__init__(reason, message)
        self.reason = reason
        self.message = message

    def __str__(self) -> str:
        return self.message


class PackageError(ReasonedError[Reason]):
    pass
