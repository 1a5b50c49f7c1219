-- One row for each part of an entry that belongs in another account than its own: its tax at each rate, and the gift
-- cards that it sold. `taxable` is the value of its net at that rate. An entry that was paid by gift card is in no
-- account yet, so all the rest of it is a part too.
with parts as (
    select
        totals.entry_key, totals.covered, 'tax' as role, bands.country, bands.tax_rate, bands.is_main,
        totals.direction * (
            part_of(bands.tax, totals.for_goods, totals.goods, entries.currency)
            - part_of(bands.tax, totals.for_goods_before, totals.goods, entries.currency)
        ) as amount,
        totals.direction * (
            part_of(bands.net, totals.for_goods, totals.goods, entries.currency)
            - part_of(bands.net, totals.for_goods_before, totals.goods, entries.currency)
        ) as net
    from running_totals as totals
    inner join entries_to_split as entries on totals.entry_key = entries.entry_key
    inner join tax_bands as bands on totals.terms_id = bands.order_id
    union all
    -- A card is owed at its face value, so a discount on it comes off sales.
    select
        totals.entry_key, totals.covered, 'gift_cards', terms.country, 0, false, totals.face_value,
        totals.cards_price - totals.face_value
    from running_totals as totals
    inner join sale_terms as terms on totals.terms_id = terms.order_id
    where totals.cards <> 0
),

valued as (
    select
        parts.entry_key, parts.role, parts.country, parts.tax_rate, parts.is_main, parts.amount,
        value_of_part(parts.amount, entries.amount, entries.value, entries.rate, $decimals) as value,
        value_of_part(parts.net, entries.amount, entries.value, entries.rate, $decimals) as net_value,
        value_of_part(parts.covered, entries.amount, entries.value, entries.rate, $decimals) as covered_value
    from parts
    inner join entries_to_split as entries on parts.entry_key = entries.entry_key
),

with_rests as (
    select
        entry_key, role, country, tax_rate, amount, value,
        if(
            is_main,
            covered_value - sum(value + if(is_main, 0, net_value)) over (partition by entry_key),
            net_value
        ) as taxable
    from valued
    union all
    select
        entries.entry_key, if(entries.kind in $incoming_kinds, 'sales', entries.kind), null, null,
        entries.amount - coalesce(sum(valued.amount), 0),
        entries.value - coalesce(sum(valued.value), 0),
        null
    from entries_to_split as entries
    left join valued on entries.entry_key = valued.entry_key
    where entries.paid_by = 'gift_cards'
    group by entries.entry_key, entries.kind, entries.amount, entries.value
)

select
    entries.kind, entries.account, entries.id, entries.journal, entries.sale_id, entries.order_id, entries.day,
    entries.currency, entries.paid_by, entries.cash_role, entries.file, entries.line,
    entries.amount as entry_amount,
    entries.value as entry_value,
    entries.rate,
    with_rests.role,
    with_rests.country,
    cast(with_rests.tax_rate as decimal(9, 4)) as tax_rate,
    cast(with_rests.amount as decimal(18, 4)) as amount,
    cast(with_rests.value as decimal(18, 4)) as value,
    cast(with_rests.taxable as decimal(18, 4)) as taxable
from with_rests
inner join entries_to_split as entries on with_rests.entry_key = entries.entry_key
