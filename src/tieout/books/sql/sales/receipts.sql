-- One row for each part of a bank line that pays an invoice, or goes back. It is cash collected, as a card payment is.
-- An invoice and an order that only share a number are two sales.
with other_sales as (
    select id from source_orders
    union all
    select sale_id from taken_entries
    where kind in $revenue_kinds
    union all
    select id from own_orders
    where not $orders_are_invoices
),

shared_numbers as (
    select distinct other_sales.id from other_sales
    semi join allocations on other_sales.id = allocations.number
),

bank_lines as (
    select * from cash
    where kind = 'bank_lines'
)

select
    if(allocations.amount > 0, 'payments', 'refunds') as kind,
    if(allocations.amount > 0, 'captured', 'completed') as status,
    'receipts' as source,
    bank_lines.account,
    allocations.entry_id as id,
    bank_lines.id as cash_id,
    if(shared_numbers.id is null, '', 'invoice ') || allocations.number as sale_id,
    bank_lines.date,
    allocations.amount,
    bank_lines.currency,
    false as moves_balance,
    invoice_parties.party_id,
    invoice_parties.party_name,
    allocations.email as party_email,
    bank_lines.file,
    bank_lines.line,
    allocations.invoice_file as sale_file,
    allocations.invoice_line as sale_line,
    allocations.position as row_order,
    9000 as batch  -- After all that the sources gave.
from bank_lines
inner join allocations
    on
        bank_lines.kind = allocations.kind and bank_lines.account = allocations.account
        and bank_lines.id = allocations.id
left join invoice_parties on allocations.customer = invoice_parties.customer
left join shared_numbers on allocations.number = shared_numbers.id
