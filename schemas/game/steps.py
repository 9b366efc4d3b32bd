"""The game's build steps. They need Pillow: pip install pillow."""

import io
import math
from pathlib import PurePosixPath

from game_build import Atlas, Sprite
lazy from PIL import Image

import polyglot


@polyglot.step("Atlas")
def pack(atlas: Atlas, context: polyglot.StepContext) -> None:
    """Lays the pictures out in rows, the tallest first."""
    names = context.resource_names(atlas.sources)
    if not names:
        raise ValueError(f"no resource matches '{atlas.sources}'")
    pictures = {PurePosixPath(name).stem: Image.open(io.BytesIO(context.resource(name).data)) for name in names}
    if len(pictures) < len(names):
        raise ValueError("two pictures have the same name")

    padding = context.configured(atlas, "padding")
    area = sum((picture.width + padding) * (picture.height + padding) for picture in pictures.values())
    width = max(math.isqrt(area) * 5 // 4, *(picture.width for picture in pictures.values())) + 2 * padding
    x = y = bottom = padding
    for name, picture in sorted(pictures.items(), key=lambda pair: -pair[1].height):
        if x + picture.width + padding > width:
            x, y = padding, bottom
        atlas.sprites[name] = Sprite(x=x, y=y, width=picture.width, height=picture.height)
        x += picture.width + padding
        bottom = max(bottom, y + picture.height + padding)

    page = Image.new("RGBA", (width, bottom))
    for name, sprite in atlas.sprites.items():
        page.paste(pictures[name].convert("RGBA"), (sprite.x, sprite.y))
    encoded = io.BytesIO()
    page.save(encoded, "PNG")
    atlas.image = context.add_resource("page.png", encoded.getvalue())
