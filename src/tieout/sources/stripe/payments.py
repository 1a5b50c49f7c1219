"""Stripe's payments export: a row is a payment, with its refunds and its dispute beside it."""

import re
from datetime import date

from tieout.doubts import Stake, doubt
from tieout.engines.sql import literal, literals, lookup, sql_file
from tieout.model.kinds import CHARGEBACK, PAYMENT, REFUND, Kind
from tieout.money import figure
from tieout.reading.headers import Header, plain_name
from tieout.reading.schema import Column
from tieout.sources.exports.contradictions import doubt_rows_that_a_later_export_lacks, listed_rows
from tieout.sources.exports.layout import FirstRows, Layout, Leave, Versions, cells_of, optional
from tieout.sources.intake import Intake, Remark

MODE = optional("mode", "status", "livemode")
TEST_MONEY = Leave("cast(mode as varchar) in ('test', 'sandbox', 'false')", "test money")

_CUSTOMER = ("customer_email", "customer_description", "card_address_country", "card_issue_country")
_DISPUTE_STATUSES = {
    "lost": "won_by_customer", "won": "won_by_merchant", "needs_response": "open", "under_review": "open",
    "warning_needs_response": "open", "warning_under_review": "open", "warning_closed": "withdrawn",
    "prevented": "withdrawn", "charge_refunded": "withdrawn",
}  # fmt: skip
_DISPUTE_STAGES = {"warning_needs_response": 1, "warning_under_review": 2, "needs_response": 3, "under_review": 4}
_DISPUTE_STAGES |= {"warning_closed": 5, "prevented": 5, "charge_refunded": 5, "lost": 5, "won": 6}
_STATUS_STAGE = """
case
    when status in ('pending', 'processing', 'uncaptured') or starts_with(cast(status as varchar), 'requires_') then 0
    when status = 'partially_refunded' then 2
    when status = 'refunded' then 3
    else 1
end
"""

_ONLY_OF_PAYMENTS = {"captured", "amount_refunded", "converted_amount_refunded"}


def _holds_payments(header: Header, rows: FirstRows) -> bool:
    """Stripe's refunds, disputes, transfers and payouts have the needed columns too, and so do many other tables."""
    if not header.is_complete or not _ONLY_OF_PAYMENTS.isdisjoint(header.positions):
        return header.is_complete
    if kinds := {id_.partition("_")[0] for id_ in cells_of("id", header, rows) if re.match("[a-z]{2,4}_", id_)}:
        return not kinds.isdisjoint({"ch", "py", "pi"})
    created = plain_name(header.name_of("created_date_utc"))
    # Its other exports write a status in lower case.
    return created == "createddateutc" or (created == "createdutc" and "Paid" in cells_of("status", header, rows))


PAYMENTS = Layout(
    "Stripe payments",
    (
        Column("created_date_utc", "date", "created_utc created", filled=True),
        Column("amount", "amount", filled=True),
        Column("currency", "currency", filled=True),
        Column("status", "status", filled=True),
        optional("id", "id"),
        optional("captured", "flag"),
        optional("amount_refunded", "amount"),
        optional("refunded_date_utc", "date", "refunded_utc"),
        optional("converted_amount", "amount", currency="converted_currency"),
        optional("converted_amount_refunded", "amount", currency="converted_currency"),
        optional("converted_currency", "currency"),
        optional("customer_id", "id"),
        *(optional(name, "text") for name in _CUSTOMER),
        optional("disputed_amount", "amount"),
        optional("dispute_date_utc", "date"),
        optional("dispute_status", "status"),
        MODE,
        optional("fee", "amount", currency="converted_currency"),
        optional("description", "text"),
    ),
    id="id",
    content=("created_date_utc", "amount", "currency"),
    leaves=(TEST_MONEY, Leave("has_id and id is null and captured is not true", "unfinished payments")),
    versions=Versions(
        changing=(
            *("status", "captured", "converted_amount", "converted_currency", "fee"),
            *("amount_refunded", "converted_amount_refunded", "refunded_date_utc"),
            *("disputed_amount", "dispute_date_utc", "dispute_status"),
        ),
        progress=(
            _STATUS_STAGE,
            "captured",
            "if(has_amount_refunded, coalesce(amount_refunded, 0), null)",
            f"if(has_dispute_status, {lookup('cast(dispute_status as varchar)', _DISPUTE_STAGES, '0')}, null)",
        ),
        describing=(*_CUSTOMER, "description"),
    ),
    has_its_marks=_holds_payments,
)

_AT_THE_CHARGES_RATE = literal("A refund or dispute with no converted amount is converted at the rate of its charge.")


def split_rows(intake: Intake) -> None:
    """Make `stripe_charges`, `stripe_refunds` and `stripe_disputes`."""
    is_paid = "cast(status as varchar) in ('paid', 'succeeded', 'refunded', 'partially_refunded')"
    doubt_rows_that_a_later_export_lacks(intake, listed_rows(PAYMENTS, "created_date_utc", f"if({is_paid}, '', null)"))
    intake.engine.create_table("stripe_charges", sql_file(__package__, "charges"))
    intake.engine.execute(f"drop table {PAYMENTS.all_rows}")  # Its memory is needed.
    intake.engine.create_table("stripe_refunds", sql_file(__package__, "refunds"))
    intake.engine.create_table("stripe_disputes", sql_file(__package__, "disputes"))


def convert(intake: Intake) -> None:
    intake.cover_days(PAYMENTS.all_rows, "created_date_utc", goes_by_sale=True)
    split_rows(intake)
    _take_charges(intake)
    _take_refunds(intake)
    _take_disputes(intake)


