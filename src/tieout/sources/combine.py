"""All sources together: one sale counts once, and every row has been accounted for. This makes `taken_entries`."""

from collections.abc import Sequence
from itertools import groupby

from tieout.doubts import Stake, doubt
from tieout.engines.sql import sql_file
from tieout.errors import RunError
from tieout.model.kinds import COUNTING_STATUS, OUTGOING_KINDS, REFUND, SHOWN_AMOUNT, Kind
from tieout.money import figure, total
from tieout.reading.part import Reading
from tieout.sources.exports.two_accounts import refuse_mixed_up_accounts
from tieout.sources.intake import Intake, span_of


def combine(intake: Intake, readings: Sequence[Reading]) -> None:
    engine = intake.engine
    refuse_mixed_up_accounts(intake)
    engine.create_table("shop_rows", sql_file(__package__, "shop_rows", outgoing_kinds=OUTGOING_KINDS))
    engine.create_view("taken_entries", sql_file(__package__, "taken_entries", counting_status=COUNTING_STATUS))
    if any(engine.count_rows("shop_rows", ["true"])):
        left = "shop_rows where why_left is not null"
        intake.leave(left, reason="why_left", amount=SHOWN_AMOUNT, currency="currency")
        _say_what_shops_lack(intake)
        _doubt_what_may_count_twice(intake)
        hold_shop_against_processors(intake, REFUND)
    _check_every_row_is_accounted_for(intake, readings)


def hold_shop_against_processors(intake: Intake, kind: Kind) -> None:
    """Warn where the two differ in one kind of money."""
    query = sql_file(__package__, "shop_differences", shown_amount=SHOWN_AMOUNT, span=span_of("moment"))
    for (processor, kind_name, currency), group in groupby(list(intake.engine.rows(query)), key=lambda row: row[:3]):
        months = [row[3:] for row in group]
        shops, theirs = (total(month[side] for month in months) for side in (0, 1))
        if kind_name == kind.name and shops != theirs:
            text = (
                f"On the days that both cover, the shop has {kind.name} of {figure(shops)} {currency} through "
                f"{processor}, and the export of {processor} has {figure(theirs)} {currency}. That export's figure is "
                f"the one {kind.verb}. Check that both are whole, or accept what was done outside the shop."
            )
            figures = {"in_shop": figure(shops), "in_export": figure(theirs), "currency": currency}
            stakes = [
                Stake(first, last, abs(in_shop - in_export), currency, at)
                for in_shop, in_export, first, last, at in months
                if in_shop != in_export
            ]
            intake.warn(doubt("shop_differs", text, kind=kind.name, processor=processor, **figures).about(stakes))


def _say_what_shops_lack(intake: Intake) -> None:
    if any(intake.engine.count_rows(intake.not_yet_signed("shop_rows"), ["why_left is null"])):
        intake.caveat("Shopify's exports hold no chargebacks, so none is deducted.")
        intake.caveat("Refunds of orders placed before the export starts are not in it: export from further back.")


def _doubt_what_may_count_twice(intake: Intake) -> None:
    on_a_covered_day = "exists (from covered_spans where moment between starts and ends)"
    unnamed = f"shop_rows where gateway = '' and processor is null and {on_a_covered_day}"
    if in_words := intake.total_in_words(unnamed, SHOWN_AMOUNT):
        text = (
            f"The shop does not say which gateway took {in_words}, so that may be counted again from the processor's "
            "export. Add Shopify's transactions export, with its Gateway column."
        )
        intake.warn(
            doubt("shop_gateway_unknown", text, total=in_words).about(intake.stakes(unnamed, "date", SHOWN_AMOUNT))
        )
    may_be_later = "exists (from covered_spans where contains(gateway, covered_spans.source) and moment < ends)"
    undated = f"shop_rows where sale_date is not null and why_left is null and {may_be_later}"
    if in_words := intake.total_in_words(undated, SHOWN_AMOUNT):
        text = (
            f"The shop does not say when it refunded {in_words}, so that may be deducted again from the processor's "
            "export. Add Shopify's transactions export."
        )
        intake.warn(
            doubt("shop_refunds_undated", text, total=in_words).about(intake.stakes(undated, "date", SHOWN_AMOUNT))
        )


def _check_every_row_is_accounted_for(intake: Intake, readings: Sequence[Reading]) -> None:
    """One side is the rows counted in each file, and the other the rows that its source handed over.

    These are told apart by their order, since a statement may have many on one line.
    """
    tables = "source_orders", "source_entries", "source_invoice_lines", "source_stripe_invoices", "left_rows"
    lines = " union all ".join(f"select file, row_order from {table}" for table in tables)
    query = f"select file, count(distinct row_order) from ({lines}) group by file"
    handed_over: dict[str, int] = dict(intake.engine.rows(query))
    for reading in readings:
        if (found := handed_over.get(reading.file, 0)) != reading.rows:
            raise RunError(
                f"{reading.file} has {reading.rows:,} rows, but {found:,} were taken or left, so nothing was written. "
                "This is a fault in tieout, not in your files."
            )
