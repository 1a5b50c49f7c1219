-- One row for each invoice: the version that stands. A column that its file lacks states nothing, so its tax and its
-- lines are those of the latest version for the same amount that has the column, whose recency is `recency_of_lines`.
with taxed as (
    select number, is_credit_note, total, currency, min(recency) as recency, arg_min_null(tax, recency) as tax
    from invoice_versions_ranked
    where has_tax
    group by number, is_credit_note, total, currency
),

of_any as (
    select number, is_credit_note, bool_or(has_service_start) as has_service_start, arg_min(due, recency) as due
    from invoice_versions_ranked
    group by number, is_credit_note
)

select
    standing.* replace (
        taxed.tax as tax,
        taxed.recency is not null as has_tax,
        of_any.due as due,
        of_any.has_service_start as has_service_start
    ),
    coalesce(taxed.recency, 1) as recency_of_lines
from invoice_versions_ranked as standing
inner join of_any on standing.number = of_any.number and standing.is_credit_note = of_any.is_credit_note
left join taxed
    on
        standing.number = taxed.number and standing.is_credit_note = taxed.is_credit_note
        and standing.total = taxed.total and standing.currency = taxed.currency
where standing.recency = 1
