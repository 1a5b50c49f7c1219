-- One row for each movement, with its amount signed: money that comes in is positive.
-- Of a kind that goes out, the size is taken whatever its sign in the file, and a reversal brings it back.
-- Stored as a view.
select
    * exclude (amount, is_reversal, is_processor_record),
    coalesce(is_processor_record, false) as is_processor_record,
    case
        when kind not in $outgoing_kinds then amount
        when is_reversal then abs(amount)
        else -abs(amount)
    end as amount
from settled_movements
