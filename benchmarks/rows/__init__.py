"""The registry. To add rows, write a module here with a list `ROWS`, and name it below."""

from benchmarks.rows import building, conforming, cpp, csharp, generating, model_python, python, size, small

ROWS = [
    row
    for module in (cpp, csharp, python, building, size, generating, conforming, model_python, small)
    for row in module.ROWS
]
