"""Reading lines, and writing files and folders so that a failure leaves nothing half done."""

import lzma
import os
import secrets
import shutil
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from xopen import xopen

from sortal.errors import SortalError

MAX_LINE_CHARACTERS = 100_000_000
STANDARD_STREAM = "-"
COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")

PathLike = str | os.PathLike[str]
Lines = Iterator[tuple[int, str]]


def display_name(path: PathLike) -> str:
    return "standard input" if path == STANDARD_STREAM else os.fspath(path)


def plain_suffix(path: PathLike) -> str:
    """The suffix under any compression: ".csv" for names.CSV.gz."""
    name = Path(os.fspath(path).lower())
    return (name.with_suffix("") if name.suffix in COMPRESSED_SUFFIXES else name).suffix


def files_under(path: PathLike) -> list[PathLike]:
    """A file itself, or all the files below a folder, in order. Hidden ones are not data."""
    if not os.path.isdir(path):
        return [path]
    below = (it.relative_to(path) for it in Path(path).rglob("*") if it.is_file())
    visible = sorted(it for it in below if not any(part.startswith(".") for part in it.parts))
    if not visible:
        raise SortalError(f"{path}: the folder has no files.")
    return [Path(path, it) for it in visible]


def check_inputs(inputs: Iterable[PathLike], output: PathLike) -> None:
    """Refuse at once an input that is missing, or that writing the output would replace."""
    for path in (file for it in inputs if it != STANDARD_STREAM for file in files_under(it)):
        if not os.path.exists(path):
            raise SortalError(f"{path}: No such file or directory.")
        if os.path.isfile(output) and os.path.samefile(path, output):
            raise SortalError(f"{output} is also an input, and would be lost. Give another output.")


def read_lines(path: PathLike) -> Lines:
    """Numbered lines of a UTF-8 file, compressed or not, with their line endings."""
    name, number = display_name(path), 0
    try:
        source = open(os.dup(0) if path == STANDARD_STREAM else path, "rb")  # noqa: SIM115
        with (
            source,
            xopen(
                source, "rt", threads=0, encoding="utf-8-sig", errors="surrogateescape", newline=""
            ) as stream,
        ):
            while line := stream.readline(MAX_LINE_CHARACTERS):
                number += 1
                _check_line(line, name, number)
                yield number, line
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise SortalError(f"{name}: {error.strerror}.") from None
    except Exception as error:
        # Each decompressor has an error class of its own.
        damage = (OSError, EOFError, zlib.error, lzma.LZMAError)
        if not isinstance(error, damage) and not _from_decompressor(error):
            raise
        raise SortalError(
            f"{name}: the file is cut off or damaged after line {number} ({error}).\n"
            "Download or compress it again."
        ) from None


def _from_decompressor(error: Exception) -> bool:
    return any(word in type(error).__module__ for word in ("isal", "zlib", "zstd"))


def _check_line(line: str, name: str, number: int) -> None:
    if len(line) == MAX_LINE_CHARACTERS:
        raise SortalError(
            f"{name}, line {number}: the line is over {MAX_LINE_CHARACTERS:,} characters.\n"
            "Write one record a line."
        )
    try:
        if "\0" not in line and (line.isascii() or line.encode()):
            return
    except UnicodeEncodeError:
        pass
    raise SortalError(
        f"{name}, line {number}: this is not UTF-8 text.\n"
        "Save the file as UTF-8, or a spreadsheet as CSV in UTF-8."
    )


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Give a scratch path, and move the file or folder made there to `path` on success."""
    target = Path(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = target.with_name(f".unfinished-{secrets.token_hex(4)}-{target.name}")
    try:
        yield scratch
        if target.exists():
            shutil.copymode(target, scratch)
        if scratch.is_dir() and target.is_dir():
            _swap_folder(scratch, target)
        else:
            scratch.replace(target)
    finally:
        if scratch.is_dir():
            shutil.rmtree(scratch)
        scratch.unlink(missing_ok=True)


def _swap_folder(new: Path, target: Path) -> None:
    previous = target.with_name(f"{target.name}.previous-{secrets.token_hex(4)}")
    try:
        target.rename(previous)
        new.rename(target)
    finally:
        if target.exists():
            shutil.rmtree(previous, ignore_errors=True)
        else:
            previous.rename(target)


@contextmanager
def open_output(path: PathLike) -> Iterator[IO[bytes]]:
    """A binary stream to standard output or a file, which is compressed if its suffix says so."""
    if path == STANDARD_STREAM:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif os.path.isdir(path):
        raise SortalError(f"{path} is a folder. Give the name of a file to write.")
    elif os.path.exists(path) and not os.path.isfile(path):  # /dev/null or a named pipe
        with open(path, "wb") as device:
            yield device
    else:
        with replacing(path) as scratch, xopen(scratch, "wb", threads=0) as stream:
            yield stream
