-- One row for each entry on one of Stripe's invoices from before the books open that no signed close has yet. It is no
-- movement of any signed period, and what is owed and deferred still rests on it.
with money as (
    select * from stripe_money
    union all by name
    select *, 'bank_lines' as kind from stripe_bank_money
)

select $earlier_columns from money  -- noqa: RF02
anti join earlier_money on money.kind = earlier_money.kind and money.id = earlier_money.id
where money.day <= $first_opening_day
