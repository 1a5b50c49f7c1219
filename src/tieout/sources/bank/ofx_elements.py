"""The elements of an OFX file. In its SGML form only those that hold others are closed."""

import html
import re

from tieout.sources.bank.elements import MAX_DEPTH, Element, has_doctype, too_deep
from tieout.sources.bank.fields import UnreadError, last_line, not_a_statement

# Any other element is kept as a value in the nearest of these, so that an empty one cannot swallow what follows it.
_GROUPS = {
    "OFX", "STMTRS", "CCSTMTRS", "BANKACCTFROM", "CCACCTFROM", "BANKTRANLIST", "STMTTRN", "STMTTRNP",
    "LEDGERBAL", "AVAILBAL", "BANKACCTTO", "CCACCTTO",
}  # fmt: skip
_PLACES_OF_LINES = (["OFX", "STMTRS", "BANKTRANLIST"], ["OFX", "CCSTMTRS", "BANKTRANLIST"])
_MARKUP = re.compile(
    r"<(?:(?P<end>/)?(?P<name>[A-Za-z][\w.:-]{0,99})(?:\s+xmlns[^<>]*|\s*)(?P<empty>/)?>"
    r"|!\[CDATA\[(?P<data>.*?)(?:\]\]>|\Z)|!--.*?(?:-->|\Z)|(?P<doctype>!DOCTYPE))",
    re.DOTALL,
)
_ENTITY = re.compile("&(#[0-9]{1,7}|#x[0-9A-Fa-f]{1,6}|[A-Za-z]{2,8});")


def read_elements(text: str) -> Element:
    """An element that holds the file's <OFX>, or each of them where downloads were joined."""
    groups, value = [Element("", 1)], None
    line, position, unclosed = 1, 0, 0
    for markup in _MARKUP.finditer(text):
        before, name = text[position : markup.start()], (markup["name"] or "").upper()
        line += before.count("\n")
        if value:
            value.text += _ENTITY.sub(lambda entity: html.unescape(entity[0]), before) + (markup["data"] or "")
        if markup["doctype"]:
            raise has_doctype(line)
        if name:
            if value:
                value.text = value.text.strip()
            unclosed = 0 if markup["end"] or markup["empty"] or (value and value.text) else unclosed + 1
            if max(unclosed, len(groups)) > MAX_DEPTH:
                raise too_deep(line)
            value = _follow(Element(name, line), groups, is_end=bool(markup["end"]), is_empty=bool(markup["empty"]))
        line, position = line + markup[0].count("\n"), markup.end()
    if len(groups) > 1:
        raise UnreadError(last_line(text), f"the file is cut short: <{groups[-1].name}> is not closed")
    return groups[0]


def _follow(tag: Element, groups: list[Element], *, is_end: bool, is_empty: bool) -> Element | None:
    """Open or close a group, or else give the value that the tag starts."""
    if is_end:
        if tag.name in _GROUPS:
            if groups[-1].name != tag.name:
                inside = f"<{groups[-1].name}> of line {groups[-1].line} is open" if groups[1:] else "nothing is open"
                raise UnreadError(tag.line, f"</{tag.name}> stands where {inside}")
            groups.pop()
        return None
    if tag.name == "INVSTMTRS":
        raise not_a_statement(tag.line, "a statement of investments", "the cash account's statement")
    if tag.name == "TRNAMT" and groups[-1].name not in ("STMTTRN", "STMTTRNP"):
        raise UnreadError(tag.line, "<TRNAMT> stands outside a line (<STMTTRN>)")
    if tag.name == "STMTTRN" and [group.name for group in groups[1:]] not in _PLACES_OF_LINES:
        raise UnreadError(tag.line, "<STMTTRN> stands outside a statement's <BANKTRANLIST>")
    groups[-1].children.append(tag)
    if tag.name in _GROUPS and not is_empty:
        if any(group.name == tag.name for group in groups):
            raise UnreadError(tag.line, f"<{tag.name}> starts, but the one above is not closed")
        groups.append(tag)
    return None if is_empty or tag.name in _GROUPS else tag
