-- One row for each movement of money. `amount` is signed and in its own currency, and `value` is in the company's.
-- `cash_id` is the id of its row in its account's export, which its fee has too, where that is not its own.
-- A payout or a transfer that was paired with another account's line says where that is.
with others as not materialized (
    select
        converted_cash.kind,
        converted_cash.account,
        converted_cash.id,
        converted_cash.day,
        converted_cash.account_day,
        converted_cash.amount,
        converted_cash.currency,
        converted_cash.rate,
        converted_cash.value,
        true as moves_balance,
        case when converted_cash.kind <> 'fees' then converted_cash.payout_id end as payout_id,
        converted_cash.paid_in,
        cash_links.other_kind as paired_kind,
        cash_links.other_account as paired_account,
        cash_links.other_id as paired_id,
        cash_links.is_decided as is_paired_by_decision,
        converted_cash.party,
        converted_cash.text,
        converted_cash.reference,
        converted_cash.file,
        converted_cash.line
    from converted_cash
    left join cash_links
        on
            converted_cash.kind = cash_links.kind and converted_cash.id = cash_links.id
            and converted_cash.account = cash_links.account
),

united as not materialized (
    select * from revenue_movements
    union all by name
    select * from others
    union all by name
    -- A wider value here would widen every row's, which is slow.
    select * replace (cast(value as decimal(18, $decimals)) as value) from pair_differences
)

select
    * replace (
        coalesce(is_receipt, false) as is_receipt,
        cast(amount as decimal(18, 4)) as amount,
        cast(value as decimal(18, $decimals)) as value
    ),
    day between $first_day and $last_day as is_in_period,
    coalesce(account_day between $first_day and $last_day, false) as is_in_accounts_period
from united
