-- One row for each invoice and credit note that a signed close lists as open, in the columns of an invoice.
select
    $invoice_number as number,
    cast(total as decimal(18, 4)) < 0 as is_credit_note,
    $customer_name as customer,
    cast(invoice_date as date) as issued,
    cast(due_date as date) as due,
    cast(total as decimal(18, 4)) as total,
    cast(owed as decimal(18, 4)) as open_amount,
    currency,
    'owed' as status,
    null as email, null as reference, null as tax, null as paid,
    $signed_file as file,
    1 + row_number() over () as line,
    line as row_order,
    cast([] as struct(description varchar, placement varchar, amount decimal(18, 4), tax decimal(18, 4))[]) as lines
from $rows
