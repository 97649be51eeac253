"""`serve`: a model behind HTTP, with a page to try it on."""

from sortal.errors import SortalError, needs_extra
from sortal.files import PathLike
from sortal.inference.typer import Typer, load
from sortal.progress import log


def serve(
    model: Typer | PathLike, *, host: str = "127.0.0.1", port: int = 8000, max_waiting: int = 256
) -> None:
    """Answer requests until interrupted. Port 0 takes any free one.

    While `max_waiting` requests wait for the model, further ones get 503.
    """
    with needs_extra("serve", "sortal serve"):
        from sortal.integrations.http import api, listening
    if max_waiting < 1:
        raise SortalError(f"--max-waiting must be at least 1, not {max_waiting}.")
    local = listening.is_local(host)
    with listening.listen(host, port) as listener:
        typer = model if isinstance(model, Typer) else load(model)
        app = api.make_app(typer, local=local, max_waiting=max_waiting)
        if not local:
            log.warning("Anyone who can reach this address can use the model: there is no login.")
        log.info(f"Serving at {listening.address_of(listener)} (Ctrl-C stops it).")
        listening.make_server(app).run([listener])
