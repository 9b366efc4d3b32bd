"""Why an edit was not made."""

from collections.abc import Iterable
from pathlib import Path


class EditError(Exception):
    """Nothing was changed. `users` are the objects, files or packages that stand in the way."""

    def __init__(self, message: str, users: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.users = tuple(users)


class ConflictError(EditError):
    """Files with unsaved edits have changed on the disk."""

    def __init__(self, files: Iterable[Path]) -> None:
        self.files = tuple(files)
        super().__init__(f"{', '.join(file.name for file in self.files)} changed on disk, so nothing was saved")
