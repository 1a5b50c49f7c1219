-- One row for each account, currency and day. A fee is a movement of its own, so it goes out where its sale comes in.
select
    account,
    currency,
    account_day,
    bool_or(kind = 'bank_lines') as is_bank,
    count(*) as row_count,
    sum(greatest(amount, 0) + greatest(-fee, 0)) as money_in,
    sum(greatest(-amount, 0) + greatest(fee, 0)) as money_out,
    sum(if(kind in ('payouts', 'failed_payouts'), net, 0)) as net_of_payouts
from cash
group by account, currency, account_day
