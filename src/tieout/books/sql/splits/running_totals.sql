-- One row for each entry of a sale that has terms, with how much of the sale has been paid up to it, or has gone back.
-- Shares are cut from these totals, so the parts of a sale that is paid or refunded in full add up to it exactly.
-- Money beyond the sale's total is of no part of it. A refund is of the goods before the gift cards, unless it is for
-- just the cards' price. Money in another currency than the sale's can only be shared in proportion.
with running as (
    select
        entries.entry_key, entries.terms_id, entries.currency, terms.total, terms.goods, terms.cards, terms.cards_price,
        if(entries.kind in $outgoing_kinds, -1, 1) as direction,
        entries.currency = terms.currency as is_comparable,
        sum(direction * entries.amount) over so_far as moved,  -- noqa: RF02
        bool_or(-entries.amount = terms.cards_price and terms.cards_price <> terms.goods) over so_far as are_cards_back,
        row_number() over so_far as nth
    from entries_to_split as entries
    inner join sale_terms as terms on entries.terms_id = terms.order_id
    window so_far as (
        partition by entries.terms_id, entries.currency, entries.kind in $outgoing_kinds
        order by entries.day, (entries.amount > 0) = (entries.kind in $outgoing_kinds), entries.account, entries.id
    )
),

capped as (
    select
        *,
        cast(if(is_comparable, greatest(least(moved, total), -total), moved) as decimal(18, 4)) as up_to
    from running
),

divided as (
    select
        *,
        cast(
            case
                when cards_price = 0 then 0
                when direction > 0 or up_to < 0 or not is_comparable
                    then sign(up_to) * share(up_to, total, cards_price, currency)
                when are_cards_back then least(up_to, cards_price)
                else greatest(up_to - goods, 0)
            end as decimal(18, 4)
        ) as for_cards
    from capped
),

totals as (
    select
        *,
        up_to - for_cards as for_goods,
        if(up_to < 0, -1, 1) * if(
            cards_price = 0, share(up_to, total, cards, currency), share(for_cards, cards_price, cards, currency)
        ) as face_value
    from divided
)

select
    entry_key, terms_id, direction, goods, cards, for_goods,
    lag(for_goods, 1, 0) over in_turn as for_goods_before,
    direction * (up_to - lag(up_to, 1, 0) over in_turn) as covered,
    direction * (for_cards - lag(for_cards, 1, 0) over in_turn) as cards_price,
    direction * (face_value - lag(face_value, 1, 0) over in_turn) as face_value
from totals
window in_turn as (partition by terms_id, currency, direction order by nth)
