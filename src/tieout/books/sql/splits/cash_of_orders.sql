-- One row for each payment, refund and chargeback that is on no invoice, with its order, or else its own sale.
-- One of a signed day goes by the names under which it was signed, and is here though its download is put away.
-- Stored as a view.
with today as not materialized (
    select
        posted_entries.* replace (
            coalesce(renamed_entries.account, posted_entries.account) as account,
            coalesce(renamed_entries.id, posted_entries.id) as id
        ),
        coalesce(renamed_entries.sale_id, posted_entries.order_id) as sale_id
    from posted_entries
    anti join settlements on posted_entries.account = settlements.account and posted_entries.id = settlements.id
    anti join unapplied_at_processors as unapplied
        on
            posted_entries.account = unapplied.account
            and posted_entries.kind || ' ' || posted_entries.id = unapplied.id
    left join renamed_entries
        on
            posted_entries.kind = renamed_entries.kind and posted_entries.account = renamed_entries.account_today
            and posted_entries.id = renamed_entries.id_today
    where posted_entries.disposition = 'counted' and not posted_entries.is_receipt and not posted_entries.is_prior
),

signed_orders as (
    select distinct order_id from signed_terms
    where stated_by = 'order'
),

entries as not materialized (
    select
        kind, account, id, sale_id, order_id as sale_today, day, amount, currency, value, rate, cash_role, file, line
    from today
    union all by name
    select put_away_entries.* from put_away_entries
    anti join today on put_away_entries.kind = today.kind and put_away_entries.id = today.id
)

select
    entries.* exclude (sale_today),  -- noqa: RF02
    -- Rows of one day and amount may stand for each other, so what was signed of a sale comes before today's word.
    coalesce(as_named.order_id, signed_orders.order_id, of_today.order_id, entries.sale_today, entries.sale_id)
        as order_id
from entries
left join orders_of_sales as of_today on entries.sale_today = of_today.sale_id
left join orders_of_sales as as_named on entries.sale_id = as_named.sale_id
left join signed_orders on entries.sale_id = signed_orders.order_id
anti join invoiced_charges on coalesce(entries.sale_today, entries.sale_id) = invoiced_charges.charge
