-- One row for each invoice in each file, with its lines put together.
with grouped as (
    select
        file, number, is_credit_note, is_void,
        min(line) as line, min(row_order) as row_order, count(*) as row_count, any_value(sign) as sign,
        min_by(customer, line) as customer, min_by(email, line) as email, min_by(reference, line) as reference,
        min_by(issued, line) as issued, min_by(due, line) as due, min_by(currency, line) as currency,
        bool_or(has_tax) as has_tax, bool_or(has_service_start) as has_service_start,
        coalesce(min_by(standing, line), 'owed') as standing,
        count(distinct row(customer, issued, currency, if(is_xero, total, 0))) > 1 as is_mixed,
        not bool_or(is_xero) and count(distinct row(total, description, placement)) < count(*) as has_equal_rows,
        bool_or(repeats_total) and min(total) = max(total) as is_repeated,
        -- Beside lines of several amounts, or above a line's own, one figure on each row is the whole invoice's.
        min(total) <> max(total) or max(abs(open_balance)) > max(abs(total)) or max(abs(paid)) > max(abs(total))
            as may_repeat,
        if(is_repeated, min(total), sum(total)) as whole,
        if(is_repeated, min(tax), sum(tax)) as whole_tax,
        if(is_repeated or (may_repeat and min(paid) = max(paid)), min(paid), sum(paid)) as stated_paid,
        if(
            is_repeated or (may_repeat and min(open_balance) = max(open_balance)), min(open_balance), sum(open_balance)
        ) as stated_open
    from invoice_rows_signed
    group by file, number, is_credit_note, is_void
)

select
    * exclude (whole, whole_tax),
    sign * whole as total,
    sign * whole_tax as tax,
    if(is_credit_note, -abs(stated_paid), stated_paid) as signed_paid,
    coalesce(
        if(is_credit_note, -abs(stated_open), stated_open), total - signed_paid, if(standing = 'paid', 0, null)
    ) as open_amount,
    coalesce(signed_paid, if(is_void, 0, total - open_amount)) as paid,
    case standing when 'draft' then 0 when 'deleted' then 1 when 'voided' then 3 else 2 end as stage,
    coalesce(abs(total - open_amount), 0) as settled,
    max(issued) over (partition by file) as latest_in_file
from grouped
