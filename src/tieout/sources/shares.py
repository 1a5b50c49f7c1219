"""A part of one total as a part of another."""


def share(part: str, of_total: str, other_total: str) -> str:
    """SQL for its size, to the cent. It works in whole numbers, since DuckDB would divide decimals as floats."""
    return f"""
        case
            when {of_total} = {other_total} then abs({part})
            when abs({part}) = {of_total} then {other_total}
            else 0.01 * cast(
                (2 * abs({whole(part)} * {whole(other_total)}) + 100 * abs({whole(of_total)}))
                // (200 * nullif(abs({whole(of_total)}), 0))
                as decimal(18, 0)
            )
        end
    """


def whole(amount: str) -> str:
    """SQL for an amount in ten-thousandths."""
    return f"cast(cast({amount} as decimal(38, 4)) * 10000 as hugeint)"
