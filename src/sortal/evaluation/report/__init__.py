"""`report`: one HTML file that shows how a model does on gold data, and where it fails."""

from sortal.evaluation.report.run import report

__all__ = ["report"]
