-- One row for each part of an entry of the signed days, for what today's files make of it less what was posted.
-- An earlier release posted only some of the tax. The rest is for the catch-up journal, unless the entry has changed.
with sides as (
    select * replace (sign * amount as amount, sign * value as value, sign * taxable as taxable) from split_changes
    where day between $chain_eve + 1 and $opening_day
    union all by name
    select
        kind, account, id, account as journal, day, currency, file, line, 'cash' as paid_by, 'tax' as role, -1 as sign,
        -tax as amount, -tax_value as value
    from tax_without_books
    where kind in $outgoing_kinds or not $takings_are_invoiced
),

compared as (
    select
        kind, account, id, journal, currency, paid_by, role, country, tax_rate,
        arg_max(day, sign) as day,
        arg_max(order_id, sign) as order_id,
        arg_max(file, sign) as file,
        arg_max(line, sign) as line,
        cast(sum(amount) as decimal(18, 4)) as amount,
        cast(if(count(value) = count(*), sum(value), null) as decimal(18, 4)) as value,
        cast(coalesce(sum(-value) filter (sign < 0), 0) as decimal(18, 4)) as signed_value,
        cast(sum(taxable) as decimal(18, 4)) as taxable
    from sides
    group by all
)

select
    *,
    $follows_books or (kind, account, id) in (select (late.kind, late.account, late.id) from prior_entries as late)
        as is_prior
from compared
where amount <> 0 or value <> 0 or taxable <> 0
