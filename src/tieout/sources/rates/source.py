"""Files of rates among the downloads. They are only opened here: `load_rates` reads them, with any others."""

from collections.abc import Sequence
from dataclasses import replace

from tieout.currencies import CURRENCIES
from tieout.reading.headers import Header, plain_name
from tieout.reading.part import Reading, TableFile
from tieout.reading.schema import DOWNLOAD, Schema
from tieout.sources.download_tables import open_download
from tieout.sources.intake import Intake
from tieout.sources.rates.files import RatePart
from tieout.sources.source import Claim, Source
from tieout.sources.tables.schemas import rate_layouts

_OWN, _ECB = "Exchange rates", "ECB reference rates"
_REMARKS = ("name", "currencyname", "country", "source", "note", "notes", "comment", "remark", "remarks")


class RateSource(Source):
    name = "rates"
    layouts = (_OWN, _ECB)

    def identify(self, file: TableFile, intake: Intake) -> Claim | None:
        header = intake.files.open_part(file, _schemas(file, intake), intake.settings_of(file)).header
        layout = _ECB if header.schema.wide_columns else _OWN
        if intake.settings_of(file).layout:
            return Claim(file, layout, len(header.candidates), header.missing_names)
        if header.is_complete and _has_only_rates(header):
            return Claim(file, layout, len(header.candidates), is_general=layout == _OWN)
        return None

    def extract(self, claims: Sequence[Claim], intake: Intake) -> list[Reading]:
        """Open the files for `load_rates`. That hands over no rows, and so gives no readings."""
        for claim in claims:
            settings = intake.settings_of(claim.file)
            part = open_download(claim.file, claim.layout, _schemas(claim.file, intake), settings, intake)
            intake.rate_parts.append(RatePart(part, settings))
        return []


def _schemas(file: TableFile, intake: Intake) -> list[Schema]:
    return [replace(schema, name=DOWNLOAD) for schema in rate_layouts(intake.currency.code, intake.settings_of(file))]


def _has_only_rates(header: Header) -> bool:
    """Whether the header has little but rates. A bank's table may have a currency and a rate too, among more."""
    if header.schema.wide_columns:
        return all(name.upper() in CURRENCIES or name == header.name_of("date") for name in header.names if name)
    used = {position for positions in header.candidates.values() for position in positions}
    others = [plain_name(name) for position, name in enumerate(header.names) if name and position not in used]
    return all(name in _REMARKS or name.endswith("rate") for name in others)


SOURCE = RateSource()
