-- One row for each balance with which a signed close ended. Money in transit goes on item by item, each in
-- its own currency, until it has left as much as it came with.
-- An account that is kept in the company's currency goes on at its value, but for what had no rate.
with signed as (
    select
        -- An account of which only a balance was stated passed for a bank's, until its export came.
        if(role = 'bank' and holder in $processors, 'clearing', role) as role,
        if(role = 'reserves', account, nullif(holder, '')) as account,
        if(role = 'in_transit', item, null) as item,
        value is null as lacks_rate,
        if(value is null or role = 'in_transit', currency, kept_in) as currency,
        if(value is null or role = 'in_transit' or role in $roles_kept_by_currency, amount, value) as amount,
        value
    from $postings
)

select
    role, account, item, currency,
    cast(sum(amount) as decimal(18, 4)) as amount,
    cast(sum(value) as decimal(18, 4)) as value,
    $signed_file as file,
    cast(null as bigint) as line
from signed
group by role, account, item, currency, lacks_rate
having sum(signed.amount) <> 0 or sum(signed.value) <> 0
window its_item as (partition by role, item)
qualify role <> 'in_transit' or sum(sum(signed.value)) over its_item <> 0 or bool_or(lacks_rate) over its_item
