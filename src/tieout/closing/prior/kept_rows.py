"""SQL for the rows that signed closes keep. One statement reads a file of them all, however many they are."""

from collections.abc import Sequence

from tieout.closing.files import CLOSES
from tieout.closing.signatures.chain import SignedClose
from tieout.engines.duck import Duck, numbered_parquet
from tieout.engines.sql import Value, literal
from tieout.sources.downloads import FOLDER

_KEPT_PATHS = dict.fromkeys(["close_name", "file_then", "kept_as"], "varchar")


def kept_rows(name: str, *closes: SignedClose) -> str:
    """The rows of each one's file of that name. `nth` numbers these closes, from 0."""
    return numbered_parquet([close.unedited(name) for close in closes], "nth")


def of_its_close(values: Sequence[Value]) -> str:
    """For a kept row, the one of these values that goes with its close."""
    return f"[{', '.join(map(literal, values))}][nth + 1]"


def with_kept_paths(name: str, *closes: SignedClose) -> str:
    """The same rows, each with the path under which its download is kept. `load_kept_paths` must have run."""
    its_close = of_its_close([close.name for close in closes])
    in_its_close = f"'{CLOSES}/' || {its_close} || '/{FOLDER}/' || file"
    path = f"if(starts_with(file, '{CLOSES}/'), file, coalesce(kept_as, {in_its_close}))"
    joined = f"{kept_rows(name, *closes)} as kept left join kept_paths on {its_close} = close_name and file = file_then"
    return f"(select kept.* replace ({path} as file) from {joined})"


def load_kept_paths(closes: Sequence[SignedClose], engine: Duck) -> None:
    rows = (
        (close.name, path.removeprefix(f"{FOLDER}/"), kept.kept_as)
        for close in closes
        for path, kept in close.files_read.items()
    )
    engine.load_rows("kept_paths", _KEPT_PATHS, {row[:2]: row for row in rows}.values())
