-- One row for each overpayment and prepayment, as the export that has least of it left shows it.
-- It may have no number. Its lines repeat its total, so equal rows are two only where each is the whole of it.
with copies as (
    select
        *,
        issued as day,
        -- Only what was left of one of QuickBooks' payments is an overpayment.
        if(type = 'payment', max(abs(open_balance)) over its_copies, abs(total)) as size,
        least(coalesce(abs(open_balance), if(standing = 'paid', 0, size - abs(coalesce(paid, 0)))), size) as rest,
        if(
            size in (abs(line_amount), abs(line_amount + line_tax)),
            row_number() over (partition by file, type, number, customer, issued, total, currency order by line), 1
        ) as copy
    from invoice_rows_judged
    where is_advance and total <> 0
    window its_copies as (partition by type, number, customer, issued, total)
)

select
    customer, day, size as total, currency,
    min(rest) as open_amount,
    min_by(file, (rest, row_order)) as file,
    min_by(line, (rest, row_order)) as line,
    min(row_order) as row_order
from copies
group by type, number, customer, day, size, currency, copy
having not bool_or(coalesce(standing in ('draft', 'deleted', 'voided'), false))
