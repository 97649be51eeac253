"""Small data and helpers that the tests share."""

import json
import random
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent

FRAMES = {
    "/person/actor": ["[{}] starred in the film .", "The film cast [{}] in a role ."],
    "/person/politician": ["[{}] won the election .", "Voters elected [{}] to office ."],
    "/location/city": ["We drove through [{}] at night .", "The mayor of [{}] spoke ."],
    "/person": ["[{}] smiled and waved .", "I thanked [{}] for tea ."],
    "": ["They ate [{}] with a spoon ."],
}
NAMES = ["Reagan", "Jackson", "Lincoln", "Paris", "Madison", "Austin"]
QUICK = {"training.epochs": 25, "training.batch_tokens": 200, "training.learning_rate": 3e-3}
THOROUGH = QUICK | {"training.epochs": 50}


def marked(text, *types):
    """A record from a text with [brackets] around its mentions, and each one's types."""
    mentions = []
    for number, found in enumerate(re.finditer(r"\[(.*?)\]", text, re.DOTALL)):
        start = found.start() - 2 * number
        mentions.append({"start": start, "end": start + len(found[1])})
    for mention, names in zip(mentions, types, strict=False):
        mention["types"] = names.split()
    return {"text": re.sub(r"\[(.*?)\]", r"\1", text, flags=re.DOTALL), "mentions": mentions}


def toy_records():
    """Every name has every type, so only the context can tell."""
    records = [
        marked(frame.format(name), kind)
        for kind, frames in FRAMES.items()
        for frame in frames
        for name in NAMES
    ]
    random.Random(0).shuffle(records)
    return records


def spans(record):
    """Each mention's own text and its types."""
    return [(record["text"][it["start"] : it["end"]], it.get("types")) for it in record["mentions"]]


def save(path, content):
    """Write text as it is, or a list of objects as JSON Lines."""
    if not isinstance(content, str):
        content = "".join(json.dumps(item) + "\n" for item in content)
    path.write_bytes(content.encode())
    return path


def command(*arguments):
    return [sys.executable, "-m", "sortal", *map(str, arguments)]


def run(*arguments, stdin="", **options):
    return subprocess.run(
        command(*arguments), input=stdin, capture_output=True, text=True, check=False, **options
    )


def as_options(settings):
    return [part for key, value in settings.items() for part in ("--set", f"{key}={value}")]
