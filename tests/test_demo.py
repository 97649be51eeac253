"""The README's demo, with the real default encoder and teacher."""

import os
import subprocess
import sys

from support import ROOT


def test_the_demo_types_one_name_two_ways():
    environment = os.path.dirname(os.path.dirname(sys.executable))
    make = [
        "make",
        "--silent",
        "--no-print-directory",
        "demo",
        f"VENV={environment}",
        f"--assume-old={environment}/ready",
    ]
    shown = subprocess.run(make, cwd=ROOT, capture_output=True, text=True, check=True)
    assert "A cloze teacher reads" in shown.stderr
    assert [line[48:] for line in shown.stdout.splitlines()[-6:]] == [
        "Reagan: /person/actor",
        "Reagan: /person/politician",
        "Amazon: /place/river",
        "Amazon: /company",
        "Denzel Washington: /person/actor",
        "Greek: none of these",
    ]
