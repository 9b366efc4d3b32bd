"""A project written on the spot, from a schema's text and a few objects."""

import json


def write_project(folder, schema, objects=None, toml="", files=None):
    """`objects` maps a path to a type's name and its data. Returns the folder."""
    contents = {"polyglot.toml": f'name = "Small"\n{toml}', "schemas/small.typedef": schema, **(files or {})}
    for path, (name, data) in (objects or {}).items():
        contents[f"data/objs/{path}.json"] = json.dumps({"type": name, "data": data})
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder
