"""A small project for the server's tests, with a server-only part and a package that depends on another."""

from starlette.testclient import TestClient

from polyglot.pipeline.session import Session
from polyglot.server.access import Access
from polyglot.server.app import create_app
from polyglot.server.workspace import Workspace
from tests.support.small_projects import write_project

SCHEMA = """
Item {
    [key] string Id
    i32 Level
    loctext Title
    [group(server)] string Cheat
}
Shop {
    ptr Item Offer
    i32 Price
}
"""
TOML = """
[[tables]]
file = "data/items.csv"
type = "Item"
path = "items/{Id}"
[packages.main]
roots = ["items/*"]
[packages.shop]
roots = ["shop"]
depends = ["main"]
"""


def served_project(folder):
    write_project(folder, SCHEMA, {"shop": ("Shop", {"Offer": "items/sword", "Price": 5})}, TOML)
    save_items(folder, sword=1, axe=1)
    return folder


def save_items(folder, **levels):
    rows = "".join(f"{key},{level},A {key},xyzzy\n" for key, level in levels.items())
    (folder / "data/items.csv").write_text(f"Id,Level,Title,Cheat\n{rows}")


def client_of(project, access=None):
    """Calls the app in this process. Enter it to start the app."""
    workspace = project if isinstance(project, Workspace) else Workspace(Session(project))
    app = create_app(workspace, access or Access())
    return TestClient(app, "http://localhost")
