"""The registry. To add rows, write a module here with a list `ROWS`, and name it below."""

from benchmarks.rows import (
    building,
    conforming,
    cpp,
    csharp,
    generating,
    live,
    model_cpp,
    model_csharp,
    model_python,
    python,
    size,
    small,
    updating,
)

ROWS = [
    row
    for module in (
        cpp,
        csharp,
        python,
        building,
        size,
        generating,
        conforming,
        model_cpp,
        model_csharp,
        model_python,
        small,
        updating,
        live,
    )
    for row in module.ROWS
]
