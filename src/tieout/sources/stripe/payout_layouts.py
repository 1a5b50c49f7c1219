"""The columns of Stripe's two exports that hold only payouts."""

from tieout.engines.sql import literals
from tieout.errors import shown
from tieout.reading.headers import Header
from tieout.reading.schema import Column
from tieout.settings import SourceSettings
from tieout.sources.exports.layout import FirstRows, Layout, Versions, cells_of, optional
from tieout.sources.intake import Intake
from tieout.sources.stripe.payments import MODE, TEST_MONEY

_CATEGORIES = "payout", "payout_reversal", "payout_failure", "payout_cancel"

# The category gives the direction, since the report may show a payout with either sign. One with the other sign than
# most in its file was drawn from the bank, to make good a negative balance. A payout's fee is a cost, so the larger of
# gross and net left the balance, and the smaller went to the bank.
_SIGNED = """
with judged as (
    select
        *,
        reporting_category = 'payout' as is_sent,
        if(sum(sign(gross)) filter (is_sent) over (partition by part) < 0, 1, -1) as turn
    from {rows}
)
select * exclude (is_sent, turn) replace (
    if(is_sent, 'payout', 'payout_reversal') as reporting_category,
    if(is_sent, turn * sign(gross) * least(abs(gross), abs(net)), abs(gross)) as gross,
    if(is_sent, coalesce(abs(fee), abs(abs(net) - abs(gross))), coalesce(abs(gross) - abs(net), -abs(fee))) as fee,
    if(is_sent and net is not null, turn * sign(gross) * greatest(abs(gross), abs(net)), abs(net)) as net
)
from judged
"""


def _with_the_signs_of_the_balance(rows: str, _: SourceSettings, intake: Intake) -> str:
    intake.refuse(
        f"{rows} where cast(reporting_category as varchar) not in {literals(_CATEGORIES)}",
        "reporting_category",
        lambda category: (f"{shown(category)} is neither a payout nor a reversal of one", "Use the report unedited."),
    )
    return _SIGNED.format(rows=rows)


def _is_the_itemized_payouts(header: Header, _: FirstRows) -> bool:
    return {"payout_id", "effective_at_utc"} <= header.positions.keys()


def _is_the_list(header: Header, rows: FirstRows) -> bool:
    if ids := cells_of("id", header, rows):
        return all(id_.startswith("po_") for id_ in ids) and "amount" in header.positions
    return header.is_complete


ITEMIZED_PAYOUTS = Layout(
    "Stripe itemized payouts",
    (
        Column("payout_id", "id", filled=True),
        Column("effective_at_utc", "date", "effective_at", filled=True),
        Column("currency", "currency", filled=True),
        Column("gross", "amount", filled=True),
        Column("reporting_category", "status", filled=True),
        optional("fee", "amount"),
        optional("net", "amount"),
        optional("balance_transaction_id", "id"),
        optional("description", "text"),
        optional("report_time", "date", "effective_at"),
        optional("payout_reversed_at", "date"),
        optional("payout_reversed_at_utc", "date"),
    ),
    id="payout_id",
    key="payout_id || ' ' || reporting_category",
    amount="gross",
    derive=_with_the_signs_of_the_balance,
    versions=Versions(
        progress=("coalesce(payout_reversed_at, payout_reversed_at_utc) is not null",),
        describing=("description", "report_time", "payout_reversed_at", "payout_reversed_at_utc"),
    ),
    has_its_marks=_is_the_itemized_payouts,
)
LISTED_PAYOUTS = Layout(
    "Stripe list of payouts",
    (
        Column("id", "id", "payout_id", filled=True),
        Column("arrival_date_utc", "date", "arrival_date", filled=True),
        Column("amount", "amount", filled=True),
        Column("currency", "currency", filled=True),
        Column("status", "status", filled=True),
        optional("created_utc", "date", "created created_date_utc"),
        optional("balance_transaction", "id"),
        optional("failure_balance_transaction", "id"),
        optional("method", "status"),
        optional("automatic", "flag"),
        optional("description", "text"),
        MODE,
    ),
    id="id",
    leaves=(TEST_MONEY,),
    versions=Versions(
        changing=("status", "arrival_date_utc", "failure_balance_transaction"),
        # A payout that was called paid can still fail.
        progress=("coalesce(list_position(['pending', 'in_transit', 'paid'], cast(status as varchar)), 4)",),
        describing=("description", "created_utc"),
    ),
    has_its_marks=_is_the_list,
)
