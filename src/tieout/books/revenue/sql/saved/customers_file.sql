-- One row for each row of customers, as it is saved beside the ledger.
select
    file,
    line,
    customer_id,
    alias_of,
    canonical_customer_id,
    name,
    region,
    repeats
from customer_rows
