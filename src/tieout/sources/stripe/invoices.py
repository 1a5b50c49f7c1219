"""Stripe's export of its invoices. They stay in the engine, since a subscription firm may have a million."""

from collections.abc import Sequence

from tieout.engines.sql import literal, literals, lookup
from tieout.errors import shown
from tieout.reading.schema import Column
from tieout.sources.exports.contradictions import doubt_rows_that_a_later_export_lacks, listed_rows
from tieout.sources.exports.layout import Layout, Leave, Versions, optional
from tieout.sources.exports.tabular import TabularSource
from tieout.sources.intake import Intake
from tieout.sources.stripe.payments import MODE, TEST_MONEY

NAME = "stripe_invoices"

_STATUSES = {
    "open": "open", "past_due": "open", "retrying": "open", "uncollectible": "uncollectible", "paid": "paid",
    "void": "void", "voided": "void",
}  # fmt: skip
_STATUS = lookup("cast(status as varchar)", _STATUSES)
_STAGE = lookup(_STATUS, {"open": 0, "uncollectible": 1, "paid": 2, "void": 2})
_DATES = {
    "finalized_at_utc": "finalized_at",
    "due_date_utc": "due_date",
    "paid_at_utc": "paid_at",
    "voided_at_utc": "voided_at",
    "marked_uncollectible_at_utc": "marked_uncollectible_at",
    "minimum_line_item_period_start_utc": "minimum_line_item_period_start",
    "maximum_line_item_period_end_utc": "maximum_line_item_period_end",
}
_CUSTOMER = ("customer_name", "customer_email", "customer_address_country")

INVOICES = Layout(
    "Stripe invoices",
    (
        Column("id", "id", filled=True),
        Column("date_utc", "date", "date created_utc created", filled=True),
        Column("currency", "currency", filled=True),
        Column("total", "amount", filled=True),
        Column("amount_due", "amount", filled=True),
        Column("status", "status", filled=True),
        Column("charge", "id"),
        optional("number", "id"),
        optional("customer", "id", "customer_id"),
        *(optional(name, "amount") for name in ("tax", "amount_paid", "starting_balance", "ending_balance")),
        *(optional(name, "date", other_name) for name, other_name in _DATES.items()),
        *(optional(name, "text") for name in _CUSTOMER),
        MODE,
    ),
    id="id",
    amount="total",
    leaves=(TEST_MONEY, Leave("cast(status as varchar) in ('draft', 'deleted')", "drafts")),
    versions=Versions(
        changing=(
            *("status", "amount_due", "amount_paid", "ending_balance"),
            *("paid_at_utc", "voided_at_utc", "marked_uncollectible_at_utc"),
        ),
        progress=(_STAGE, "amount_paid", "-amount_due"),
        describing=("charge", "due_date_utc", *_CUSTOMER),  # Each attempt to pay is another charge.
    ),
)


def _convert(intake: Intake, _: Sequence[Layout]) -> None:
    rows = INVOICES.table
    _refuse_doubtful_invoices(intake, rows)
    _doubt_invoices_no_longer_listed(intake, rows)
    intake.add_stripe_invoices(
        rows,
        account=literal("stripe" if intake.account == NAME else intake.account),
        id="key",
        number="coalesce(number, key)",
        customer_id="customer",
        customer="coalesce(customer_name, customer_email, customer)",
        country="customer_address_country",
        status=_STATUS,
        stage=_STAGE,
        tax="if(has_tax, coalesce(tax, 0), null)",
        starting_balance="if(has_starting_balance, coalesce(starting_balance, 0), null)",
        issued_at="coalesce(finalized_at_utc, date_utc)",
        due_at="due_date_utc",
        paid_at="paid_at_utc",
        voided_at="voided_at_utc",
        uncollectible_at="marked_uncollectible_at_utc",
        service_starts_at="minimum_line_item_period_start_utc",
        service_ends_at="maximum_line_item_period_end_utc",
        **{name: name for name in ("currency", "total", "amount_due", "amount_paid", "ending_balance", "charge")},
    )


def _refuse_doubtful_invoices(intake: Intake, rows: str) -> None:
    unedited = "Use the export unedited."
    intake.refuse(
        f"{rows} where cast(status as varchar) not in {literals(_STATUSES)}",
        "status",
        lambda status: (f"the status {shown(status)} is unknown", "Write draft, open, paid, uncollectible or void."),
    )
    intake.refuse(
        f"{rows} where amount_due < least(total, 0)",
        "key",
        lambda id_: (f"{shown(id_)} has a negative amount due", unedited),
    )
    shared = f"(select charge, min(key) as other from {rows} where charge is not null group by all having count(*) > 1)"
    intake.refuse(
        f"{rows} inner join {shared} using (charge) where key <> other",
        "charge, other",
        lambda charge, other: (f"the charge {shown(charge)} pays {shown(other)} too", unedited),
    )


def _doubt_invoices_no_longer_listed(intake: Intake, rows: str) -> None:
    """An export that has one as a draft does not lack it."""
    with_drafts = f"(select *, id as key from {INVOICES.all_rows} semi join {rows} using (id))"
    is_open = f"key in (select key from {rows} where {_STATUS} in ('open', 'uncollectible'))"
    doubt_rows_that_a_later_export_lacks(intake, listed_rows(INVOICES, "date_utc", rows=with_drafts), is_open=is_open)


SOURCE = TabularSource(NAME, [INVOICES], _convert, name_at_the_bank=None)
