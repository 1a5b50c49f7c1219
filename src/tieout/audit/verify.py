"""Are a folder's outputs what their runs wrote, from inputs that have not changed since?"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from tieout import progress
from tieout.audit.saved import RunDetails, run_folders
from tieout.audit.saved_close import has_close
from tieout.closing import files as close_files
from tieout.closing.signatures.chain import SignedClose, broken_links, signed_closes
from tieout.closing.signatures.register import losses_in_words, signed_outputs
from tieout.errors import InputError, Problem, disk_errors
from tieout.manifest import (
    SUFFIX,
    Manifest,
    manifest_path,
    read_manifest,
    real_path,
    relative,
    sha256_if_present,
    typed_part,
)
from tieout.reading.folders import LocalFolder
from tieout.reconciliation.files import METRICS, WORKBOOK
from tieout.settings import Settings
from tieout.sources import downloads
from tieout.sources.downloads import find_downloads
from tieout.sources.tables import imported
from tieout.sources.tables.finder import find_table, has_table
from tieout.sources.tables.schemas import TABLES

# Files that people act on, and that so must never lie in a folder unvouched for.
_VOUCHED = (
    "book_extract.json",
    "book_extract.xlsx",
    METRICS,
    WORKBOOK,
    "bill_to_cash.csv",
    close_files.SUMMARY,
    close_files.JOURNAL,
    close_files.SIGNATURE,
)


@dataclass(frozen=True)
class VerifyResult:
    manifests: list[Path]
    findings: list[str]  # Empty when all is well.
    not_checked: list[str]  # Inputs that were never files.


def verify(folder: str | Path, *, max_age: timedelta | None = None) -> VerifyResult:
    """Check every manifest in a folder of outputs or in a workspace, and a workspace's chain of signed closes.

    Each finding names its file.
    """
    root, result = Path(folder), VerifyResult([], [], [])
    with disk_errors():
        for outputs in run_folders(root):
            _verify_folder(outputs, result, max_age)
        chain = _verify_signed_closes(root, result)
        drafts = [draft for draft in sorted(root.glob("out/*/")) if has_close(draft)]
        latest = max(drafts, key=lambda draft: manifest_path(draft, close_files.JOB).stat().st_mtime_ns, default=None)
        for draft in drafts:
            # Downloads pile up after a month is signed, and its own copies of them are what counts.
            has_own_inputs = draft.name not in [close.name for close in chain] and draft not in signed_outputs(root)
            _verify_folder(draft, result, max_age if draft == latest else None, checks_inputs=has_own_inputs)
    if not result.manifests and not result.findings:
        raise InputError(Problem(str(folder), "holds no manifest", "Name a folder that a tieout job wrote to."))
    return result


def _verify_folder(
    folder: Path, result: VerifyResult, max_age: timedelta | None, *, checks_inputs: bool = True
) -> None:
    listed: set[str] = set()
    for path in sorted(folder.glob(f"*{SUFFIX}")):
        result.manifests.append(path)
        try:
            manifest = read_manifest(path)
            listed.update(manifest.outputs)
            result.findings.extend(_findings_in_outputs(path, manifest, max_age))
            result.findings.extend(_findings_in_inputs(path, manifest) if checks_inputs else ())
            for table in typed_part(manifest.details, RunDetails, path).not_hashed:
                result.not_checked.append(f"{path}: {table} was given from Python, so it cannot be checked.")
        except InputError as error:
            result.findings.extend(map(str, error.problems))
    strays = [folder / name for name in _VOUCHED if name not in listed and (folder / name).exists()]
    result.findings.extend(f"{path}: no manifest lists it, so it is from another run." for path in strays)


def _verify_signed_closes(root: Path, result: VerifyResult) -> list[SignedClose]:
    for folder in sorted(root.glob(f"{close_files.CLOSES}/[!.]*/")):
        if has_close(folder) or (folder / close_files.SIGNATURE).exists():
            _verify_folder(folder, result, None)
    try:
        chain = signed_closes(root)
        losses = list(losses_in_words(root))
    except InputError as error:
        result.findings.extend(str(problem) for problem in error.problems if str(problem) not in result.findings)
        return []
    result.findings.extend([*broken_links(chain), *losses])
    return chain


def _findings_in_outputs(path: Path, manifest: Manifest, max_age: timedelta | None) -> Iterator[str]:
    folder = path.parent
    for done, (name, digest) in enumerate(manifest.outputs.items()):
        progress.report("Checking outputs", done, len(manifest.outputs))
        if (found := sha256_if_present(folder / name)) != digest:
            yield f"{folder / name}: {'was edited, or is from another run' if found else 'is missing'}."
    age = datetime.now(UTC) - manifest.started_at.astimezone(UTC)
    if max_age is not None and age > max_age:
        age = timedelta(seconds=int(age.total_seconds()))
        yield f"{path}: the {manifest.job} run is {age} old, and {max_age} is allowed."


def _findings_in_inputs(path: Path, manifest: Manifest) -> Iterator[str]:
    folder = path.parent
    for done, (name, expected) in enumerate(manifest.inputs.items()):
        progress.report("Checking inputs", done, len(manifest.inputs))
        if (found := sha256_if_present(folder / name)) != expected:
            change = "is gone" if not found else "has changed" if expected else "has appeared"
            yield f"{real_path(folder / name)}: this input {change} since the {manifest.job} run."
    details = typed_part(manifest.details, RunDetails, path)
    if details.input_dir and (folder / details.input_dir).is_dir():
        yield from _findings_in_tables(path, manifest, folder / details.input_dir)
    if details.workspace:
        yield from _files_that_appeared(path, manifest, folder / details.workspace)


def _files_that_appeared(path: Path, manifest: Manifest, root: Path) -> Iterator[str]:
    """Name the files that a close would read now, and did not."""
    settings, tables = typed_part(manifest.settings, Settings, path), LocalFolder(root / "in")
    files = find_downloads(root / downloads.FOLDER, settings.sources).files
    for schema in TABLES if (root / "in").is_dir() else ():
        if has_table(tables, schema.name, settings.table(schema.name)):
            files += find_table(tables, schema.name, settings.table(schema.name)).files
    for file in files:
        if file.path and relative(file.path, path.parent) not in manifest.inputs:
            yield f"{real_path(file.path)}: this input has appeared since the {manifest.job} run."


def _findings_in_tables(path: Path, manifest: Manifest, tables: Path) -> Iterator[str]:
    def digest_as_read(name: str) -> str | None:
        return manifest.inputs.get(relative(tables / name, path.parent))

    settings = typed_part(manifest.settings, Settings, path)
    given = typed_part(manifest.details, RunDetails, path).not_hashed
    for schema in (schema for schema in TABLES if schema.name not in given):
        for file in find_table(LocalFolder(tables), schema.name, settings.table(schema.name)).files:
            if relative(tables / file.name, path.parent) not in manifest.inputs:
                yield f"{real_path(tables / file.name)}: this input has appeared since the {manifest.job} run."
    record = imported.read_import_record(tables)
    if record and digest_as_read(imported.MANIFEST) == sha256_if_present(tables / imported.MANIFEST):
        for name in record.changed_tables({tables / name: digest_as_read(name) for name in record.digests}):
            yield f"{real_path(tables / name)}: was edited or replaced between the import and the {manifest.job} run."
