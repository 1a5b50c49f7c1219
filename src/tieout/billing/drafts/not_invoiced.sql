-- One row for each placement that has no invoice, or that is billable and whose invoices were credited in full.
with invoiced as (
    select
        placement as placement_id,
        list(number order by share_order) filter (where heading = 'draft') as drafts,
        list(number order by heading desc, share_order asc) filter (where heading <> 'draft') as documents,
        bool_or(heading = 'credit note') and sum(amount) filter (where heading <> 'draft') = 0 as is_credited
    from placement_shares
    where heading in ('invoice', 'credit note', 'draft')
    group by placement
)

select
    book.placement_id,
    book.client_id,
    book.client_name,
    book.candidate_name,
    book.role_title,
    book.fee_amount,
    book.stage,
    book.billable,
    invoiced.drafts,
    invoiced.documents
from book
left join invoiced on book.placement_id = invoiced.placement_id
where invoiced.documents is null or (invoiced.is_credited and book.billable)
order by book.placement_id
