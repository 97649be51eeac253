"""The state of an unfinished run, kept beside its output so that the same command resumes it."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from sortal.errors import SortalError
from sortal.files import replacing
from sortal.progress import log

_LOCK = "running.lock"


class Checkpoints:
    """Named sets of tensors. One that other data or settings made is never loaded."""

    def __init__(self, folder: Path, fingerprint: str, writes: bool = True) -> None:
        self.folder, self.fingerprint, self.writes = folder, fingerprint, writes

    def save(self, name: str, tensors: Mapping[str, Tensor], note: str = "") -> None:
        if not self.writes:
            return
        with replacing(self._path(name)) as scratch:
            contiguous = {key: tensor.contiguous() for key, tensor in tensors.items()}
            try:
                save_file(contiguous, scratch, {"note": note})
            except SafetensorError as error:
                raise OSError(f"{self._path(name)} could not be written: {error}") from None

    def load(self, name: str) -> tuple[dict[str, Tensor], str] | None:
        if not self._path(name).exists():
            return None
        try:
            with safe_open(self._path(name), "pt") as file:
                tensors = {key: file.get_tensor(key).clone() for key in file.keys()}  # noqa: SIM118
                return tensors, file.metadata()["note"]
        except SafetensorError:
            log.warning(f"{self._path(name)} is damaged, so that part of the run starts again.")
            return None

    def _path(self, name: str) -> Path:
        return self.folder / f"{name}-{self.fingerprint[:16]}.safetensors"


@contextmanager
def checkpoints_for(output: Path, fingerprint: str, is_main: bool) -> Iterator[Checkpoints]:
    """OUTPUT.checkpoint, held against a second run and removed when this one succeeds.

    Of a run's several processes, only the main one writes.
    """
    folder = output.with_name(f"{output.name}.checkpoint")
    if not is_main:
        yield Checkpoints(folder, fingerprint, writes=False)
        return
    folder.mkdir(parents=True, exist_ok=True)
    if any(_is_foreign(path) for path in folder.iterdir()):
        raise SortalError(f"{folder} is needed for checkpoints, but holds other files. Move it.")
    try:
        lock = FileLock(folder / _LOCK).acquire(timeout=0)
    except Timeout:
        raise SortalError(f"another run is training {output}. Wait, or choose another.") from None
    finished = False
    try:
        with lock:
            yield Checkpoints(folder, fingerprint)
        finished = True
    except KeyboardInterrupt:
        log.warning("Stopped. The same command resumes from the last checkpoint.")
        raise
    finally:
        if finished or not any(folder.glob("*.safetensors")):
            shutil.rmtree(folder)


def _is_foreign(path: Path) -> bool:
    return not (path.name == _LOCK or path.name.startswith(".") or path.match("*-*.safetensors"))
