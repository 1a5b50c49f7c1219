-- One row for each order of the listed exceptions, with what came in on it and what went back, on any date.
-- Advice is fitted to these facts.
with its_rows as (
    select
        *,
        $has_moved_money as has_moved,
        kind in $deducted_kinds as is_outgoing
    from rows_of_listed_orders
    where kind in $revenue_kinds
)

select
    order_id,
    min(currency) as currency,
    min(currency) = max(currency) as is_one_currency,
    coalesce(sum(case when has_moved and not is_outgoing then shown_amount end), 0) as paid,
    coalesce(sum(case when has_moved and is_outgoing then shown_amount end), 0) as given_back,
    max(case when has_moved and is_outgoing then day end) as given_back_on,
    coalesce(sum(case when is_outgoing and not has_moved then shown_amount end), 0) as awaited,
    coalesce(sum(case when disposition = 'duplicate' then shown_amount end), 0) as duplicated,
    count(distinct case when not is_outgoing then id end)
    > count(distinct case when has_moved and not is_outgoing then id end) as duplicate_has_own_id,
    max(order_amount) as order_amount
from its_rows
where
    has_moved
    or disposition = 'duplicate'
    or (is_outgoing and disposition <> 'repeated' and status in ('pending', 'open', 'under_review', 'needs_response'))
group by order_id
