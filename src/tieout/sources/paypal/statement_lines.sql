-- One row for each row of each file, with its own balance, under the id and day that it has among all the files.
select
    in_file.file,
    paypal_rows.currency,
    paypal_rows.id,
    cast(left(paypal_rows.date, 10) as date) as day,
    paypal_rows.amount - paypal_rows.fee as net,
    in_file.line,
    in_file.balance
from paypal_activity_in_files as in_file
inner join paypal_rows on in_file.key = paypal_rows.key
qualify row_number() over (partition by in_file.part, in_file.key order by in_file.line) = 1
order by in_file.part, paypal_rows.currency, in_file.line
