-- One row for each alias, with the net revenue of the orders that named it.
with brought as (
    select
        booked_as,
        sum(value) as net_revenue
    from ledger
    where booked_as is not null and disposition = 'counted' and is_in_period and kind in $revenue_kinds
    group by booked_as
)

select
    aliases.alias_id,
    aliases.canonical_customer_id,
    coalesce(brought.net_revenue, 0) as net_revenue
from aliases
left join brought on aliases.alias_id = brought.booked_as
