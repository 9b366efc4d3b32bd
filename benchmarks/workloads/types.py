"""A large schema with no data: ten types a file, which use their own file's types and those of a few core files."""

from pathlib import Path
from random import Random

from benchmarks.workloads.common import ADJECTIVES, NOUNS, write_project, write_text

_TYPES_PER_FILE = 10
_CORE_FILES = 3
_PLAIN = ("bool", "u8", "u16", "i32", "i32", "u32", "i64", "f32", "f32", "f64", "string", "string", "string")
_CONTAINERS = ("i32[]", "f32[]", "string[]", "i32?")
_FIELDS = [f"{adjective.capitalize()}{noun.capitalize()}" for adjective in ADJECTIVES for noun in NOUNS]


def write(folder: Path, count: int, random: Random) -> None:
    write_project(folder, 'name = "Types"\n')
    core: list[str] = []
    for number in range(count // _TYPES_PER_FILE):
        text, uses = _module(number, core, random)
        write_text(folder / "schemas" / f"module{number:04}.typedef", text)
        if number < _CORE_FILES:
            core += uses


def _module(number: int, core: list[str], random: Random) -> tuple[str, list[str]]:
    """An enum, two small structs, five keyed records and two subtypes; and the field types that they offer."""
    nouns = [f"{noun.capitalize()}{number}" for noun in random.sample(NOUNS, _TYPES_PER_FILE)]
    enum, parts, records, subtypes = f"{nouns[0]}Kind", nouns[1:3], nouns[3:8], nouns[8:]
    uses = [enum, *parts, f"{parts[0]}[]", f"ptr[] {records[0]}", *(f"ptr {record}" for record in records)]
    names = iter(random.sample(_FIELDS, 200))

    def fields(least: int, most: int, *choices: tuple[str, ...] | list[str]) -> str:
        lines = []
        for _ in range(random.randint(least, most)):
            if random.random() < 0.2:
                lines.append(f"    /// Tuned for each {random.choice(NOUNS)}.\n")
            lines.append(f"    {random.choice(random.choice(choices))} {next(names)}\n")
        return "".join(lines)

    members = ", ".join(word.capitalize() for word in random.sample(ADJECTIVES, random.randint(3, 8)))
    blocks = [f"enum {enum} : u8 {{ {members} }}\n"]
    blocks += [f"{part}\n{{\n{fields(2, 5, _PLAIN)}}}\n" for part in parts]
    for record in records:
        body = fields(5, 14, _PLAIN, _PLAIN, _PLAIN, _CONTAINERS, uses, core or uses)
        blocks.append(f"/// A record of module {number}.\n{record}\n{{\n    [key] string Id\n{body}}}\n")
    blocks += [f"{subtype} : {records[0]}\n{{\n{fields(2, 6, _PLAIN, uses)}}}\n" for subtype in subtypes]
    return "\n".join(blocks), uses
