"""What the rows of Stripe's balance did to it: their kinds of cash, and the payouts that they belong to."""

from tieout.engines.sql import literal
from tieout.ledger.cash_kinds import CONVERSION, FAILED_PAYOUT, FEE, PAYOUT, RESERVE, TRANSFER, UNKNOWN
from tieout.sources.intake import Intake

# The itemized report's categories and the history's types. An application fee is earned, not charged, so it is no fee.
_PATTERNS = {
    FEE: "(stripe_|stripe_fx_|tax_)?fee|tax|network_cost",
    PAYOUT: "payout",
    FAILED_PAYOUT: "payout_(reversal|failure|cancel)",
    RESERVE: "(.*_)?(reserved?|minimum_balance)(_.*)?",
    TRANSFER: "(topup|transfer)(_.*)?",
    CONVERSION: "currency_conversion",
}
_CASES = (
    f"when regexp_full_match(category, {literal(each)}) then {literal(kind.name)}" for kind, each in _PATTERNS.items()
)
_KIND = f"case {' '.join(_CASES)} else {literal(UNKNOWN.name)} end"
_PAYOUT, _FAILED_PAYOUT = literal(PAYOUT.name), literal(FAILED_PAYOUT.name)

# With the default columns a payout's row lacks the payout's id, which another download may give to the rows in it.
_OTHER_ROWS = f"""
with others as (select *, {_KIND} as kind from stripe_balance where not ({{is_revenue}})),
named_payouts as (
    select paid_in, currency, sum(gross - coalesce(fee, 0)) as total, min(paid_on) as paid_on
    from stripe_balance where paid_on is not null group by all
),
recognised as (
    select key, named_payouts.paid_in as recognised_id
    from (from others where kind = {_PAYOUT} and coalesce(source_id, paid_in) is null) as unnamed
    inner join named_payouts on unnamed.currency = named_payouts.currency and gross = -total
        and named_payouts.paid_on - cast(created_utc[:10] as date) between -1 and 7
    qualify dense_rank() over (partition by gross order by created_utc, key)
        = dense_rank() over (partition by gross order by named_payouts.paid_on, recognised_id)
),
with_ids as (
    select *, case when kind = {_PAYOUT} then coalesce(source_id, paid_in, recognised_id, key) end as own_id
    from others left join recognised using (key)
)
select
    *,
    case
        when kind = {_FAILED_PAYOUT} then coalesce(
            source_id,
            (
                select max_by(own_id, created_utc) from with_ids as sent
                where sent.gross = -here.gross and sent.currency = here.currency
                    and sent.created_utc <= here.created_utc
            ),
            key
        )
        else own_id
    end as payout_id
from with_ids as here
"""
# A payout that has a row of its own must not be implied a second time.
_PAID_ON = f"""
case when paid_in not in (select payout_id from stripe_other_rows where kind = {_PAYOUT}) then paid_on end
"""


def hand_over(intake: Intake, is_revenue: str, revenue_kind: str) -> None:
    """Give each row of `stripe_balance` as cash. The arguments are SQL over such a row."""
    intake.engine.create_table("stripe_other_rows", _OTHER_ROWS.replace("{is_revenue}", is_revenue))
    shared = {"id": "key", "date": "created_utc", "amount": "gross", "currency": "currency", "fee": "fee"}
    shared |= {"stated_net": "net", "party": "coalesce(customer_name, customer_email)"}
    intake.add_cash(
        f"stripe_balance where {is_revenue}",
        kind=revenue_kind,
        paid_in="paid_in",
        paid_on=_PAID_ON,
        text="description",
        **shared,
    )
    intake.add_cash(
        "stripe_other_rows",
        kind="kind",
        payout_id="payout_id",
        paid_in="nullif(paid_in, payout_id)",
        paid_on=_PAID_ON,
        text=f"if(kind = {literal(UNKNOWN.name)}, concat_ws(': ', category, description), description)",
        **shared,
    )
