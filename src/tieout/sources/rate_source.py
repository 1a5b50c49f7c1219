"""Files of rates among the downloads. They are only opened here: `load_rates` reads them, with any others."""

from collections.abc import Sequence
from dataclasses import replace

from tieout.reading.currencies import CURRENCIES
from tieout.reading.headers import Header, check_header, plain_name
from tieout.reading.part import Part, Reading, TableFile
from tieout.settings import source_section
from tieout.sources.intake import Intake
from tieout.sources.rate_files import RatePart
from tieout.sources.schemas import rate_layouts
from tieout.sources.source import Claim, Source

_OWN, _ECB = "Exchange rates", "ECB reference rates"
_REMARKS = ("name", "currencyname", "country", "source", "note", "notes", "comment", "remark", "remarks")


class RateSource(Source):
    name = "rates"
    layouts = (_OWN, _ECB)
    holds_revenue = False

    def claim(self, file: TableFile, intake: Intake) -> Claim | None:
        header = _open(file, intake).header
        layout = _ECB if header.schema.wide_columns else _OWN
        if intake.settings_of(file).layout:
            return Claim(file, layout, len(header.candidates), tuple(column.name for column in header.missing))
        if header.is_complete and _has_only_rates(header):
            return Claim(file, layout, len(header.candidates), is_general=layout == _OWN)
        return None

    def read(self, claims: Sequence[Claim], intake: Intake) -> list[Reading]:
        """Gives no readings, as it hands over no rows."""
        for claim in claims:
            part, settings = _open(claim.file, intake), intake.settings_of(claim.file)
            check_header(part.reading.file, part.header, settings, needs_dates=True)
            part.reading.table = claim.layout
            intake.warn(*part.warnings)
            intake.rate_parts.append(RatePart(part, settings))
        return []


def _open(file: TableFile, intake: Intake) -> Part:
    settings = intake.settings_of(file)
    layouts = [replace(each, name=source_section(file.name)) for each in rate_layouts(intake.currency.code, settings)]
    return intake.files.open_part(file, layouts, settings)


def _has_only_rates(header: Header) -> bool:
    """A bank's table may have a currency and a rate too, but has more beside them."""
    if header.schema.wide_columns:
        return all(name.upper() in CURRENCIES or name == header.name_of("date") for name in header.names if name)
    used = {position for positions in header.candidates.values() for position in positions}
    others = [plain_name(name) for position, name in enumerate(header.names) if name and position not in used]
    return all(name in _REMARKS or name.endswith("rate") for name in others)


SOURCE = RateSource()