def _entry_columns(kind: Kind, charged: str, settled: str) -> dict[str, str]:
    """SQL for what all three kinds have. `charged` and `settled` are the size of the entry in the two currencies."""
    return {
        "kind": literal(kind.name),
        "sale_id": "key",
        "amount": f"{kind.sign} * coalesce({settled}, {charged})",
        "currency": "coalesce(settled_in, currency)",
        "charged_amount": f"if(settled is null, null, {kind.sign} * {charged})",
        "charged_currency": "if(settled is null, null, currency)",
        "party_id": "customer_id",
        "party_email": "customer_email",
        "party_name": "customer_description",
        "party_country": "country",
    }


def _take_charges(intake: Intake) -> None:
    intake.add_entries(
        intake.keep("stripe_charges"),
        id="key",
        date="created_date_utc",
        fee="fee",
        status="payment_status",
        is_whole_sale="true",
        text="description",
        **_entry_columns(PAYMENT, "amount", "settled"),
    )
    for (file,) in intake.distinct("file", "stripe_charges where not has_fee"):
        text = f"{file} has no Fee column, so its fees are missing. Export it with all columns."
        intake.cash_doubts.append(doubt("stripe_payments_no_fee", text, file=file))
    intake.cash_caveats.append(
        "Stripe's payments export holds no payouts, and no fees but those of its charges. Add the three files of the "
        "Balance report: its summary, and its activity and its payouts, itemized."
    )
    (first_day,) = intake.engine.one_row("select min(created_date_utc)[:10] from stripe_charges")
    if first_day and intake.first_unsigned_day > date.min:  # The first exports may rest.
        intake.caveat("Stripe's payments export has a refund or dispute under its charge. Export from far enough back.")
    elif first_day:
        intake.caveat(
            f"The Stripe export starts on {first_day}. Refunds and disputes of earlier charges are not in it, and "
            "their amount is unknown: export from further back to include them."
        )
    intake.caveat(
        "Stripe's payments export gives all of a charge's refunds one date, and the outcome of a dispute none. "
        "The itemized balance change report closes months better."
    )


def _take_refunds(intake: Intake) -> None:
    releases = "stripe_charges where is_unpaid and amount_refunded <> 0"
    intake.leave(releases, reason="'releases of charges never captured'", amount="amount_refunded", currency="currency")
    intake.add_entries(
        "stripe_refunds where refunded <> 0",
        id="key || '-refund'",
        date="refunded_date_utc",
        sale_date="created_date_utc",
        **_entry_columns(REFUND, "refunded", "refunded_as_settled"),
    )
    undated = literal("Some refunds have no date. To close a period, export the column Refunded date (UTC).")
    caveats = [
        Remark("stated_as_settled is null and settled <> amount and stated <> 0", _AT_THE_CHARGES_RATE),
        Remark("refunded <> 0 and refunded_date_utc is null", undated),
    ]
    intake.caveat(*intake.remarks("stripe_refunds", caveats))
    unstated = "not (is_unpaid or has_amount_refunded)"
    unstated += " and (settled is null or coalesce(converted_amount_refunded, 0) = 0)"
    for (file,) in intake.distinct("file", f"stripe_charges where {unstated}"):
        text = f"{file} has no Amount Refunded column, so partial refunds are missing. Export it with all columns."
        intake.warn(doubt("stripe_no_amount_refunded", text, file=file))
    for (file,) in intake.distinct("file", "stripe_refunds where stated is null and status = 'partially_refunded'"):
        text = f"{file} has partial refunds with no amount, which are not deducted. Export it with all columns."
        intake.warn(doubt("stripe_refunds_no_amount", text, file=file))


def _take_disputes(intake: Intake) -> None:
    word = "cast(dispute_status as varchar)"
    intake.add_entries(
        "stripe_disputes",
        id="key || '-dispute'",
        date="dispute_date_utc",
        sale_date="created_date_utc",
        status=lookup(word, _DISPUTE_STATUSES, f"coalesce({word}, 'unknown')"),
        **_entry_columns(CHARGEBACK, "disputed", "disputed_as_settled"),
    )
    caveats = [
        Remark(
            f"{word} not in {literals(_DISPUTE_STATUSES)}",
            f"'The dispute status ''' || {word} || ''' is unfamiliar, so those disputes are not deducted.'",
        ),
        Remark("disputed_amount is null", "'A dispute with no Disputed Amount is taken to be for the whole charge.'"),
        Remark("is_doubtful and not is_in_settled_currency", _AT_THE_CHARGES_RATE),
    ]
    intake.caveat(*intake.remarks("stripe_disputes", caveats))
    for (file,) in intake.distinct("file", "stripe_charges where not has_dispute_status"):
        text = f"{file} has no Dispute Status column, so no chargeback in it is deducted. Export it with all columns."
        intake.warn(doubt("stripe_no_dispute_status", text, file=file))
    doubtful = "stripe_disputes where is_doubtful order by row_order"
    values = "file, line, stated, if(is_in_settled_currency, settled_in, currency)"
    day = "cast(coalesce(dispute_date_utc, created_date_utc)[:10] as date)"
    for file, line, stated, currency, on in intake.engine.rows(f"select {values}, {day} from {doubtful}"):
        at, amount = f"{file}:{line}", figure(stated)
        text = f"{at}: the disputed amount {amount} was taken to be in {currency}. Check it against Stripe."
        raised = doubt("stripe_dispute_currency", text, at=at, amount=amount, currency=currency)
        intake.warn(raised.about([Stake(on, on, stated, currency, at)]))
