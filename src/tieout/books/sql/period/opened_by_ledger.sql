-- One row for each account that the ledger opens at another figure than the files do, for the difference.
-- The ledger may add what the files do not reach back to, but takes away nothing that they show, other than gift cards,
-- which lapse. Nor does it open an account of which it only lacks the catch-up journal.
-- A bank line from before the start has a row too, as far as it brings in such money in transit.
with catch_up_sides as (
    select unnest([debit, credit]) as role, unnest([value, -value]) as value from catch_up_pairs
),

sides as (
    select debit as role, value as opened, 0 as caught_up from opening_balances
    union all
    select role, if(role in $roles_opened_by_catch_up, value, 0), value from catch_up_sides
),

compared as (
    select
        ledger_openings.role, ledger_openings.file, ledger_openings.line,
        cast(any_value(ledger_openings.balance) - coalesce(sum(sides.opened), 0) as decimal(18, 4)) as value,
        coalesce(sum(sides.caught_up), 0) as caught_up
    from ledger_openings
    left join sides on ledger_openings.role = sides.role
    group by all
),

differences as (
    select * from compared
    where value not in (0, -caught_up) and (role = 'gift_cards' or if(role = 'deferred', value < 0, value > 0))
),

arrivals as (
    select bank_lines.* from bank_lines
    inner join differences on differences.role = 'in_transit'
    where bank_lines.kind = 'opening_lines' and bank_lines.value > 0 and bank_lines.day between $first_day and $last_day
    qualify sum(bank_lines.value) over (order by bank_lines.day, bank_lines.account, bank_lines.id) <= differences.value
)

select
    $opening_day as day,
    role as debit,
    'opening' as credit,
    value as amount,
    $currency as currency,
    value, file, line,
    'opening' as kind,
    'Opening balance in the ledger' as description
from differences
union all
select
    day, 'opening', 'in_transit', cast(value as decimal(18, 4)), $currency, value, file, line, 'opening_lines',
    'In transit at the start'
from arrivals
