"""What goes wrong between a firm's life and its folder. Each mishap spoils a scene, or raises NoChanceError."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from random import Random
from typing import TypeVar

from simulator.downloads import BALANCES, STATEMENTS, Download, fill
from simulator.firms.processors import payouts_to_lose
from simulator.life import DAY, INVOICES, PAYPAL, ZERO, Firm, Month, Row

Choice = TypeVar("Choice")


class NoChanceError(Exception):
    """This month has nothing that the mishap could befall."""


@dataclass(frozen=True)
class Scene:
    """The truth, the month to sign, and the files in the folder."""

    firm: Firm
    month: Month
    files: Sequence[Download]
    story: str = ""
    first_files: Sequence[Download] = ()  # Those from which the first month was signed, once it is.

    @property
    def new_files(self) -> list[Download]:
        return [file for file in self.files if file.made == self.month.downloaded]

    def files_of(self, *accounts: str) -> list[Download]:
        return [file for file in self.files if file.account in accounts]

    def swap(self, file: Download, *others: Download, detail: str = "") -> "Scene":
        files = [kept for kept in self.files if kept is not file] + [other for other in others if _can_write(other)]
        return replace(self, files=files, story=f"{file.name} ({file.layout}) {detail}".strip())

    def swap_row(self, file: Download, row: Row, *others: Row) -> "Scene":
        place = file.rows.index(row)
        spoilt = replace(file, rows=(*file.rows[:place], *others, *file.rows[place + 1 :]))
        return self.swap(file, spoilt, detail=f"{row.kind} {row.id} of {row.amount} on {row.day}")


def row_lost(scene: Scene, chance: Random) -> Scene:
    return scene.swap_row(*_any_row(scene.new_files, chance, lambda row: row.day in scene.month))


def row_doubled(scene: Scene, chance: Random) -> Scene:
    file, row = _any_row(scene.new_files, chance, lambda row: row.day in scene.month)
    return scene.swap_row(file, row, row, row)


def row_edited(scene: Scene, chance: Random) -> Scene:
    file, row = _any_row(scene.new_files, chance, lambda row: row.day in scene.month)
    return scene.swap_row(file, row, _edited(row, chance))


def row_redated(scene: Scene, chance: Random) -> Scene:
    """It crosses the month's end, one way or the other."""
    last = scene.month.last
    file, row = _any_row(scene.new_files, chance, lambda row: abs((row.day - last).days) <= 6)
    day = last + DAY * chance.randint(1, 3) if row.day <= last else last - DAY * chance.randint(0, 3)
    return scene.swap_row(file, row, replace(row, day=day))


def row_turned_round(scene: Scene, chance: Random) -> Scene:
    files = [file for file in scene.new_files if file.account in scene.firm.at_birth]
    file, row = _any_row(files, chance, lambda row: row.day in scene.month)
    return scene.swap_row(file, row, replace(row, amount=-row.amount, fee=ZERO - row.fee))


def file_lost(scene: Scene, chance: Random) -> Scene:
    return scene.swap(_any(scene.new_files, chance))


def file_doubled(scene: Scene, chance: Random) -> Scene:
    file = _any(scene.files, chance)
    is_newest_first = file.layout not in STATEMENTS and chance.random() < 0.5
    return scene.swap(file, file, replace(file, name=f"copy/{file.name}", is_newest_first=is_newest_first))


def file_cut_short(scene: Scene, chance: Random) -> Scene:
    file = _any([file for file in scene.new_files if len(file.rows) > 1], chance)
    kept = chance.randrange(1, len(file.rows))
    rows = file.rows[-kept:] if file.is_newest_first else file.rows[:kept]
    is_torn = file.layout in STATEMENTS or chance.random() < 0.3
    return scene.swap(file, replace(file, rows=rows, is_torn=is_torn), detail=f"after {kept} rows")


def file_turned_round(scene: Scene, chance: Random) -> Scene:
    """A bank's lines all have the other sign, as when they are written from the bank's side."""
    file = _any([file for file in scene.new_files if file.account in scene.firm.banks], chance)
    return scene.swap(file, replace(file, rows=tuple(replace(row, amount=-row.amount) for row in file.rows)))


def stale_export(scene: Scene, chance: Random) -> Scene:
    made = scene.month.last - DAY * chance.randint(0, 12)
    files = [file for file in scene.new_files if file.account != BALANCES and file.first < made <= file.last]
    file = _any(files, chance)
    return scene.swap(file, fill(scene.firm, replace(file, made=made, last=made - DAY)), detail=f"made on {made}")


