"""One seed: month after month, some signings with a mishap and then one with the true downloads."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from random import Random

from simulator import product
from simulator.downloads import download_month
from simulator.evidence import why_unrevealable
from simulator.firms import firm_of
from simulator.invariants import a_signed_month_is_true, trouble_of, true_downloads_sign
from simulator.life import Trouble
from simulator.mishaps import Scene, any_mishap
from simulator.writers import write_workspace

_SETTLED_BY_ALLOCATING = "debtors_differ", "ledger_differs"


@dataclass(frozen=True)
class Signing:
    mishap: str
    is_signed: bool
    unrevealable: str | None = None


class BrokenError(Exception):
    """An invariant does not hold. The workspace is as it was when that showed."""


@dataclass
class Simulation:
    seed: int
    root: Path
    mishaps_a_month: int = 2
    signings: list[Signing] = field(default_factory=list)
    decisions: list[tuple[str, str, str]] = field(default_factory=list)

    def run(self, months: int | None = None) -> None:
        for name, scene in islice(true_scenes(self.seed), months):
            troubles = [trouble for trouble in scene.firm.troubles if trouble.day in scene.month]
            # A month with a trouble of its own would be refused whatever the mishap, and so would show nothing.
            for number in range(0 if any(trouble.is_certain for trouble in troubles) else self.mishaps_a_month):
                self.sign_with_mishap(*any_mishap(scene, Random(f"mishap {self.seed} {scene.month} {number}")))
            self.sign_true_downloads(name, scene, troubles)
        self._hold(product.verify(self.root), "verify")

    def sign_with_mishap(self, mishap: str, scene: Scene) -> None:
        unrevealable, what = why_unrevealable(scene), f"{scene.month}, {mishap}: {scene.story}"
        answer = self._sign(scene, what)
        self.signings.append(Signing(mishap, answer.is_signed, unrevealable))
        if not unrevealable:
            self._hold(a_signed_month_is_true(scene, answer), what)
        if answer.is_signed:
            product.withdraw(self.root, scene.month)

    def sign_true_downloads(self, name: str, scene: Scene, troubles: list[Trouble]) -> None:
        what = f"{scene.month}, {name}"
        answer = self._sign(scene, what)
        self.signings.append(Signing(name, answer.is_signed))
        self._hold(true_downloads_sign(scene, answer, troubles) + a_signed_month_is_true(scene, answer), what)
        if not answer.is_signed:
            for exception in [row for row in answer.exceptions if row["kind"] not in _SETTLED_BY_ALLOCATING]:
                trouble = trouble_of(exception, troubles)
                self.decisions.append((exception["key"], trouble.decision, trouble.to))
            self.sign_true_downloads("none, with a real exception decided", scene, [])

    def _sign(self, scene: Scene, what: str) -> product.Answer:
        write_workspace(scene.firm, scene.files, self.root)
        written_off = scene.firm.written_off(scene.month.last)
        product.decide(self.root, [*self.decisions, *((number, "write off", "") for number in written_off)])
        answer = product.sign(self.root, scene.firm, scene.month)
        self._hold([answer.crash] if answer.crash else [], what)
        return answer

    def _hold(self, faults: list[str], what: str) -> None:
        if faults:
            raise BrokenError("\n  ".join([what, *faults]))


def true_scenes(seed: int) -> Iterator[tuple[str, Scene]]:
    """Give each month with its true downloads, and a name for what happened that must not keep it from being signed."""
    firm, files, first_files = firm_of(seed), [], ()
    for month in firm.months:
        chance = Random(f"downloads {seed} {month}")
        puts_away = bool(files) and chance.random() < 0.25
        files = download_month(firm, month, [] if puts_away else files, chance)
        name = "old files put away" if puts_away else "none"
        for late in [row for row in firm.rows if row.entered and firm.booked_on(row) in month]:
            name = "invoice dated back" if late.kind == "invoice" else "late row"
        yield name, Scene(firm, month, files, first_files=first_files)
        first_files = first_files or files
