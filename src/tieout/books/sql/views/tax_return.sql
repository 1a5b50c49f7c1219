-- One row for each country and rate, with the period's net and tax in the company's currency. Sales are positive.
-- Money whose tax no file states has no rate. A pair that has a `taxable` moves so much from there to its own rate.
-- When a sale is earned makes no difference to a return, and nor does a change to what was deferred at the start.
with moved as (
    select * from postings
    where kind not in ('opening', 'opening_invoices', 'deferral')
),

sides as (
    select
        if(taxable is null, country, null) as country,
        if(taxable is null, tax_rate, null) as tax_rate,
        -value as net,
        0 as tax
    from moved
    where role in ('sales', 'deferred', 'refunds', 'chargebacks')
    union all
    select country, tax_rate, 0, -value from moved
    where role = 'tax'
    union all
    select unnest([country, null]), unnest([tax_rate, null]), unnest([taxable, -taxable]), 0 from moved
    where is_debit_side and taxable is not null
)

select
    country,
    tax_rate,
    if(count(net) = count(*), sum(net), null) as net,
    if(count(tax) = count(*), sum(tax), null) as tax
from sides
group by country, tax_rate
having coalesce(sum(sides.net) <> 0 or sum(sides.tax) <> 0, true) or count(sides.net) < count(*)
order by (tax_rate is null) asc, country asc nulls last, tax_rate desc
