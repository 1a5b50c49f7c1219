-- One row for each order with both goods and gift cards of which a part has gone back in the period, with how much.
select entries.order_id, -sum(entries.value) as value
from entries_to_split as entries
inner join sale_terms on entries.terms_id = sale_terms.order_id
where
    entries.kind in $outgoing_kinds and entries.day between $first_day and $last_day
    and sale_terms.cards_price <> 0 and sale_terms.goods <> 0
group by entries.order_id, sale_terms.total
having -sum(entries.amount) not in (0, sale_terms.total)
