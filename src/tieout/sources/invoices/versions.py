"""Rows become invoices: an invoice's lines are put together, and of two exports' versions the later stands."""

from typing import Any

from tieout.doubts import Stake, doubt
from tieout.engines.sql import sql_file
from tieout.errors import shown
from tieout.money import figure
from tieout.sources.intake import Intake

# A doubt about an invoice bears on the debtors from its own day to that of the export which raised it.
_STAKE = "issued, latest_in_file, abs(amount), currency, file || ':' || line"


def hand_over_each_invoice_once(intake: Intake) -> None:
    """Hand over the invoices of `invoice_rows`, and leave their earlier versions."""
    engine = intake.engine
    engine.create_table("invoice_rows_signed", sql_file(__package__, "signed_rows"))
    engine.create_table("invoice_versions", sql_file(__package__, "versions"))
    engine.create_table("invoice_versions_ranked", sql_file(__package__, "ranked_versions"))
    engine.create_table("standing_invoices", sql_file(__package__, "standing_versions"))
    _refuse_doubtful_invoices(intake)
    _doubt_invoices_no_longer_paid(intake)
    _doubt_invoices_no_longer_listed(intake)
    as_read = ["number", "customer", "email", "reference", "issued", "due", "total", "tax", "paid", "open_amount"]
    intake.add_invoices(
        "standing_invoices",
        **{name: name for name in [*as_read, "currency", "is_credit_note"]},
        status="case when is_void then 'voided' when standing = 'draft' then 'draft' else 'owed' end",
    )
    for column in "tax", "service_start":
        intake.add_unstated(f"standing_invoices where not has_{column}", column)
    states_what_is_open = "open_amount is not null and not is_credit_note and not is_void"
    earlier = f"invoice_versions_ranked where recency > 1 and {states_what_is_open}"
    intake.add_invoice_history(earlier, "shown_settled", day="latest_in_file", amount="settled")
    lines = f"({sql_file(__package__, 'lines')})"
    intake.add_invoice_lines(
        f"{lines} where is_taken",
        **{name: name for name in ("number", "is_credit_note", "description", "placement")},
        amount="if(lacks_amount, null, sign * line_amount)",
        tax="if(lacks_amount, null, sign * line_tax)",
    )
    if any(engine.count_rows("invoice_rows", ["first_day is not null"])):
        intake.add_services(f"({sql_file(__package__, 'services', lines=lines)})")
    intake.leave_repeats(f"{lines} where not is_taken", "line_amount")


def _doubt_invoices_no_longer_paid(intake: Intake) -> None:
    rows = f"({sql_file(__package__, 'no_longer_paid')}) order by row_order"
    query = f"select number, file, other_file, is_voided, is_later, {_STAKE} from {rows}"
    for number, file, ahead, is_voided, is_later, *stake in list(intake.engine.rows(query)):
        which = "which has later invoices" if is_later else "which ends on the same day"
        if is_voided:
            found = f"{ahead} shows invoice {number} as voided, and {file}, {which}, does not. It is taken as voided."
            remedy = f"If it stands, remove {ahead}."
        else:
            found = f"{ahead} shows more paid on invoice {number} than {file}, {which}. It is taken as paid."
            remedy = f"If a payment was taken off it, remove {ahead}."
        text = f"{found} {remedy if is_later else 'Keep only the later export.'}"
        if is_voided:
            raised = doubt("invoice_no_longer_voided", text, number=number)
        else:
            raised = doubt("invoice_no_longer_paid", text, number=number, file=file, paid_in=ahead)
        intake.warn(raised.about([Stake(*stake)]))


def _doubt_invoices_no_longer_listed(intake: Intake) -> None:
    query = f"select number, lacking_file, {_STAKE} from ({sql_file(__package__, 'no_longer_listed')}) order by number"
    for number, lacking, *cells in list(intake.engine.rows(query)):
        stake = Stake(*cells)
        text = (
            f"{lacking} covers the day but lacks invoice {number} ({stake.at}), which is counted. If the invoice was "
            f"deleted, remove that row. If {lacking} was filtered, or is older than the invoice, put that file aside."
        )
        intake.warn(doubt("invoice_no_longer_listed", text, number=number).about([stake]))


def _refuse_doubtful_invoices(intake: Intake) -> None:
    def refuse(condition: str, found: str, remedy: str) -> None:
        rows = f"invoice_versions where {condition}"
        intake.refuse(rows, "number", lambda number: (f"invoice {shown(number)} {found}", remedy))

    refuse("is_mixed", "has rows that differ in customer, date, currency or total", "Give each invoice its own number.")
    refuse(
        "has_equal_rows and not is_mixed",
        "has equal rows, which may be two lines or one given twice",
        "Give the invoice one row, with its whole amount.",
    )
    refuse(
        "abs(open_amount) > abs(total) and not is_void and not is_mixed",
        "has a balance larger than its amount",
        "Check that the amount includes tax, and that the balance is this invoice's alone.",
    )

    def clash(number: str, other: str, here: tuple[Any, ...], there: tuple[Any, ...]) -> tuple[str, str]:
        remedy = "If it was edited, take the earlier export out. Two firms need a workspace each."
        if here[:3] == there[:3]:
            return f"invoice {shown(number)} has another date or tax here than at {other}", remedy
        ours, theirs = (f"{figure(total)} {code} to {shown(name)}" for total, code, name, _ in (here, there))
        return f"invoice {shown(number)} of {here[3]} is for {ours} here, but for {theirs} at {other}", remedy

    values = "number, other, row(total, currency, customer, issued)"
    values += ", row(other_total, other_currency, other_customer, other_issued)"
    intake.refuse(f"({sql_file(__package__, 'clashing_versions')})", values, clash)
