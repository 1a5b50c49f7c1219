-- One row for each payment and refund of an order that only the shop's own row can tell of. It is `paid_by` a gift card
-- or store credit, or by a processor whose export has that money on a row that is not known to be this order's.
-- An order that gives a gift card away has a payment of nothing.
with accounts as (
    select source, min(account) as account from covered_spans
    group by source
),

free_orders as (
    select source_orders.* from source_orders
    anti join shop_rows on source_orders.id = shop_rows.sale_id
    where source_orders.amount = 0 and source_orders.status = 'paid' and source_orders.day is not null
),

today as (
    select
        shop_rows.kind, shop_rows.account, shop_rows.id, shop_rows.sale_id, shop_rows.amount, shop_rows.currency,
        shop_rows.file, shop_rows.line,
        company_day(shop_rows.date) as day,
        shop_rows.sale_date is not null as is_undated,
        if(shop_rows.is_gift_card, 'gift_cards', 'processor') as paid_by,
        if(shop_rows.is_gift_card, shop_rows.account, accounts.account) as journal
    from shop_rows
    left join accounts on shop_rows.processor = accounts.source
    where if(shop_rows.is_gift_card, not $takings_are_invoiced, shop_rows.processor is not null)
    union all
    select 'payments', account, id, id, 0, currency, file, line, day, false, 'processor', account from free_orders
),

signed as (
    select distinct
        kind, account, id, sale_id, entry_amount as amount, currency, file, line, day, paid_by, journal, rate
    from signed_splits
    where paid_by <> 'cash'
),

put_away as (
    select signed.* from signed
    anti join today on signed.account = today.account and signed.id = today.id
    anti join shop_rows
        on
            signed.sale_id = shop_rows.sale_id and signed.kind = shop_rows.kind
            and signed.day = company_day(shop_rows.date)
),

entries as (
    select today.*, coalesce(day_rates.rate, signed.rate) as rate from today
    left join day_rates on today.currency = day_rates.currency and today.day = day_rates.day
    left join signed on today.account = signed.account and today.id = signed.id and today.day = signed.day
    union all by name
    select * from put_away
),

-- So many of an order's rows are at a processor under its name. They are those of the same amounts, as far as any are.
at_processors as (
    select order_id, kind, count(*) as row_count, list(amount) as amounts, list(account) as accounts from cash_of_orders
    where cash_role <> 'gateway' or sale_id <> order_id or account not in (select entries.account from entries)
    group by order_id, kind
)

select
    entries.* exclude (is_undated),  -- noqa: RF02
    entries.sale_id as order_id,
    rounded_product(entries.amount, entries.rate, $decimals) as value
from entries
left join at_processors on entries.sale_id = at_processors.order_id and entries.kind = at_processors.kind
-- A refund with no date gives way to the processor's, once the order is known there.
left join at_processors as paid
    on entries.sale_id = paid.order_id and paid.kind in $incoming_kinds and entries.is_undated
where entries.paid_by = 'gift_cards' or paid.order_id is null
qualify
    entries.paid_by = 'gift_cards' or coalesce(at_processors.row_count, 0) < row_number() over (
        partition by entries.sale_id, entries.kind, entries.paid_by
        order by
            list_contains(at_processors.accounts, entries.journal) desc,
            list_contains(at_processors.amounts, entries.amount) desc, entries.day asc, entries.id asc
    )
