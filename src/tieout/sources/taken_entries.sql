-- One row for each entry of the downloads, with a sale that two exports hold counted once.
-- It `moves_balance` if it is a bank's or a processor's own record of money that moved.
with taken as not materialized (
    select * from source_entries
    where gateway is null
    union all
    select * exclude (moment, sale_moment, processor, is_gift_card, why_left) from shop_rows
    where why_left is null
)

select
    * replace (coalesce(status, $counting_status) as status),
    gateway is null and coalesce(taken.status = $counting_status, true) as moves_balance
from taken
