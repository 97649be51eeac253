"""Messages and progress bars, all on standard error."""

import logging
import sys
from typing import Any

from tqdm import tqdm

log = logging.getLogger("sortal")


def progress_bar(description: str, unit: str, total: int | None = None, done: int = 0) -> Any:
    """A bar with the time left. Quick jobs show none, and a log file gets two updates a minute."""
    interval = 0.2 if sys.stderr.isatty() else 30
    return tqdm(
        desc=description,
        unit=f" {unit}",
        total=total,
        initial=done,
        disable=log.level >= logging.ERROR,
        delay=1,
        mininterval=interval,
        maxinterval=60,
        smoothing=0.02,
    )
