"""Builds a project and gives back its objects, or its errors."""

from pathlib import Path

import pytest

import polyglot


def built(folder, package="main", **options):
    """Each object's path to its data, as `dump` prints it."""
    objects = polyglot.dump(polyglot.build(folder, **options).packages[package])
    return {path: one["data"] for path, one in objects.items()}


def brief(diagnostic):
    """Such as `a.json:3:5: message`."""
    place = diagnostic.location
    return f"{Path(str(place)).name}: {diagnostic.message}" if place else diagnostic.message


def errors(folder, command=polyglot.build, **options):
    with pytest.raises(polyglot.InputError) as caught:
        command(folder, **options)
    return [brief(diagnostic) for diagnostic in caught.value.diagnostics]
