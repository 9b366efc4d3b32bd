"""Rules for the names in a project's settings. Each returns why a name is unfit, or None."""

import re

_DEVICE = re.compile(r"con|prn|aux|nul|com[0-9]|lpt[0-9]", re.IGNORECASE)


def is_device(name: str) -> bool:
    """Whether Windows keeps a file name for a device."""
    return bool(_DEVICE.fullmatch(name.partition(".")[0]))


def project_name_fault(name: str) -> str | None:
    if len(name) <= 100 and re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*(?:\.[A-Za-z][A-Za-z0-9_]*)*", name):
        return None
    return f"'{name}' cannot be a namespace: use letters, digits and '_', a letter first, as in Game or Studio.Game"


def file_name_fault(name: str, kind: str = "package") -> str | None:
    """For a package or a target. A dot is left for the group in `NAME.server.pkg`."""
    if re.fullmatch(r"[A-Za-z0-9_][A-Za-z0-9_-]{0,99}", name) and not is_device(name):
        return None
    return f"'{name}' cannot name a {kind}: it must be a file name on every system, of letters, digits, '_' and '-'"


def config_name_fault(name: str) -> str | None:
    if re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_]{0,49}", name):
        return None
    return f"'{name}' cannot name a configuration: it ends fields' names, so use letters, digits and '_'"
