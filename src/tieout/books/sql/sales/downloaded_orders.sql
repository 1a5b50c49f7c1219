-- One row for each order of a shop. Money on it in a processor's export shows that it is paid.
-- Its amount is the cash to expect of it here. So what paid for it and was left is taken off, unless the shop's own
-- processor pays it instead.
with paid_otherwise as (
    select sale_id, currency, sum(amount) as amount
    from shop_rows
    where
        why_left is not null and kind not in $outgoing_kinds
        and coalesce(processor, '') not in (
            select spans.source from covered_spans as spans
            where spans.shop is not null
        )
    group by all
),

charged as (
    select distinct taken_entries.sale_id from taken_entries
    semi join source_orders on taken_entries.sale_id = source_orders.id
    where taken_entries.kind in $revenue_kinds and taken_entries.moves_balance
)

select
    source_orders.* exclude (tax_lines, known_as, lines) replace (  -- noqa: RF02
        in_order_given(source_orders.batch, source_orders.row_order) as row_order,
        if(charged.sale_id is null, source_orders.status, 'paid') as status,
        if(
            paid_otherwise.amount is null,
            source_orders.amount,
            cast(greatest(source_orders.amount - paid_otherwise.amount, 0) as decimal(18, 4))
        ) as amount
    ),
    customer_of(source_orders.party_id, source_orders.party_email, source_orders.party_phone) as customer_id
from source_orders
left join paid_otherwise
    on source_orders.id = paid_otherwise.sale_id and source_orders.currency = paid_otherwise.currency
left join charged on source_orders.id = charged.sale_id
