"""A place in a list that is being read. The store keeps it, and needs none of the transport to do so."""

from msgspec import Struct


class Bookmark(Struct, frozen=True):
    """Where a read has got to. Sweeps are numbered upward from 1, and `first_sweep` began the current pass."""

    first_sweep: int = 1
    sweep: int = 1
    offset: int = 0

    def next_pass(self) -> "Bookmark":
        return Bookmark(self.sweep + 1, self.sweep + 1)
