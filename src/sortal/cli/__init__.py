"""The `sortal` command: messages and exit status."""

import logging
import signal
import sys

from sortal.cli import commands  # noqa: F401
from sortal.cli.options import app
from sortal.errors import SortalError


def main() -> None:
    """Exit with 2 for a user's mistake, 1 for the system's refusal, and 130 when stopped."""
    logger = logging.getLogger("sortal")
    logger.addHandler(logging.StreamHandler())
    logger.setLevel(logging.INFO)
    logger.propagate = False
    # A polite kill unwinds as Ctrl-C does, which removes unfinished output.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        app(prog_name="sortal")
    except SortalError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        print(f"{place}{error.strerror or error}.", file=sys.stderr)
        sys.exit(1)
