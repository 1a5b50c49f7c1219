-- One row for each entry's tax at each rate, for the gift cards that it sold, and for what a gift card paid.
-- The part comes out of the entry's own money, of which `takings` posts the rest. Where that was posted whole, as on a
-- signed day, or on a processor's row that is not known to be the order's, it comes out of the sale or the refund.
with parts as (
    select *, day as dated, false as is_prior from splits
    where day between $first_day and $last_day
    union all by name
    select * replace ($closing_day as day), day as dated from unposted_splits
    where is_prior
)

select
    day, dated, is_prior,
    case
        when paid_by = 'gift_cards' then paid_by
        else coalesce(cash_role, if(kind in $incoming_kinds, 'sales', kind))
    end as debit,
    role as credit,
    amount, currency, value, country, tax_rate, taxable, account, journal, id, order_id, file, line,
    if(paid_by = 'cash', parts.kind, 'shop_entries') as kind,
    case
        when paid_by = 'gift_cards'
            then if(parts.kind in $incoming_kinds, 'Paid by gift card', 'Refunded to gift cards')
        when role = 'gift_cards' then if(parts.kind in $incoming_kinds, 'Gift cards sold', 'Gift cards given back')
        else 'Tax in ' || parts.kind
    end as description
from parts
where amount <> 0 or value <> 0 or taxable <> 0
