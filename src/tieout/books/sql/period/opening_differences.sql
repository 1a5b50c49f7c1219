-- One row for each balance with which today's files open the period, less what was brought forward from the signed
-- close and what is posted to its days. `was_signed` if that close knew the balance, so that nothing should be left.
-- A bank or a processor opens at its stated balance, and debts, unapplied cash and money in transit item by item.
-- Each is valued at that day's rate.
with found as (
    select role, account, currency, opening as amount, file, line from stated
    union all by name
    select * exclude (day) from valued_open_items
    where day = $opening_day
    union all by name
    select 'receivables' as role, currency, -amount as amount from signed_pairs
    where rule = 'write_offs'
    union all by name
    select
        carried_totals.* exclude (part) replace (  -- noqa: RF02
            coalesce(rounded_product(carried_totals.amount, day_rates.rate, $decimals), carried_totals.value) as value
        )
    from carried_totals
    left join day_rates on carried_totals.currency = day_rates.currency and day_rates.day = $opening_day
    where carried_totals.part = 'earlier' and carried_totals.role in ('in_transit', 'timing', 'reserves')
),

accounted_for as (
    select role, account, item, currency, amount, value from brought_forward
    where role in $carried_roles or role in ('bank', 'clearing')
    union all
    select role, account, item, currency, amount, value from carried_totals
    where part = 'prior'
),

sides as (
    select *, true as is_found from found
    union all by name
    select * replace (-amount as amount, -value as value), false as is_found from accounted_for
),

judged as (
    select
        sides.*,
        case
            when sides.role in ('bank', 'clearing') then signed_balances.account is not null
            else $follows_books or (sides.role = 'receivables' and $follows_a_close)
        end as was_signed
    from sides
    left join signed_balances on sides.account = signed_balances.account and sides.currency = signed_balances.currency
),

compared as (
    select
        role, account, currency, was_signed,
        if(was_signed, null, item) as item,
        cast(sum(amount) as decimal(18, 4)) as amount,
        if(count(value) filter (not was_signed) = count(*), sum(value), null) as value,
        arg_max(file, is_found) as file,
        arg_max(line, is_found) as line
    from judged
    -- Signed payouts and reserves go on from their postings, since the files that showed them may be put away.
    where not (was_signed and role in ('in_transit', 'reserves'))
    group by all
    having count(judged.amount) filter (is_found or role not in ('bank', 'clearing')) > 0
)

select
    compared.* replace (
        cast(coalesce(compared.value, rounded_product(compared.amount, day_rates.rate, $decimals)) as decimal(18, 4))
            as value
    )
from compared
left join day_rates on compared.currency = day_rates.currency and day_rates.day = $opening_day
where compared.amount <> 0 or compared.value <> 0
