"""Bytes to text, for every file that a person may have saved."""

import codecs
from collections.abc import Iterable
from itertools import islice

_USUAL_ENCODINGS = ["utf-8", "utf-8-sig", "cp1252"]
_UTF16 = ["utf-16", "utf-16-le", "utf-16-be"]
_SAMPLE_LINES = 200


def detect_encoding(blocks: Iterable[bytes]) -> str:
    """Python's name for the encoding of a file, given as blocks of whole lines.

    Only lines that are not ASCII say anything, and the first of them may come late in a large file.
    """
    lines = (line for block in blocks if not _is_ascii(block) for line in block.splitlines(keepends=True))
    sample = b"".join(islice((line for line in lines if not _is_ascii(line)), _SAMPLE_LINES))
    if not sample:
        return "ascii"
    if b"\0" not in sample and sample.decode(errors="ignore").encode() == sample:
        return "utf-8-sig" if sample.startswith(codecs.BOM_UTF8) else "utf-8"
    import chardet  # Here, because it is slow to load, and most files are UTF-8.

    # UTF-16 has a mark or many NULs. chardet would take one stray NUL for it, and read the header as Chinese.
    may_be_utf16 = sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or sample.count(0) > len(sample) // 10
    candidates = _USUAL_ENCODINGS + _UTF16 if may_be_utf16 else _USUAL_ENCODINGS
    name = codecs.lookup(chardet.detect(sample, include_encodings=candidates)["encoding"] or "utf-8").name
    if name in ("utf-16-le", "utf-16-be"):  # chardet gives the wrong byte order for rows that are mostly digits.
        return "utf-16-be" if sample[::2].count(0) > sample[1::2].count(0) else "utf-16-le"
    return name


def decode_text(data: bytes) -> str:
    """The text of a small file. Raises UnicodeDecodeError if it is not all in one encoding."""
    return data.decode(detect_encoding([data]))


def _is_ascii(data: bytes) -> bool:
    return data.isascii() and b"\0" not in data  # With NULs it may be UTF-16.
