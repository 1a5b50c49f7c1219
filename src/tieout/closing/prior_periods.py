"""What today's files say of the signed periods, against what was signed. The difference is reported once.

A close's movements are those of all dates, so the last signed close has all that was reported up to its end: its
movements of the signed days, and the vanished rows that it carried.
"""

import calendar
import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from pathlib import Path

from tieout.cash.all_sources import AllSources
from tieout.cash.balances import Account
from tieout.cash.keys import digest_sql
from tieout.cash.totals import MovementTotal
from tieout.closing.chain import SignedClose, signed_closes
from tieout.closing.files import CLOSES, MOVEMENTS, SIGNATURE, VANISHED
from tieout.engines.duck import Duck, parquet
from tieout.engines.sql import literal
from tieout.errors import InputError, Problem
from tieout.ledger.cash_kinds import BANK_LINE
from tieout.ledger.checks import tie_out
from tieout.ledger.kinds import KINDS
from tieout.ledger.period import Span
from tieout.ledger.steps import Runner, steps_in
from tieout.money import ZERO, total
from tieout.reports.model import counted
from tieout.sources import downloads
from tieout.sources.all_revenue import TABLES_PREFIX
from tieout.sources.decisions import TAKE_BACK

log = logging.getLogger(__name__)

_CARRIED = (
    "kind, account, id, cash_id, day, amount, currency, value, tax_value, disposition, canonical_customer_id, "
    "is_receipt, file, line"
)
# One exception for each row of a file, with its fee.
VANISHED_EXCEPTIONS = """
select
    key,
    'signed_row_vanished' as kind,
    sum(amount) as amount,
    currency,
    sum(value) as value,
    min(canonical_customer_id) as customer,
    min(file || ':' || line) as location,
    concat(
        arg_min(id, kind = 'fees'), ' of ', account, ', dated ', min(day),
        ', is in a signed close and in none of the files that now cover its day. It stays as it was signed.'
    ) as what,
    'Download that day again. If the row was never real, decide "take back", and this close reverses it.' as action
from vanished_rows
semi join covered_days on vanished_rows.account = covered_days.account and day between first_day and last_day
group by key, account, currency
"""


@dataclass(frozen=True)
class PriorPeriods:
    """With a `previous` close, the rows are in the relations `prior_changes` and `vanished_rows`."""

    previous: SignedClose | None = None
    totals: Sequence[MovementTotal] = ()  # Of the changes, dated on this period's last day.
    notes: list[str] = field(default_factory=list)

    @property
    def net_revenue(self) -> Decimal:
        return total(each.value for each in self.totals if each.kind in KINDS and not each.is_left_out)


def catch_up(sources: AllSources, accounts: Sequence[Account], folder: Path) -> PriorPeriods:
    """`saved_movements` must have been written. The rows that stay as signed are written to `folder`."""
    previous, notes = _close_before(sources)
    if not previous:
        return PriorPeriods(notes=notes)
    engine, signature = sources.intake.engine, previous.signature
    signed_days = Span(signature.chain_starts_on, signature.last_day)
    _open_signed(engine, previous, signed_days)
    _describe_files(sources, previous)
    taken_back = {each.key: each for each in sources.decisions.of(TAKE_BACK)}
    engine.load_rows("keys_taken_back", {"key": "varchar"}, [[key] for key in taken_back])
    values = {
        "first_signed_day": literal(signed_days.first),
        "last_signed_day": literal(signed_days.last),
        "signed_net": literal(signature.net_so_far),
        "lost_row_digest": digest_sql("account", "row_id", amount="row_amount"),
    }
    runner = Runner(engine, sources.intake.currency, values, steps=steps_in("tieout.closing", ("prior", "checks")))
    runner.build("rows_today")
    _refuse_rows_without_rate(engine, sources.rates.how_to_add_a_rate)
    runner.build("prior_changes")
    tie_out(runner)
    engine.write_parquet("vanished_file", f"select {_CARRIED} from vanished_rows", folder / VANISHED)
    keys = engine.rows("select distinct key from lost_rows semi join keys_taken_back using (key)")
    sources.decisions.applied.update(taken_back[key] for (key,) in keys)
    columns = {"account": "varchar", "first_day": "date", "last_day": "date"}
    engine.load_rows("covered_days", columns, list(_covered_days(engine, accounts)))
    return PriorPeriods(previous, _totals(engine, sources.period.last or previous.next_day), [*notes, *_gone(engine)])


