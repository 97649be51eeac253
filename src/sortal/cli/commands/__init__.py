"""The commands' arguments. Each is a thin shell on the Python function of the same name."""

# `sortal --help` lists the commands in this order.
from sortal.cli.commands import label, train, evaluate, predict, data, report, serve, annotate  # noqa: F401, I001
