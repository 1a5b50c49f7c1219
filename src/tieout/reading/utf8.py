"""A text file, however it is packed and encoded, as plain UTF-8."""

import codecs
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from tieout.encoding import detect_encoding
from tieout.errors import InputError, Location, Problem
from tieout.reading.unpack import unpack
from tieout.settings import setting_advice

_BLOCK = 2**18
_BINARY_STARTS = (b"PK\3\4", b"\xd0\xcf\x11\xe0", b"PAR1", b"\x1f\x8b", b"%PDF")
_TITLES = {"ascii": "UTF-8", "utf-8": "UTF-8", "utf-8-sig": "UTF-8", "cp1252": "Windows-1252"}
_TITLES |= dict.fromkeys(["utf-16", "utf-16-le", "utf-16-be"], "UTF-16")
_LOCAL_ENCODINGS = [f"windows-{number}" for number in (1250, 1251, 1253, 1254, 1255, 1256, 1257)]
_LOCAL_ENCODINGS += ["cp932", "gb18030", "cp949", "big5"]
_UTF8_LETTER = re.compile(rb"\xc3[\x80-\xbf]|\xe2[\x80\x82][\x80-\xbf]")


def as_utf8(
    path: Path, name: str, section: str, encoding: str | None, scratch_file: Callable[[], Path]
) -> tuple[Path, str]:
    """The text as a UTF-8 file, which is the file itself where it can be, and the encoding that it had.

    `encoding` is the setting of that name in `section` of tieout.toml.
    """
    if path.suffix.lower() in (".gz", ".zip"):
        path = unpack(path, name, scratch_file())
    with path.open("rb") as file:
        if file.read(4).startswith(_BINARY_STARTS):
            raise InputError(Problem(name, "is not a text file", "Unpack it, or save it as CSV or .xlsx."))
    codec = codecs.lookup(encoding).name if encoding else detect_encoding(_blocks(path))
    title = _TITLES.get(codec, codec)
    texts = _decoded(path, name, codec, section, is_detected=not encoding)
    if title != "UTF-8":
        copy = scratch_file()
        with copy.open("w", encoding="utf-8", newline="") as file:
            file.writelines(texts)
        return copy, title
    if encoding or codec != "ascii":
        for _ in texts:  # Nothing needs copying, but all of it must decode.
            pass
    return path, title


def _blocks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while block := file.read(_BLOCK) + file.readline(_BLOCK):
            yield block


def _decoded(path: Path, name: str, codec: str, section: str, *, is_detected: bool) -> Iterator[str]:
    decoder, line, block = codecs.getincrementaldecoder(codec)(), 1, b""
    try:
        for block in _blocks(path):
            if is_detected and codec == "cp1252" and not block.isascii():
                _refuse_utf8(block)
            text = decoder.decode(block)
            line += text.count("\n")
            yield text
        yield decoder.decode(b"", final=True)
    except UnicodeError as error:
        line += error.object[: error.start].count(b"\n") if isinstance(error, UnicodeDecodeError) else 0
        found = f"the text is not all {'UTF-8, UTF-16 or Windows-1252' if is_detected else codec}"
        advice = setting_advice(section, "encoding", _likeliest_encoding(block))
        remedy = f"Save the file as UTF-8, or name its encoding. {advice}"
        raise InputError(Problem.at(Location(name, line), found, remedy)) from None


def _likeliest_encoding(block: bytes) -> str:
    """One to suggest, under which the block can be read."""
    import chardet  # Here, because it is slow to load.

    fitting = [name for name in _LOCAL_ENCODINGS if "\ufffd" not in block.decode(name, errors="replace")]
    by_codec = {codecs.lookup(name).name: name for name in fitting or _LOCAL_ENCODINGS}
    first = next(iter(by_codec))
    likeliest = chardet.detect(block, include_encodings=list(by_codec), no_match_encoding=first)["encoding"]
    return by_codec.get(codecs.lookup(likeliest or first).name, by_codec[first])


def _refuse_utf8(block: bytes) -> None:
    """Fail at a letter in UTF-8. A file joined from two encodings decodes as Windows-1252, and a name becomes two."""
    if letter := _UTF8_LETTER.search(block):
        block.decode()  # If the join is in this block, this fails at it.
        raise UnicodeDecodeError("cp1252", block, letter.start(), letter.end(), "a letter in UTF-8")
