"""The commands of the billing book."""


def extract() -> None:
    raise NotImplementedError


def sandbox() -> None:
    raise NotImplementedError
