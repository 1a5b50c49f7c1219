-- One row for each part of an overpayment or prepayment from before the books open, which only the package shows.
-- A part that the package has applied has a second row, on the later of its own day and its invoice's.
with parts as (
    select
        day, 'opening' as debit, 'unapplied' as credit, amount, currency, null as item, party, file, line,
        'Overpayment or prepayment' as description
    from advances_in_package
    union all
    select
        applied_on, 'unapplied', 'receivables', amount, currency, number, party, file, line,
        'Deposit applied to ' || number
    from advances_in_package
    where number is not null
)

select parts.*, 'deposits' as kind, rounded_product(parts.amount, day_rates.rate, $decimals) as value
from parts
left join day_rates on parts.currency = day_rates.currency and parts.day = day_rates.day
