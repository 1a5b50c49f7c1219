-- One row for each sale and each rate of tax in it. An order names its rates and their tax, so the net at a rate is
-- worked back from those. What is then left over is at 0%, unless it is only the rounding of the lines' tax.
-- Taxes that lie on the same goods, as a state's and a county's do, are one band at the sum of their rates.
-- A sale that names no rate is one band, at the rate that its figures give. The `is_main` band takes what is left.
with sales as (
    select
        *,
        goods - coalesce(tax, 0) as net,
        2 * $half_unit * (coalesce(line_count, 1) + 1) as rounding,
        coalesce(list_sum(list_transform(tax_lines, lambda levy: levy.amount)) = tax, false) as names_rates
    from sale_terms
),

tax_lines as (
    select order_id, country, currency, net, rounding, unnest(tax_lines, recursive := true) from sales
    where names_rates
),

stacked as (
    select
        order_id, country, currency, net, rounding, amount,
        case
            when
                country in ('US', 'CA', 'IN')
                or sum(share(greatest(amount - rounding, 0), rate, 100, currency)) over one_sale > net
                then sum(rate) over one_sale
            else rate
        end as tax_rate
    from tax_lines
    window one_sale as (partition by order_id)
),

bands as (
    select
        order_id, country, tax_rate,
        sum(amount) as tax,
        share(sum(amount), tax_rate, 100, currency) as net,
        any_value(stacked.net) as whole_net,
        share(any_value(rounding), tax_rate, 100, currency) as slack
    from stacked
    group by order_id, country, currency, tax_rate
),

zero_rated as (
    select order_id, country from bands
    group by order_id, country
    having any_value(whole_net) - sum(net) > sum(slack)
),

united as (
    select order_id, country, tax_rate, tax, net from bands
    union all
    select order_id, country, 0, 0, null from zero_rated
    union all
    select order_id, if(tax is null, null, country), tax_rate_of(net, tax, $half_unit), coalesce(tax, 0), null
    from sales
    where not names_rates
)

select
    order_id, country,
    cast(tax_rate as decimal(9, 4)) as tax_rate,
    cast(tax as decimal(18, 4)) as tax,
    cast(net as decimal(18, 4)) as net,
    row_number() over (partition by order_id order by united.net desc nulls first, united.tax_rate asc) = 1 as is_main
from united
