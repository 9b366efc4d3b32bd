"""Small pieces of the page. Users' text goes in only as a text node or as an attribute's value, never as markup."""

from collections.abc import Callable
from typing import Any

from nicegui import ui
from nicegui.elements.mixins.text_element import TextElement

from polyglot.server.editing.catalog import Summary

type Action = Callable[[], Any]

BOX = "dense outlined hide-bottom-space spellcheck=false autocomplete=off"


def tag(name: str, classes: str = "", text: str = "", **attributes: object) -> TextElement:
    element = TextElement(tag=name, text=text).classes(classes)
    return described(element, **attributes)


def div(classes: str = "", text: str = "", **attributes: object) -> TextElement:
    return tag("div", classes, text, **attributes)


def described[E: ui.element](element: E, **attributes: object) -> E:
    """`props` would parse its argument, so that a quote in users' text could add an attribute."""
    element.props.update({name.replace("_", "-"): value for name, value in attributes.items()})
    return element


def clickable(classes: str, action: Action, text: str = "", **attributes: object) -> TextElement:
    return tag("button", classes, text, type="button", **attributes).on("click", action, [])


def icon_button(icon: str, label: str, action: Action, classes: str = "") -> TextElement:
    return clickable(f"icon-button material-icons {classes}", action, icon, title=label, aria_label=label)


def button(label: str, action: Action, classes: str = "") -> TextElement:
    return clickable(f"button {classes}", action, label)


def icon(name: str) -> TextElement:
    return tag("span", "material-icons", name, aria_hidden="true")


def search_box(placeholder: str, changed: Callable[[str], Any], value: str = "") -> ui.input:
    box = ui.input(placeholder=placeholder, value=value, on_change=lambda event: changed(event.value))
    with box.props(f"{BOX} debounce=150").classes("search").add_slot("prepend"):
        icon("search")
    return box


def object_item(one: Summary, action: Action, folder: str = "") -> TextElement:
    with clickable("item", action, title=one.path) as item:
        tag("span", "name", one.path.removeprefix(folder))
        tag("span", "caption", one.caption)
        tag("span", "aside", one.field or one.struct or "unreadable")
    return item


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
