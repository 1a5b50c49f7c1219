"""What it takes to be a source of downloaded files: to know its own, and to read them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from tieout.reading.part import Reading, TableFile
from tieout.sources.intake import Intake

CERTAIN = 1000
"""The evidence for a file that is no table, and has the marks of its format."""


@dataclass(frozen=True)
class Claim:
    """A source's word that a file is its own, or nearly."""

    file: TableFile
    layout: str  # Its title, such as "Stripe payments".
    evidence: int  # How much of the file was recognised. Of several claims, the one with most wins.
    lacks: tuple[str, ...] = ()  # With any, the file only resembles the layout.
    is_general: bool = False  # The layout is a kind of table, not one vendor's, and so yields to any that is named.
    is_last_resort: bool = False  # In spite of what it lacks, it is tried if the file resembles nothing else.


class Source(ABC):
    name: str  # One word in lower case. A shop's gateway that has it in its name is this processor.
    layouts: Sequence[str]
    name_at_the_bank: str | None = None  # A pattern, in lower case, for what a bank calls this processor.
    download_with_balances: str | None = None  # What to ask for where a processor's files state no balance.
    download_with_payouts: str | None = None  # And where they do not state a payout's amount.
    may_be_certain = False  # Those that may are asked first, which spares the others a search for a header.

    @abstractmethod
    def identify(self, file: TableFile, intake: Intake) -> Claim | None:
        """Judge a file by its content, never by its name."""

    @abstractmethod
    def extract(self, claims: Sequence[Claim], intake: Intake) -> list[Reading]:
        """Give the intake every row of all its files: as an entry or a document, or as left with a reason."""
