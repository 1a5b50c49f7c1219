"""Are a folder's outputs what their runs wrote, from inputs that have not changed since?"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from tieout.errors import InputError, Problem, disk_errors
from tieout.manifest import SUFFIX, Manifest, read_manifest, real_path, relative, sha256_if_present, typed_part
from tieout.proof.saved import RunDetails, run_folders
from tieout.reading.folders import LocalFolder
from tieout.revenue.files import METRICS, WORKBOOK
from tieout.settings import Settings
from tieout.sources import imported
from tieout.sources.finder import find_table
from tieout.sources.schemas import TABLES

# Files that people act on, and that so must never lie in a folder unvouched for.
_VOUCHED = ("book_extract.json", "book_extract.xlsx", METRICS, WORKBOOK, "bill_to_cash.csv")


@dataclass(frozen=True)
class VerifyResult:
    manifests: list[Path]
    findings: list[str]  # Empty when all is well.


def verify(folder: str | Path, *, max_age: timedelta | None = None) -> VerifyResult:
    """Check every manifest in a folder of outputs, or in a workspace's. Each finding names its file."""
    manifests: list[Path] = []
    findings: list[str] = []
    with disk_errors():
        for each in run_folders(Path(folder)):
            listed: set[str] = set()
            for path in sorted(each.glob(f"*{SUFFIX}")):
                manifests.append(path)
                try:
                    manifest = read_manifest(path)
                    listed.update(manifest.outputs)
                    findings += _findings(path, manifest, max_age)
                except InputError as error:
                    findings += map(str, error.problems)
            strays = [each / name for name in _VOUCHED if name not in listed and (each / name).exists()]
            findings += [f"{path}: no manifest lists it, so it is from another run." for path in strays]
    if not manifests and not findings:
        raise InputError(Problem(str(folder), "holds no manifest", "Name a folder that a tieout job wrote to."))
    return VerifyResult(manifests, findings)


def _findings(path: Path, manifest: Manifest, max_age: timedelta | None) -> Iterator[str]:
    folder = path.parent
    for name, digest in manifest.outputs.items():
        if (found := sha256_if_present(folder / name)) != digest:
            yield f"{folder / name}: {'was edited, or is from another run' if found else 'is missing'}."
    for name, expected in manifest.inputs.items():
        if (found := sha256_if_present(folder / name)) != expected:
            change = "is gone" if not found else "has changed" if expected else "has appeared"
            yield f"{real_path(folder / name)}: this input {change} since the {manifest.job} run."
    input_dir = typed_part(manifest.details, RunDetails, path).input_dir
    if input_dir and (folder / input_dir).is_dir():
        yield from _findings_in_tables(path, manifest, folder / input_dir)
    age = datetime.now(UTC) - manifest.started_at.astimezone(UTC)
    if max_age is not None and age > max_age:
        age = timedelta(seconds=int(age.total_seconds()))
        yield f"{path}: the {manifest.job} run is {age} old, and {max_age} is allowed."


def _findings_in_tables(path: Path, manifest: Manifest, tables: Path) -> Iterator[str]:
    def digest_as_read(name: str) -> str | None:
        return manifest.inputs.get(relative(tables / name, path.parent))

    settings = typed_part(manifest.settings, Settings, path)
    for schema in TABLES:
        for file in find_table(LocalFolder(tables), schema.name, settings.table(schema.name)).files:
            if relative(tables / file.name, path.parent) not in manifest.inputs:
                yield f"{real_path(tables / file.name)}: this input has appeared since the {manifest.job} run."
    record = imported.read_import_record(tables)
    if record and digest_as_read(imported.MANIFEST) == sha256_if_present(tables / imported.MANIFEST):
        for name in record.changed_tables({tables / name: digest_as_read(name) for name in record.digests}):
            yield f"{real_path(tables / name)}: was edited or replaced between the import and the {manifest.job} run."
