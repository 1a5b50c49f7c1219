"""What the rows of Stripe's balance did to it: their kinds of cash, and the payouts that they belong to."""

from tieout.engines.sql import literal
from tieout.ledger.cash_kinds import CONVERSION, FAILED_PAYOUT, FEE, PAYOUT, PURCHASE, RESERVE, TRANSFER, UNKNOWN
from tieout.sources.intake import Intake, Lasting, Remark

# The itemized report's categories and the history's types. An application fee is earned, not charged, so it is no fee.
_PATTERNS = {
    FEE: "(stripe_|stripe_fx_|tax_)?fee|tax|network_cost",
    PAYOUT: "payout",
    FAILED_PAYOUT: "payout_(reversal|failure|cancel)",
    RESERVE: "(.*_)?(reserved?|minimum_balance)(_.*)?",
    TRANSFER: "(topup|transfer)(_.*)?",
    CONVERSION: "currency_conversion",
    PURCHASE: "issuing_transaction",
}
_CASES = (
    f"when regexp_full_match(category, {literal(each)}) then {literal(kind.name)}" for kind, each in _PATTERNS.items()
)
_KIND = f"case {' '.join(_CASES)} else {literal(UNKNOWN.name)} end"
_PAYOUT, _FAILED_PAYOUT = literal(PAYOUT.name), literal(FAILED_PAYOUT.name)

# With the default columns a payout's row lacks the payout's id, which the rows in it may give. Their sum tells.
_OTHER_ROWS = f"""
with others as (select * replace ({_KIND} as kind) from stripe_balance where kind is null),
named_payouts as (
    select paid_in, currency, sum(gross - coalesce(fee, 0)) as total, min(paid_on) as paid_on,
        max(created_utc) as last_row_at
    from stripe_balance
    where paid_in is not null and category <> 'payout'
    group by all
),
recognised as (
    select key, named_payouts.paid_in as recognised_id
    from (from others where kind = {_PAYOUT} and coalesce(source_id, paid_in) is null) as unnamed
    inner join named_payouts on unnamed.currency = named_payouts.currency and gross = -total
        and coalesce(
            named_payouts.paid_on - cast(created_utc[:10] as date) between -1 and 7, last_row_at <= created_utc
        )
    qualify dense_rank() over (partition by gross order by created_utc, key)
        = dense_rank() over (partition by gross order by named_payouts.paid_on, last_row_at, recognised_id)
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


def hand_over(intake: Intake, revenue: Lasting) -> None:
    """Give each row of `stripe_balance` as cash."""
    intake.engine.create_table("stripe_other_rows", _OTHER_ROWS)
    shared = {"kind": "kind", "id": "key", "date": "created_utc", "amount": "gross", "currency": "currency"}
    shared |= {"fee": "fee", "stated_net": "net", "paid_on": "paid_on"}
    shared |= {"party": "coalesce(customer_name, customer_email)"}
    intake.add_cash(revenue, paid_in="paid_in", text="description", **shared)
    intake.add_cash(
        "stripe_other_rows",
        payout_id="payout_id",
        paid_in="nullif(paid_in, payout_id)",
        text=f"if(kind = {literal(UNKNOWN.name)}, concat_ws(': ', category, description), description)",
        **shared,
    )
    lacking = Remark("not states_fee", "file || ' has no column fee, so its fees are missing. Export it with that.'")
    intake.warn(*intake.remarks("stripe_balance", [lacking]))
    conditions = ["true", "category = 'payout'", "paid_on is not null"]
    rows, payouts, dated = intake.engine.count_rows("stripe_balance", conditions)
    if rows and not (payouts or dated):
        intake.caveat(
            f"The exports of {intake.account} hold no payout, so its money is not followed to the bank. If there were "
            "any, add its balance history, or the columns automatic_payout_id and automatic_payout_effective_at."
        )
