"""Figures that Finance can sign: one function for each command's job, its result, and the errors it may raise."""

from importlib import import_module
from typing import TYPE_CHECKING

from tieout.errors import InputError, Problem, RunError, TieoutError
from tieout.version import __version__

if TYPE_CHECKING:
    from tieout.book.run import ExtractResult, extract
    from tieout.closing.checking import check
    from tieout.closing.result import CloseResult
    from tieout.closing.run import close
    from tieout.closing.signing import withdraw
    from tieout.importing import ImportResult, import_exports
    from tieout.proof.diff import DiffResult, diff
    from tieout.proof.explain import explain
    from tieout.proof.verify import VerifyResult, verify
    from tieout.receivables.bill_to_cash.run import match
    from tieout.receivables.bill_to_cash.summary import MatchResult
    from tieout.receivables.drafts.run import BillResult, bill
    from tieout.reports.model import Explanation
    from tieout.reports.output_table import OutputTable
    from tieout.revenue.result import ReconcileResult
    from tieout.revenue.run import CheckResult, reconcile
    from tieout.revenue.start import init

# Imported on first use, so that the nightly extract never loads DuckDB and `--help` loads nothing.
_HOMES = {
    "proof.diff": ("DiffResult", "diff"),
    "proof.explain": ("explain",),
    "proof.verify": ("VerifyResult", "verify"),
    "receivables.bill_to_cash.summary": ("MatchResult",),
    "receivables.bill_to_cash.run": ("match",),
    "receivables.drafts.run": ("BillResult", "bill"),
    "book.run": ("ExtractResult", "extract"),
    "closing.checking": ("check",),
    "closing.signing": ("withdraw",),
    "closing.result": ("CloseResult",),
    "closing.run": ("close",),
    "importing": ("ImportResult", "import_exports"),
    "reports.model": ("Explanation",),
    "reports.output_table": ("OutputTable",),
    "revenue.result": ("ReconcileResult",),
    "revenue.run": ("CheckResult", "reconcile"),
    "revenue.start": ("init",),
}

__all__ = [
    "BillResult",
    "CheckResult",
    "CloseResult",
    "DiffResult",
    "Explanation",
    "ExtractResult",
    "ImportResult",
    "InputError",
    "MatchResult",
    "OutputTable",
    "Problem",
    "ReconcileResult",
    "RunError",
    "TieoutError",
    "VerifyResult",
    "__version__",
    "bill",
    "check",
    "close",
    "diff",
    "explain",
    "extract",
    "import_exports",
    "init",
    "match",
    "reconcile",
    "verify",
    "withdraw",
]


def __dir__() -> list[str]:
    return list(__all__)


def __getattr__(name: str) -> object:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"tieout.{module}"), name)
    raise AttributeError(f"module 'tieout' has no attribute {name!r}")
