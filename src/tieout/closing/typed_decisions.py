"""Decisions that a person typed into a draft's exceptions.csv, which the next run would write over."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from tieout.closing.files import EXCEPTIONS, JOB
from tieout.closing.saved_exceptions import SavedException, read_exceptions
from tieout.engines.duck import Duck
from tieout.errors import InputError, Problem, shown
from tieout.manifest import manifest_path, read_manifest, sha256
from tieout.model.decisions import DECISIONS_FILE, Decision
from tieout.sources.decisions import read_rows


class TypedDecisionsError(InputError):
    def __init__(self, folder: Path, typed: Sequence[Decision]) -> None:
        remedy = (
            "This run would write over it. Keep it with one click in tieout review, or copy its row to "
            f"{DECISIONS_FILE}. If it was not meant, empty those cells."
        )
        super().__init__(
            *(
                Problem(
                    f"{folder / EXCEPTIONS}:{decision.line}",
                    f"the decision {shown(decision.word)} is typed here, and is not in {DECISIONS_FILE}",
                    remedy,
                )
                for decision in typed
            )
        )
        self.folder, self.typed = folder, typed
        """Each with the key that it would have among the decisions, and its line of exceptions.csv."""


def refuse_to_lose_typed_decisions(engine: Duck, folder: Path, kept: Sequence[Decision]) -> None:
    """`kept` are those that stand in decisions.csv."""
    path, manifest = folder / EXCEPTIONS, manifest_path(folder, JOB)
    if not (path.is_file() and manifest.is_file()) or sha256(path) == read_manifest(manifest).outputs.get(EXCEPTIONS):
        return
    as_written: dict[str, SavedException] = {}
    with suppress(InputError):  # Without them, each row with a decision is taken to be typed.
        as_written = {exception.key: exception for exception in read_exceptions(folder)}
    known, typed = {row.substance for row in kept}, []
    for row in _rows_with_decisions(engine, path):
        exception = as_written.get(row.key)
        if exception and (row.word, row.to) == (exception.decision, exception.to or ""):
            continue
        decision = row._replace(key=exception.key_for(row.word, row.to)) if exception else row
        if known.isdisjoint({row.substance, decision.substance}):
            typed.append(decision)
    if typed:
        raise TypedDecisionsError(folder, typed)


def _rows_with_decisions(engine: Duck, path: Path) -> list[Decision]:
    try:
        return read_rows(engine, path, str(path))
    except InputError as error:
        found = f"was edited, and may hold decisions, but cannot be read ({error.problems[0].found})"
        raise InputError(Problem(str(path), found, "Move it to another folder, and run again.")) from None
