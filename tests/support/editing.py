"""A project on the disk, and an editor of it."""

import polyglot
from polyglot.pipeline.session import Session
from polyglot.server.editing.editor import Editor
from tests.support.small_projects import write_project


class Edited(Editor):
    def __init__(self, folder, schema, files, toml=""):
        self.folder = write_project(folder, schema, toml=toml, files=files)
        self.session = Session(folder)
        super().__init__(self.session)

    def text(self, name):
        """As it would be saved."""
        content = self.drafts.read(self.folder / name)
        return None if content is None else content.decode()

    def built(self):
        """Each object's data, as running programs get it."""
        outcome = self.session.build()
        assert not outcome.failed, [one.render() for one in outcome.diagnostics]
        return {path: one["data"] for path, one in polyglot.dump(outcome.result.packages["main"]).items()}
