-- One row for each ledger row of a placement that was collected, refunded, or captured and set aside.
select
    invoices.placement,
    ledger.file,
    ledger.line,
    ledger.currency,
    ledger.day,
    case when ledger.source = 'chargebacks' then -ledger.amount else ledger.amount end as amount,
    case
        when ledger.disposition <> 'counted' then 'set_aside'
        when ledger.source = 'refunds' then 'refunded'
        else 'collected'
    end as kind
from ledger
inner join invoices on ledger.order_id = invoices.order_id
where ledger.disposition = 'counted' or (ledger.source = 'payments' and ledger.disposition <> 'not_captured')