def _close_before(sources: AllSources) -> tuple[SignedClose | None, list[str]]:
    """The signed close that this period follows, and notes on how it stands to the others."""
    period, signed = sources.period, signed_closes(sources.space.root)
    notes = []
    if overlapping := [
        each.name for each in signed if period.meets(Span(each.signature.first_day, each.signature.last_day))
    ]:
        notes.append(f"This draft has days that are signed ({', '.join(overlapping)}). Do not post its journal again.")
        log.warning("%s", notes[-1])
    previous = next((each for each in signed if each.next_day == period.first), None)
    if signed and not (previous or overlapping):
        notes.append(f"This period does not follow {signed[-1].name}, the last one signed, so it has no prior periods.")
    basis = sources.intake.currency.code, sources.space.settings.timezone
    if previous and (previous.signature.currency, previous.signature.timezone) != basis:
        return None, [
            *notes,
            f"{previous.name} was signed in another currency or time zone: prior periods are left out.",
        ]
    return previous, notes


def _open_signed(engine: Duck, previous: SignedClose, days: Span) -> None:
    """Make `as_signed`."""
    previous.unedited(SIGNATURE)
    is_signed = f"kind <> '{BANK_LINE.name}' and day between {literal(days.first)} and {literal(days.last)}"
    query = f"select {_CARRIED}, false as had_vanished from {parquet(previous.unedited(MOVEMENTS))} where {is_signed}"
    if previous.signature.previous:
        query += f" union all select {_CARRIED}, true from {parquet(previous.unedited(VANISHED))}"
    engine.create_view("as_signed", query)


def _describe_files(sources: AllSources, previous: SignedClose) -> None:
    """Make `signed_files` and `files_today`."""
    engine, manifest = sources.intake.engine, previous.manifest()
    layouts = {each["file"]: each["table"] for each in manifest.details["files"]}
    read_today = set(sources.space.inputs.digests().values()) - {None}
    signed = [
        (file, layouts.get(file, ""), _digest_of(file, manifest.inputs) in read_today)
        for (file,) in engine.rows("select distinct file from as_signed")
    ]
    engine.load_rows("signed_files", {"file": "varchar", "layout": "varchar", "is_still_read": "boolean"}, signed)
    today = {each.file: each.table for each in sources.download_readings}
    today |= {TABLES_PREFIX + each.file: "" for each in sources.table_readings}
    engine.load_rows("files_today", {"file": "varchar", "layout": "varchar"}, today.items())


def _digest_of(file: str, inputs: Mapping[str, str | None]) -> str | None:
    """A row's file may be a sheet of a workbook or a member of a zip, whose name then goes on."""
    path = file if file.startswith(TABLES_PREFIX) else f"{downloads.FOLDER}/{file}"
    return inputs.get(max((name for name in inputs if path.startswith(name)), key=len, default=""))


def _refuse_rows_without_rate(engine: Duck, remedy: str) -> None:
    """Revenue or a fee that has lost its rate would otherwise be taken back."""
    lacking = "rows_today where value is null and (disposition = 'counted' or kind = 'fees')"
    query = (
        f"select currency, min(day), arg_min(file || ':' || line, (day, file, line)) from {lacking} group by currency"
    )
    problems = [
        Problem(at, f"no rate for {currency} on {day}, which this close holds against the signed ones", remedy)
        for currency, day, at in sorted(engine.rows(query))
    ]
    if problems:
        raise InputError(*problems)


def _covered_days(engine: Duck, accounts: Sequence[Account]) -> Iterator[tuple[str, date, date]]:
    """A file covers the days from its first row to its last. One that was signed under its name covers whole months."""
    for account in accounts:
        yield from ((account.name, *span) for span in account.shown_days)
    is_not_carried = f"not starts_with(file, '{CLOSES}/')"
    spans = "select account, min(day), max(day), file in (select file from signed_files) from saved_movements"
    for name, first, last, was_signed in engine.rows(f"{spans} where {is_not_carried} group by account, file"):
        if was_signed:
            first, last = first.replace(day=1), last.replace(day=calendar.monthrange(last.year, last.month)[1])
        yield name, first, last


def _gone(engine: Duck) -> Iterator[str]:
    query = "select account, count(distinct key), min(day), max(day) from vanished_rows group by account"
    for account, rows, first, last in sorted(engine.rows(query)):
        gone = f"{counted(rows, 'signed row')} of {account} ({Span(first, last)})"
        yield f"The files no longer have {gone}. What was signed stays as it was."


def _totals(engine: Duck, day: date) -> list[MovementTotal]:
    query = (
        "select account, currency, kind, is_left_out, is_receipt, count(*), sum(amount), sum(value), sum(tax_value) "
        "from prior_changes group by all order by all"
    )
    return [
        MovementTotal(
            account=account,
            currency=currency,
            kind=kind,
            day=day,
            account_day=None,
            is_in_period=True,
            is_in_accounts_period=False,
            moves_balance=False,
            is_left_out=is_left_out,
            paired_kind=None,
            is_outgoing=value < ZERO,
            lacks_rate=False,
            row_count=rows,
            amount=amount,
            value=value,
            tax_value=tax,
            taxed_row_count=0,
            is_receipt=is_receipt,
        )
        for account, currency, kind, is_left_out, is_receipt, rows, amount, value, tax in engine.rows(query)
    ]
