-- One row for each invoice and credit note that counts, and each rate of tax in it, with its net, its tax and their
-- values. It has the rates of its lines if those add up to it, with their tax or without. Otherwise it is one band.
-- Values are cut from a running total, so that they add up to the document's.
with lines as (
    select
        documents.number, documents.is_credit_note, documents.total, documents.tax as whole_tax, given.tax,
        given.amount - if(sum(given.amount) over document = documents.total, given.tax, 0) as net
    from source_invoice_lines as given
    inner join documents on given.number = documents.number and given.is_credit_note = documents.is_credit_note
    where documents.tax <> 0 and given.amount is not null and given.tax is not null
    window document as (partition by given.number, given.is_credit_note)
    qualify count(*) over document > 1
),

rated as (
    select
        number, is_credit_note, total, whole_tax,
        tax_rate_of(lines.net, lines.tax, $half_unit) as tax_rate,
        sum(net) as net,
        sum(tax) as tax
    from lines
    group by all
),

of_lines as (
    select * from rated
    window document as (partition by number, is_credit_note)
    qualify
        sum(tax) over document = whole_tax and sum(net + tax) over document = total
        and bool_and(tax_rate is not null and sign(net) <> -sign(total)) over document
),

bands as (
    select
        documents.*,
        cast(coalesce(of_lines.net, documents.total - coalesce(documents.tax, 0)) as decimal(18, 4)) as net,
        cast(coalesce(of_lines.tax, documents.tax, 0) as decimal(18, 4)) as band_tax,
        coalesce(of_lines.tax_rate, tax_rate_of(documents.total - documents.tax, documents.tax, $half_unit)) as tax_rate
    from documents
    left join of_lines on documents.number = of_lines.number and documents.is_credit_note = of_lines.is_credit_note
),

running as (
    select
        *,
        cast(sum(net + band_tax) over so_far as decimal(18, 4)) as total_so_far,
        cast(sum(band_tax) over so_far as decimal(18, 4)) as tax_so_far
    from bands
    window so_far as (partition by number, is_credit_note order by tax_rate rows unbounded preceding)
)

select
    number, is_credit_note, issued, customer, currency, file, line, tax_rate, net,
    band_tax as tax,
    rounded_product(tax_so_far, rate, $decimals) - rounded_product(tax_so_far - band_tax, rate, $decimals) as tax_value,
    rounded_product(total_so_far, rate, $decimals) - rounded_product(total_so_far - net - band_tax, rate, $decimals)
    - tax_value as net_value  -- noqa: RF02
from running
