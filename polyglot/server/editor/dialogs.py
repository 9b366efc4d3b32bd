"""Questions to the user: a path, a type, a target."""

from collections.abc import Callable, Sequence
from functools import partial

from nicegui import ui

from polyglot.server.editing.catalog import Catalog, Summary
from polyglot.server.editing.errors import EditError
from polyglot.server.editing.naming import variants
from polyglot.server.editor.widgets import BOX, Action, button, described, div, object_item, search_box
from polyglot.server.editor.window import Card, Window, sentence
from polyglot.sources.tables.formats import is_workbook

PICKER_SIZE = 50
_OWN_FILE = -1


def ask_text(
    window: Window,
    title: str,
    label: str,
    text: str,
    verb: str,
    work: Callable[[str], str],
    then: Callable[[str], object],
) -> None:
    """`work` runs on the builder's thread, and `then` gets its result."""
    with window.dialog(title) as card:
        box = _labelled_box(label, text)
        _finish(window, card, box, verb, lambda: work(box.value.strip()), then)


async def create_object(window: Window, struct: str | None = None) -> None:
    catalog = await window.look(lambda catalog: catalog)
    offered = [name for name in sorted(catalog.schema.struct) if _homes(catalog, name)]

    def show_type() -> None:
        if types.value is None:
            return
        homes = _homes(catalog, types.value)
        home.set_options(homes, value=next(iter(homes)))
        box.value = _suggested_path(catalog, types.value)

    def show_home() -> None:
        path_part.visible = home.value == _OWN_FILE

    def work() -> str:
        if home.value == _OWN_FILE:
            return window.editor.create(types.value, box.value.strip())
        return window.editor.create_row(types.value, home.value)

    if not offered:
        window.tell(EditError("no type of this schema can be a file or a row"))
        return
    first = next((one for one in offered if struct and catalog.schema.is_a(one, struct)), offered[0])
    with window.dialog("New object") as card:
        div("muted", "Type")
        types = ui.select(offered, value=struct if struct in offered else first, with_input=True)
        described(types.props(f"{BOX} options-dense"), aria_label="Type")
        div("muted", "Kept in")
        home = described(ui.select({}, on_change=show_home).props(f"{BOX} options-dense"), aria_label="Kept in")
        with div("stack") as path_part:
            box = _labelled_box("Path", "")
        types.on_value_change(show_type)
        show_type()
        _finish(window, card, box, "Create", work, partial(window.go, "object"))


def pick(
    window: Window,
    title: str,
    find: Callable[[Catalog, str], Sequence[Summary]],
    chosen: Callable[[str], object],
    more: Sequence[tuple[str, Action]] = (),
) -> None:
    """A searchable list. `more` are other answers, as buttons."""

    def answer(action: Action) -> object:
        card.close()
        return action()

    async def search(query: str) -> Sequence[Summary]:
        found = await window.look(lambda catalog: find(catalog, query))
        if query == box.value and not results.is_deleted:
            with results.clear():
                for one in found:
                    object_item(one, partial(answer, partial(chosen, one.path)))
                if not found or len(found) == PICKER_SIZE:
                    div("note", "Type to narrow these down." if found else "Nothing fits.")
        return found

    async def take_first() -> None:
        if found := await search(box.value):
            answer(partial(chosen, found[0].path))

    with window.dialog(title) as card:
        box = search_box("Search", search).props("autofocus", remove="debounce").on("keydown.enter", take_first)
        results = div("list picks")
        with div("actions"):
            for label, action in more:
                button(label, partial(answer, action))
            button("Cancel", card.close)
    window.start(search(""))


def _labelled_box(label: str, text: str) -> ui.input:
    div("muted", label)
    return described(ui.input(value=text).props(f"{BOX} autofocus"), aria_label=label)


def _finish(
    window: Window, card: Card, box: ui.input, verb: str, work: Callable[[], str], then: Callable[[str], object]
) -> None:
    async def submit() -> None:
        try:
            result = await window.attempt(work)
        except EditError as error:
            with refusal.clear():
                div("error-text", sentence(error))
                window.list_users(error)
        else:
            card.close()
            then(result)

    refusal = div()
    box.on("keydown.enter", submit)
    with div("actions"):
        button("Cancel", card.close)
        button(verb, submit, "primary")


def _homes(catalog: Catalog, struct: str) -> dict[int, str]:
    """The tables that take its rows, by position, and a file if it can be one."""
    tables = enumerate(catalog.project.tables)
    homes = {at: one.file.name for at, one in tables if catalog.holds(one, struct) and not is_workbook(one.file)}
    return homes | ({_OWN_FILE: "A file of its own"} if catalog.schema.struct[struct].as_file else {})


def _suggested_path(catalog: Catalog, struct: str) -> str:
    stores = catalog.graph.family(struct)
    like = catalog.owner(stores[0].first) if stores else ""
    return free_path(catalog, f"{like[: like.rfind('/') + 1]}new_{struct.lower()}")


def free_path(catalog: Catalog, path: str) -> str:
    return next(one for one in variants(path) if catalog.find(one) is None)
