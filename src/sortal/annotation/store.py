"""The SQLite file that holds a collection: its plan, its mentions and every answer."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec

from sortal.annotation.plan import Plan
from sortal.errors import SortalError
from sortal.files import PathLike, replacing
from sortal.taxonomy import Taxonomy

FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"Srtl")

# Lists and objects are JSON text.
_SCHEMA = f"""
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE plan (settings TEXT NOT NULL);
CREATE TABLE types (name TEXT PRIMARY KEY, description TEXT NOT NULL, related TEXT NOT NULL);
CREATE TABLE records (id INTEGER PRIMARY KEY, content TEXT NOT NULL, spans INTEGER NOT NULL);
CREATE TABLE mentions (
    id INTEGER PRIMARY KEY,  -- in the order of asking
    record INTEGER NOT NULL REFERENCES records,
    content TEXT NOT NULL,
    suggestions TEXT NOT NULL,
    round INTEGER DEFAULT 1,  -- 1 or 2, then NULL
    ballot TEXT,  -- round two's types and checks
    outcome TEXT  -- answered, marked_as_errors, left_with_no_type or checks_disputed
);
CREATE INDEX open_mentions ON mentions (id) WHERE round IS NOT NULL;
CREATE TABLE annotators (name TEXT PRIMARY KEY, token TEXT NOT NULL UNIQUE);
CREATE TABLE claims (
    annotator TEXT PRIMARY KEY REFERENCES annotators,
    mention INTEGER NOT NULL REFERENCES mentions,
    round INTEGER NOT NULL,
    expires REAL NOT NULL
);
CREATE TABLE answers (
    mention INTEGER NOT NULL REFERENCES mentions,
    round INTEGER NOT NULL,
    annotator TEXT NOT NULL REFERENCES annotators,
    types TEXT NOT NULL,
    error INTEGER NOT NULL,
    standing TEXT NOT NULL,  -- counted, late or failed
    PRIMARY KEY (mention, round, annotator)
);
"""


class StoreError(SortalError):
    """The file cannot be read or written."""


@contextmanager
def creating(path: PathLike) -> Iterator[sqlite3.Connection]:
    """Empty tables to fill. The file appears when they are full, for its owner alone to read."""
    with replacing(path) as scratch:
        scratch.touch(0o600)
        with closing(sqlite3.connect(scratch)) as database, database:
            database.executescript(_SCHEMA)
            yield database
        check_is_new(path)


def check_is_new(path: PathLike) -> None:
    if Path(path).exists():
        raise SortalError(f"{path} exists, and may hold answers. Give a new name for the store.")


class Store:
    """Safe to share between threads and processes: each transaction has its own connection."""

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        if not self.path.is_file():
            raise SortalError(
                f"{path}: there is no such store. `sortal annotate create` makes one."
            )
        with self.transaction() as database:
            self._check_format(database)
            [settings] = database.execute("SELECT settings FROM plan").fetchone()
            types = database.execute("SELECT * FROM types").fetchall()
        self.plan = msgspec.json.decode(settings, type=Plan)
        descriptions = {it["name"]: it["description"] for it in types}
        self.taxonomy = Taxonomy(descriptions, descriptions)
        self.related: dict[str, list[str]] = {it["name"]: json.loads(it["related"]) for it in types}

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        """Writers take turns, and what one wrote is on the disk when its block ends."""
        address = f"{self.path.resolve().as_uri()}?mode=rw"
        try:
            with closing(sqlite3.connect(address, 30, uri=True)) as database, database:
                database.row_factory = sqlite3.Row
                database.execute("PRAGMA synchronous = EXTRA")
                database.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                yield database
        except sqlite3.DatabaseError as error:
            action = "written" if write else "read as an annotation store"
            raise StoreError(f"{self.path} cannot be {action}: {error}.") from None

    def _check_format(self, database: sqlite3.Connection) -> None:
        if database.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
            raise StoreError(f"{self.path} is not an annotation store.")
        if (version := database.execute("PRAGMA user_version").fetchone()[0]) > FORMAT_VERSION:
            raise StoreError(
                f"{self.path} has format version {version}, and this Sortal reads up to "
                f"{FORMAT_VERSION}.\nInstall a newer Sortal."
            )
