-- One row for each sale and each who states its terms, in today's files or in a signed close.
-- The latest speaks, but a column that it lacks changes nothing.
-- Stored as a view.
with versions as (
    select *, (select coalesce(max(signed.nth), 0) + 1 from signed_terms as signed) as nth from stated_terms
    union all by name
    select * from signed_terms
)

select
    order_id,
    stated_by,
    cast(arg_max(total, nth) as decimal(18, 4)) as total,
    arg_max(currency, nth) as currency,
    cast(arg_max(tax, nth) as decimal(18, 4)) as tax,
    arg_max(country, nth) as country,
    arg_max(tax_lines, nth) as tax_lines,
    cast(arg_max(cards, nth) as decimal(18, 4)) as cards,
    cast(arg_max(discount_on_cards, nth) as decimal(18, 4)) as discount_on_cards,
    arg_max(line_count, nth) as line_count
from versions
group by order_id, stated_by
