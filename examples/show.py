"""Type the mentions of a file through the Python API: python examples/show.py MODEL FILE"""

import sys

import sortal

typer = sortal.load(sys.argv[1])
for record in typer.predict(sortal.read(sys.argv[2])):
    for mention in record["mentions"]:
        answer = mention["types"][-1] if mention["types"] else "none of these"
        print(f"{record['text']:<48}{mention['text']}: {answer}")
