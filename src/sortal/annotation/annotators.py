"""Annotators, and the secret token by which each is known."""

import secrets

from sortal.annotation.store import Store
from sortal.errors import SortalError, excerpt

MAX_NAME_CHARACTERS = 60
MAX_ANNOTATORS = 1000


def enrol(store: Store, name: str) -> str:
    """An annotator's token, which is made at the first call. Letter case does not count."""
    name = " ".join(name.split())
    if not (0 < len(name) <= MAX_NAME_CHARACTERS and name.isprintable()):
        raise SortalError(
            f"the name {excerpt(name)} must have 1 to {MAX_NAME_CHARACTERS} printable characters."
        )
    with store.transaction(write=True) as database:
        known = database.execute("SELECT * FROM annotators")
        tokens: dict[str, str] = {it["name"].casefold(): it["token"] for it in known}
        if name.casefold() in tokens:
            return tokens[name.casefold()]
        if len(tokens) >= MAX_ANNOTATORS:
            raise SortalError(f"a store may have {MAX_ANNOTATORS:,} annotators.")
        token = secrets.token_urlsafe(24)
        database.execute("INSERT INTO annotators VALUES (?, ?)", [name, token])
    return token


def name_of(store: Store, token: str) -> str | None:
    with store.transaction() as database:
        found = database.execute("SELECT name FROM annotators WHERE token = ?", [token]).fetchone()
    return found["name"] if found else None
