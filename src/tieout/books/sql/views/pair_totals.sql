-- One row for each day's pairs that are alike and go the same way, read back from the published file.
-- A bank line, a document and an open item each stay a row of their own.
select
    * exclude (amount, value, taxable, credit_amount, id, order_id, file, line, rule, dated),
    if(journal is null and kind <> 'opening' and debit <> 'clearing', id, null) as id,
    amount < 0 as is_outgoing,
    value is null as lacks_rate,
    count(*) as row_count,
    sum(amount) as amount,
    sum(value) as value,
    sum(taxable) as taxable,
    sum(credit_amount) as credit_amount
from posting_pairs
group by all
