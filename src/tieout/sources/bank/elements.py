"""The elements of an XML or SGML file, each with the line on which it starts."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from xml.parsers import expat

from tieout.errors import shown
from tieout.sources.bank.fields import UnreadError, day_in

MAX_DEPTH = 64


@dataclass(eq=False, slots=True)
class Element:
    name: str
    line: int
    text: str = ""
    currency: str = ""  # The one attribute that statements use.
    children: list["Element"] = field(default_factory=list)

    def all(self, path: str) -> list["Element"]:
        name, _, rest = path.partition("/")
        found = [child for child in self.children if child.name == name]
        return [below for child in found for below in child.all(rest)] if rest and found else found

    def first(self, *paths: str) -> "Element | None":
        return next((found for path in paths for found in self.all(path)), None)

    def texts(self, *paths: str) -> list[str]:
        return [found.text for path in paths for found in self.all(path) if found.text]

    def text_of(self, *paths: str) -> str:
        for path in paths:
            for found in self.all(path):
                if found.text:
                    return found.text
        return ""

    def one(self, *paths: str) -> "Element":
        """The element at the first of the paths that has any. There must be exactly one."""
        for path in paths:
            if len(found := self.all(path)) > 1:
                raise UnreadError(found[1].line, f"<{self.name}> has <{path}> twice")
            if found:
                return found[0]
        raise UnreadError(self.line, f"<{self.name}> has no <{paths[0]}>")

    def day(self) -> date:
        if day := day_in(self.text):
            return day
        raise UnreadError(self.line, f"{shown(self.text)} is not a date")


def has_doctype(line: int) -> UnreadError:
    return UnreadError(line, "XML with a DOCTYPE is not read", "No bank's statement has one. Download it again.")


def too_deep(line: int) -> UnreadError:
    return UnreadError(line, f"elements are nested more than {MAX_DEPTH} deep")


def read_xml(text: str, take: Callable[[Element, Element], bool]) -> None:
    """Offer each element, with its parent, as it ends. One that is taken is not kept in memory."""
    parser = expat.ParserCreate("utf-8")
    parser.buffer_text = True
    open_elements, pieces = [Element("", 1)], list[str]()

    def start(name: str, attributes: dict[str, str]) -> None:
        if len(open_elements) > MAX_DEPTH:
            raise too_deep(parser.CurrentLineNumber)
        pieces.clear()
        open_elements.append(Element(name.rpartition(":")[2], parser.CurrentLineNumber, "", attributes.get("Ccy", "")))

    def end(_: str) -> None:
        element = open_elements.pop()
        element.text = "".join(pieces).strip()
        pieces.clear()
        if not take(element, open_elements[-1]):
            open_elements[-1].children.append(element)

    def refuse_doctype(*_: object) -> None:
        raise has_doctype(parser.CurrentLineNumber)

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = pieces.append, refuse_doctype
    text = text.rstrip("\0\x1a")
    # Blank lines before the declaration are not XML. They are moved behind it, so that lines keep their numbers.
    body = text.lstrip()
    head, mark, rest = body.partition(">")
    try:
        parser.Parse(head + mark + "\n" * text.count("\n", 0, len(text) - len(body)) + rest, False)
    except expat.ExpatError as error:
        found = f"the XML is damaged at character {error.offset + 1} ({expat.ErrorString(error.code)})"
        raise UnreadError(error.lineno, found) from None
    try:
        parser.Parse("", True)
    except expat.ExpatError as error:
        raise UnreadError(error.lineno, "the file is cut short") from None
