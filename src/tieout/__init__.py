"""Figures that Finance can sign: one function for each command's job, its result, and the errors it may raise."""

from importlib import import_module
from typing import TYPE_CHECKING

from tieout.errors import InputError, Problem, RunError, TieoutError
from tieout.version import __version__

if TYPE_CHECKING:
    from tieout.book.run import ExtractResult, extract

# Imported on first use, so that the nightly extract never loads DuckDB and `--help` loads nothing.
_HOMES = {
    "book.run": ("ExtractResult", "extract"),
}

__all__ = [
    "ExtractResult",
    "InputError",
    "Problem",
    "RunError",
    "TieoutError",
    "__version__",
    "extract",
]


def __getattr__(name: str) -> object:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"tieout.{module}"), name)
    raise AttributeError(f"module 'tieout' has no attribute {name!r}")
