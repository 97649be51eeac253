"""A Sortal model in plain fp32 PyTorch: python benchmarks/peers/plain.py MODEL INPUT OUTPUT

It is the loop that one writes with transformers: 32 passages at a time in their own order,
padded to the longest, with the fused attention kernel.
"""

import sys
from pathlib import Path

import sortal
from sortal.inference.decoding import DECODERS
from sortal.inference.folder import read_manifest
from sortal.inference.passages import collate, mention_numbers
from sortal.modeling.tensors import on_arrays
from sortal.records import in_chunks
from sortal.taxonomy import Taxonomy
from sortal.training.assembly import continued
from sortal.training.data import mentions_of

folder, source, target = map(Path, sys.argv[1:])
manifest = read_manifest(folder)
taxonomy = Taxonomy(manifest.types)
network = continued(folder, taxonomy, manifest.settings)
is_transformer = hasattr(network.encoder, "transformer")
if is_transformer:
    network.encoder.transformer.set_attn_implementation("sdpa")
size = 32 if is_transformer else 512  # the papers' batch
run, reader = on_arrays(network), network.encoder.reader
decoder = DECODERS[manifest.settings.head.kind](taxonomy)


def typed():
    for records in in_chunks(sortal.read(source), 250_000):
        passages, mentions = reader.passages(records), list(mentions_of(records))
        for first in range(0, len(passages), size):
            batch = passages[first : first + size]
            answers, _ = decoder.decode(run(collate(batch, reader.pad_id)), manifest.specificity)
            for number, types in zip(mention_numbers(batch), answers, strict=True):
                mentions[number]["types"] = types
        yield from records


sortal.write(typed(), target)
