-- One row for each opening balance, on the day before the period: as the signed close before it ended, and as the files
-- have it where no signed close knew it.
with balances as (
    select
        brought_forward.* replace (
            cast(
                coalesce(brought_forward.value, rounded_product(brought_forward.amount, day_rates.rate, $decimals))
                as decimal(18, 4)
            ) as value
        )
    from brought_forward
    left join day_rates on brought_forward.currency = day_rates.currency and day_rates.day = $opening_day
    where brought_forward.role <> 'opening'
    union all by name
    select * exclude (was_signed) from opening_differences
    where not was_signed
)

select
    $opening_day as day,
    role as debit,
    'opening' as credit,
    amount, currency, value, account, item, file, line,
    if(role = 'receivables' and not $follows_books, item, null) as id,
    if(role = 'receivables' and not $follows_books, 'opening_debts', 'opening_balances') as rule,
    'opening' as kind,
    'Opening balance' as description
from balances
