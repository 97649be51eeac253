"""Gold types from people, collected as Choi et al. 2018 did, or by one person with a model."""

from sortal.annotation.creation import create
from sortal.annotation.results import export, status
from sortal.annotation.run import serve
from sortal.annotation.vocabulary import build_vocabulary

__all__ = ["build_vocabulary", "create", "export", "serve", "status"]
