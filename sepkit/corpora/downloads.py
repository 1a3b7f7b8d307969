"""Where a manifest's files are: in `SEPKIT_DATA`, or downloaded with checksums into a cache."""

import hashlib
import os
import re
import tarfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import IO
from urllib.parse import unquote

import platformdirs
from tqdm import tqdm

from sepkit.corpora import transfers
from sepkit.storage import write_file

FILE_HOST, ARCHIVE_HOST = "https://raw.githubusercontent.com", "https://codeload.github.com"
# An archive holds a whole repository, but it is one request, and the host counts requests.
FILES_WORTH_AN_ARCHIVE = 200


@dataclass(frozen=True)
class CorpusFile:
    """An audio file. With a `url`, `path` is below the data folder; without, it is a local path."""

    path: str
    sha256: str
    url: str = ""

    @classmethod
    def local(cls, path: Path) -> CorpusFile:
        """Describe a file on this machine."""
        if re.search("[\ud800-\udfff]", str(path)):  # how Python holds bytes that are not UTF-8
            raise ValueError(f"no table can hold the name {str(path)!a}; rename it in UTF-8")
        return cls(str(path.resolve()), file_hash(path))


def file_hash(path: Path) -> str:
    """The SHA-256 of a file, read again only if its size or time has changed."""
    status = path.stat()
    return _file_hash(path.resolve(), status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@lru_cache(maxsize=4096)
def _file_hash(path: Path, *_stamp: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def cache_folder() -> Path:
    """`SEPKIT_CACHE`, or the system's usual place for caches."""
    return Path(os.environ.get("SEPKIT_CACHE") or platformdirs.user_cache_dir("sepkit"))


def data_folder() -> Path:
    """`SEPKIT_DATA`, which is only ever read, or else the folder that downloads go to."""
    return Path(os.environ.get("SEPKIT_DATA") or cache_folder() / "data")


def fetch(recording: CorpusFile) -> Path:
    """The checked local path of a recording, downloading it first if need be."""
    return fetch_all([recording])[0]


def fetch_all(recordings: Iterable[CorpusFile]) -> list[Path]:
    """`fetch` each. Ask for all at once, so that many files can come as one archive."""
    recordings, folder = list(recordings), data_folder()
    listed = [recording for recording in recordings if recording.url]
    if not os.environ.get("SEPKIT_DATA"):
        download(listed, folder)
    elif absent := _absent(listed, folder):
        raise OSError(
            f"{absent[0].path} is missing from SEPKIT_DATA ({folder}), or damaged; "
            "fill that folder with `sepkit data download all --to FOLDER`, or unset SEPKIT_DATA"
        )
    return [folder / file.path if file.url else Path(file.path) for file in recordings]


def is_present(recording: CorpusFile, folder: Path) -> bool:
    """Whether `folder` holds the recording, with the right checksum."""
    path = folder / recording.path
    return path.is_file() and file_hash(path) == recording.sha256


def download(recordings: Iterable[CorpusFile], folder: Path) -> None:
    """Put the recordings below `folder`, unless they are there. A bad download leaves no file."""
    absent = _absent(recordings, folder)
    if not absent:
        return
    archives: dict[str, dict[str, CorpusFile]] = {}
    for recording in absent:
        if match := re.fullmatch(rf"{FILE_HOST}/([^/]+/[^/]+)/(\w+)/(.+)", recording.url):
            repository, commit, path = match.groups()
            url = f"{ARCHIVE_HOST}/{repository}/tar.gz/{commit}"
            archives.setdefault(url, {})[unquote(path)] = recording
    with tqdm(desc="downloading", total=len(absent), unit="file", delay=5, disable=None) as bar:

        def save(recording: CorpusFile, source: IO[bytes]) -> None:
            content = source.read()
            if hashlib.sha256(content).hexdigest() != recording.sha256:
                raise transfers.TransferError("its checksum is wrong")
            write_file(folder / recording.path, content)
            bar.update()

        for url, wanted in archives.items():
            if len(wanted) >= FILES_WORTH_AN_ARCHIVE:
                with suppress(transfers.TransferError):  # what it lacks comes file by file
                    transfers.receive(url, partial(_unpack, wanted, save))
        for recording in _absent(absent, folder):
            transfers.receive(recording.url, partial(save, recording))


def _absent(recordings: Iterable[CorpusFile], folder: Path) -> list[CorpusFile]:
    return [file for file in dict.fromkeys(recordings) if not is_present(file, folder)]


def _unpack(wanted: dict[str, CorpusFile], save: Callable[..., None], stream: IO[bytes]) -> None:
    """Save the wanted files as the archive streams past. It never chooses where they go."""
    with tarfile.open(fileobj=stream, mode="r|gz") as archive:
        for member in archive:
            path = member.name.partition("/")[2]
            if path in wanted and member.isfile():
                with suppress(transfers.TransferError):  # such as a pointer to large-file storage
                    save(wanted[path], archive.extractfile(member))
                del wanted[path]
            if not wanted:
                break
