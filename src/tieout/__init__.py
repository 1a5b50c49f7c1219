"""Figures that Finance can sign: one function for each command's job, its result, and the errors it may raise."""

import ast
from importlib import import_module
from pathlib import Path

# Each is imported on first use, so that the nightly extract never loads DuckDB and `--help` loads nothing.
_MODULES = {
    name.name: statement.module
    for statement in ast.parse(Path(__file__).with_suffix(".pyi").read_bytes()).body
    if isinstance(statement, ast.ImportFrom) and statement.module
    for name in statement.names
}
__all__ = sorted(_MODULES)


def __dir__() -> list[str]:
    return list(__all__)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'tieout' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)
