-- One row for each row of an export that a later export lacks, though it has rows like it on both sides.
-- The later of two is the one that reaches further. One that shares no row with the other is another part of the whole,
-- such as another payout's rows. One whose rows are all paid out may have been chosen by the day of the payout.
with listed as (
    select * from $rows
    where series is not null
),

files as (
    select
        part,
        min(file) as file,
        min(moment) as starts,
        max(moment) as ends,
        bool_and(has_time) as has_times,
        if(count(paid_on) = count(*), min(paid_on), null) as first_paid_on,
        max(paid_on) as last_paid_on
    from listed
    group by part
),

spans as (
    select
        part, series,
        min(moment) as starts,
        max(moment) as ends
    from listed
    group by part, series
),

sharing as (
    select distinct
        here.part,
        there.part as other_part
    from listed as here
    inner join listed as there on here.key = there.key and here.part <> there.part
),

covered as (
    select
        listed.*,
        later.part as lacking_part,
        later.file as lacking_file
    from listed
    inner join sharing on listed.part = sharing.part
    inner join files as earlier on sharing.part = earlier.part
    inner join files as later on sharing.other_part = later.part and earlier.ends <= later.ends
    inner join spans on later.part = spans.part and listed.series = spans.series
    where
        (listed.moment > spans.starts or (listed.moment = later.starts and later.has_times))
        and (listed.moment < spans.ends or (listed.moment = later.ends and later.has_times))
        and (later.first_paid_on is null or listed.paid_on between later.first_paid_on and later.last_paid_on)
)

select covered.*
from covered
anti join listed on covered.key = listed.key and covered.lacking_part = listed.part
qualify row_number() over (partition by covered.key order by covered.part, covered.lacking_part) = 1
