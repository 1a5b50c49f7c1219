-- One row for each direct entry: a processor's record or a receipt, whose sale is a charge or an invoice and no order.
-- Its source has given it once, so its own status decides. Its customer is that of its sale.
-- Stored as a view.
select
    movements.*,
    movements.sale_key as order_key,
    owners.owner_key,
    cast(null as varchar) as repeats,
    case
        when movements.kind not in $outgoing_kinds and movements.sale_currency = movements.currency
            then movements.sale_amount
    end as order_amount,
    case
        when movements.status in ('captured', 'completed', 'won_by_customer') then 'counted'::term
        when movements.kind in $outgoing_kinds then 'not_lost'::term
        else 'not_captured'::term
    end as disposition
from movements
left join owners on movements.sale_customer_id = owners.customer_id
where movements.is_direct