def filtered_export(scene: Scene, chance: Random) -> Scene:
    """It has only the money that came in, or only the invoices that are open."""
    file = _any([file for file in scene.new_files if file.account != BALANCES], chance)
    rows = tuple(row for row in file.rows if (row.balance if file.account == INVOICES else row.amount) > 0)
    return scene.swap(file, replace(file, rows=rows))


def made_during_the_last_day(scene: Scene, chance: Random) -> Scene:
    files = [file for file in scene.new_files if file.account in (PAYPAL, *scene.firm.banks)]
    file, missed = _any_row(files, chance, lambda row: row.day == scene.month.last)
    rows = file.rows[: file.rows.index(missed)]
    return scene.swap(file, replace(file, rows=rows, last=missed.day, closing=missed.balance - missed.net))


def marked_paid_with_no_money(scene: Scene, chance: Random) -> Scene:
    def is_unpaid(row: Row) -> bool:
        owed = scene.firm.owed(row, scene.month.downloaded)
        return row.kind == "invoice" and row.day <= scene.month.last and owed > 0

    file, invoice = _any_row(scene.new_files, chance, is_unpaid)
    return scene.swap_row(file, invoice, replace(invoice, balance=ZERO))


def row_added_after_signing(scene: Scene, chance: Random) -> Scene:
    """A further file has money in a signed month that the firm never had."""
    file, row = _signed_row(scene, chance, "sale", "other")
    ghost = replace(row, id=f"{row.id}9", sale=row.sale and f"{row.sale}9", payout="", paid_on=None)
    ghost = replace(ghost, amount=Decimal("7000.00"), balance=row.balance + 7000 - row.fee)
    further = replace(file, name=f"late/{file.name}", rows=(ghost,), first=row.day, last=row.day)
    return scene.swap(file, file, replace(further, opening=row.balance, closing=ghost.balance), detail=f"{row.day}")


def row_edited_after_signing(scene: Scene, chance: Random) -> Scene:
    file, row = _signed_row(scene, chance, "sale", "refund", "receipt", "arrival", "other")
    return scene.swap_row(file, row, *chance.choice([[], [_edited(row, chance)]]))


def look_alike_amount(scene: Scene, chance: Random) -> Scene:
    """A payout or a client's payment never comes, and on its day a director lends just as much."""
    firm, month = scene.firm, scene.month
    lines = [firm.arrival(sent.payout) for sent in payouts_to_lose(firm) if sent.day in month]
    line = _any(lines + [row for row in firm.rows if row.kind == "receipt" and row.day in month], chance)
    loan = replace(line, kind="other", party="J SMITH", text="DIRECTORS LOAN", payout="", settles=())
    firm = replace(firm, rows=[loan if row is line else row for row in firm.rows])
    if any(file.made < month.downloaded and file.covers(line.day) for file in scene.files_of(line.account)):
        raise NoChanceError  # The month before was signed with the line as it was.
    files = [fill(firm, file) if file.account in (line.account, INVOICES) else file for file in scene.files]
    return replace(scene, firm=firm, files=files, story=f"{line.amount} on {line.day}")


MISHAPS: list[Callable[[Scene, Random], Scene]] = [
    row_lost,
    row_doubled,
    row_edited,
    row_redated,
    row_turned_round,
    file_lost,
    file_doubled,
    file_cut_short,
    file_turned_round,
    stale_export,
    filtered_export,
    made_during_the_last_day,
    marked_paid_with_no_money,
    row_added_after_signing,
    row_edited_after_signing,
    look_alike_amount,
]


def any_mishap(scene: Scene, chance: Random) -> tuple[str, Scene]:
    """Give the name of one that can befall the scene, and what it leaves."""
    while True:
        mishap = chance.choice(MISHAPS)
        try:
            return mishap.__name__.replace("_", " "), mishap(scene, chance)
        except NoChanceError:
            continue


def _any(choices: Sequence[Choice], chance: Random) -> Choice:
    if not choices:
        raise NoChanceError
    return chance.choice(choices)


def _any_row(files: Sequence[Download], chance: Random, fits: Callable[[Row], bool]) -> tuple[Download, Row]:
    file = _any([file for file in files if any(map(fits, file.rows))], chance)
    return file, chance.choice([row for row in file.rows if fits(row)])


def _signed_row(scene: Scene, chance: Random, *kinds: str) -> tuple[Download, Row]:
    def is_signed(row: Row) -> bool:
        return row.kind in kinds and scene.firm.start <= row.day < scene.month.first and not row.entered

    return _any_row(scene.files_of(*scene.firm.at_birth), chance, is_signed)


def _edited(row: Row, chance: Random) -> Row:
    return replace(row, amount=row.amount + chance.choice([Decimal("0.01"), Decimal(90)]).copy_sign(row.amount))


def _can_write(file: Download) -> bool:
    return bool(file.rows) or file.layout in STATEMENTS
