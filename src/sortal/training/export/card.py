"""The model card: a README that says what a model folder is, in Hugging Face's form."""

import re
from pathlib import Path

from sortal.inference.folder import CARD, Manifest

_MARK = "<!-- Sortal writes this file anew. Delete this line to keep your changes. -->"
_MOST_TYPES = 200


def write_card(manifest: Manifest, finds_mentions: bool, folder: Path) -> None:
    """A README of the user's own stays as it is."""
    path, facts, settings = folder / CARD, manifest.provenance, manifest.settings
    if path.exists() and _MARK.encode() not in path.read_bytes():
        return
    mentions = "" if finds_mentions else ', "mentions": [{"start": 0, "end": 3}]'
    types = manifest.types[:_MOST_TYPES]
    more = [f"and {rest:,} more"] if (rest := len(manifest.types) - len(types)) else []
    card = f"""\
---
library_name: sortal
pipeline_tag: token-classification
tags: [entity-typing, onnx]
---
{_MARK}

# A Sortal model for {len(manifest.types):,} types

It {"finds and types the mentions in a text" if finds_mentions else "types mentions that you mark"}.

```python
import sortal

typer = sortal.load("this-folder")
print(*typer.predict([{{"text": "Ada wrote a program."{mentions}}}]))
```

## Training

The {settings.encoder.kind} encoder and the {settings.head.kind} head, on \
{facts["train_mentions"]:,} mentions, with seed {settings.training.seed} and Sortal \
{facts["sortal"]}. `sortal.json` has every setting, and the data's hashes.

{facts["plan"]}

{facts["dev_meaning"]}

It starts from this encoder, whose licence applies, as does that of the training data:

{_verbatim([settings.encoder.name])}

## Types

{_verbatim(types + more)}
"""
    path.unlink(missing_ok=True)
    path.write_text(card, "utf-8")


def _verbatim(lines: list[str]) -> str:
    """A code block whose fence is longer than any inside it."""
    text = "\n".join(lines)
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 3)
    return f"{fence}\n{text}\n{fence}"
