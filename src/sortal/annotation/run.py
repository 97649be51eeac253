"""`annotate serve`: the annotators' page."""

from collections.abc import Sequence

from sortal.annotation.annotators import enrol
from sortal.annotation.store import Store
from sortal.errors import SortalError, needs_extra
from sortal.files import PathLike
from sortal.progress import log


def serve(
    store: PathLike, *, host: str = "127.0.0.1", port: int = 8000, annotators: Sequence[str] = ()
) -> None:
    """Collect answers until interrupted.

    Each of `annotators` gets a link, which is printed, and no one else gets in. With none, the
    page asks for a name, and the host must be a loopback address.
    """
    with needs_extra("annotate", "sortal annotate serve"):
        from sortal.annotation import api
        from sortal.integrations.http import listening
    if isinstance(annotators, str):
        annotators = [annotators]
    opened, local = Store(store), listening.is_local(host)
    if not local and not annotators:
        raise SortalError(
            f"other machines can reach {host}, so each annotator needs their own link.\n"
            "Name them: --annotator NAME --annotator NAME ..."
        )
    with listening.listen(host, port) as listener:
        tokens = {name: enrol(opened, name) for name in annotators}
        app = api.make_app(opened, local=local, invited=set(tokens.values()))
        address = listening.address_of(listener)
        log.info(f"Annotating at {address} (Ctrl-C stops it; every confirmed answer is saved).")
        for name, token in tokens.items():
            # A browser keeps what follows the # out of its requests, and so out of logs.
            print(f"{name}\t{address}#{token}", flush=True)
        listening.make_server(app).run([listener])
