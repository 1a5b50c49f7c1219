"""The folder of downloads: files under any names and in any folders, each with the settings that its name matches."""

from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import Any

from msgspec import structs

from tieout.errors import InputError, Problem
from tieout.manifest import real_path
from tieout.reading.part import TableFile
from tieout.settings import SourceSettings
from tieout.sources.file_names import in_name_order, is_hidden

FOLDER = "sources"

_IS_PDF, _IS_PICTURE = "it is a PDF", "it is a picture"
_PICTURES = {".png", ".jpg", ".jpeg", ".gif", ".heic", ".tif", ".tiff", ".bmp", ".webp", ".svg"}


@dataclass(frozen=True)
class Downloads:
    files: list[TableFile]
    settings: dict[str, SourceSettings]  # By each file's name.
    passed_over: dict[str, str]  # Why, by name.
    unused_patterns: list[str]

    @property
    def documents(self) -> list[str]:
        """The PDFs and pictures. They are not read, but a signed close keeps them."""
        return [name for name, why in self.passed_over.items() if why in (_IS_PDF, _IS_PICTURE)]

    def passing_over(self, reasons: Mapping[str, str]) -> "Downloads":
        files = [file for file in self.files if file.name not in reasons]
        return replace(self, files=files, passed_over={**reasons, **self.passed_over})


def find_downloads(folder: Path, by_pattern: Mapping[str, SourceSettings]) -> Downloads:
    found = Downloads([], {}, {}, list(by_pattern))
    for name in _names_in(folder, "", {real_path(folder)}) if folder.is_dir() else ():
        patterns = [pattern for pattern in by_pattern if fits_pattern(name, pattern)]
        found.unused_patterns[:] = [pattern for pattern in found.unused_patterns if pattern not in patterns]
        settings = _merged([by_pattern[pattern] for pattern in patterns])
        if reason := _why_passed_over(PurePosixPath(name), settings):
            found.passed_over[name] = reason
        else:
            found.files.append(TableFile(name, folder / name, settings.sheet))
            found.settings[name] = settings
    return found


def settings_for(name: str, by_pattern: Mapping[str, SourceSettings], usual: SourceSettings) -> SourceSettings:
    """The settings of a file that is named on the command line, whose path may start anywhere."""
    parts = PurePosixPath(name).parts
    tails = ["/".join(parts[start:]) for start in range(len(parts))]
    fitting = [
        settings for pattern, settings in by_pattern.items() if any(fits_pattern(tail, pattern) for tail in tails)
    ]
    return _merged([usual, *fitting])


def download_of(file: str, names: Container[str]) -> str | None:
    """Which of these downloads is that file, or has it as a sheet or as a member of a zip."""
    starts = [file[:at] for at, character in enumerate(file) if character in "/["]
    return next((name for name in (file, *reversed(starts)) if name in names), None)


def _names_in(folder: Path, prefix: str, above: set[Path]) -> Iterator[str]:
    """The names of all files below a folder. A hidden folder is given as one name, and is not entered."""
    for entry in in_name_order(path.name for path in folder.iterdir()):
        path = folder / entry
        if _is_hidden(entry) or not real_path(path).is_dir():
            yield prefix + entry
        elif real_path(path) in above:
            raise InputError(Problem(prefix + entry, "is a link to a folder that holds it", "Remove the link."))
        else:
            yield from _names_in(path, f"{prefix}{entry}/", above | {real_path(path)})


def _is_hidden(entry: str) -> bool:
    """Whether a download is hidden. A name that starts with _ may be anyone's choice here."""
    return entry == "__MACOSX" or (is_hidden(entry) and not entry.startswith("_"))


def fits_pattern(name: str, pattern: str) -> bool:
    """Whether the pattern fits, in any letter case, the file's path, one of its folders, or its own name.

    One that starts with ./ does not fit the own name of a file in another folder.
    """
    path, pattern = PurePosixPath(name.casefold()), pattern.casefold().replace("\\", "/").removesuffix("/")
    spellings = [str(path), *map(str, path.parents[:-1]), *([] if pattern.startswith("./") else [path.name])]
    pattern = pattern.removeprefix("./").removeprefix(f"{FOLDER}/")
    return any(spelling == pattern or fnmatchcase(spelling, pattern) for spelling in spellings)


def _merged(matching: list[SourceSettings]) -> SourceSettings:
    """The settings of several patterns as one. Where they set the same key, the later wins."""
    unset = structs.asdict(SourceSettings())
    given: dict[str, Any] = {}
    for settings in matching:
        given |= {key: value for key, value in structs.asdict(settings).items() if value != unset[key]}
    return SourceSettings(**given)


def _why_passed_over(path: PurePosixPath, settings: SourceSettings) -> str | None:
    if settings.ignore:
        return "the settings ignore it"
    if _is_hidden(path.name):
        return "it is hidden"
    ending = path.suffix.lower()
    return _IS_PDF if ending == ".pdf" else _IS_PICTURE if ending in _PICTURES else None
