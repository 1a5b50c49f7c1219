-- One row for each open item and each balance that the files carry from day to day, in each of three parts of time:
-- before the period, in it, and the changes that it posts to signed days.
with pairs as not materialized (
    select * from rule_pairs
    where day <= $last_day and rule <> 'opening_debts'
    union all by name
    select * from changed_pairs
),

sides as (
    select
        account, item, file, line, day,
        case when is_prior then 'prior' when day < $first_day then 'earlier' else 'period' end as part,
        unnest([debit, credit]) as role,
        unnest([amount, -coalesce(credit_amount, amount)]) as amount,
        unnest([currency, coalesce(credit_currency, currency)]) as currency,
        unnest([value, -value]) as value
    from pairs
    where is_prior or debit in $carried_roles or credit in $carried_roles
),

totals as (
    select
        role,
        part,
        if(role in $roles_kept_by_account or role = 'reserves', account, null) as account,
        if(role = 'in_transit', item, null) as item,
        currency,
        cast(sum(amount) as decimal(18, 4)) as amount,
        cast(if(count(value) = count(*), sum(value), null) as decimal(18, 4)) as value,
        min_by(file, (day, file, line)) as file,
        min_by(line, (day, file, line)) as line
    from sides
    where role in $carried_roles or (part = 'prior' and role in ('bank', 'clearing'))
    group by all
)

-- An item that has left as much as it came with has arrived, even if that was in another currency.
select * from totals
window its_item as (partition by part, role, item)
qualify role <> 'in_transit' or sum(value) over its_item <> 0 or bool_or(value is null) over its_item
