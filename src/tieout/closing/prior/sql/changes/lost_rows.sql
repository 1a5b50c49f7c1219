-- One row for each signed movement that no file has any more, with the key of the exception that it is part of.
with lost as (
    select
        * exclude (new_account, new_id),
        coalesce(cash_id, id) as row_id,
        sum(amount) over (partition by account, row_id, currency) as row_amount
    from unknown_rows
    where new_id is null
)

select
    *,
    $vanished_key as key
from lost
