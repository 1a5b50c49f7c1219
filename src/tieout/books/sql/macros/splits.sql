-- Macros for an entry's share of its sale's tax and gift cards.

-- As much of a sale's part as `paid` is of its `total`.
create macro part_of(whole_part, paid, total, currency) as sign(paid) * share(paid, total, whole_part, currency);

-- At the entry's rate, or in proportion where the entry has its value from another currency than its account's.
create macro value_of_part(part, amount, value, rate, places) as case
    when rounded_product(amount, rate, places) = value then rounded_product(cast(part as decimal(18, 4)), rate, places)
    else sign(part) * share(part, abs(amount), abs(value), $currency)
end;
