"""The endpoints behind the annotators' page."""

from collections.abc import Collection
from pathlib import Path
from typing import Annotated

from fastapi import Depends, FastAPI, Header, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse
from msgspec import Struct

from sortal.annotation.annotators import enrol, name_of
from sortal.annotation.answers import Answer, save_answer
from sortal.annotation.store import Store, StoreError
from sortal.annotation.tasks import next_task
from sortal.integrations.http.bodies import json_response, read_json
from sortal.integrations.http.site import make_site
from sortal.progress import log

_NEEDS_LINK = "this page needs your own link. Ask the person who started it."


class _Joining(Struct):
    """Send {"name": "..."}."""

    name: str


def make_app(store: Store, *, local: bool = True, invited: Collection[str] = ()) -> FastAPI:
    """With `invited` tokens, only they get in. Else a local user gets one by giving a name."""
    app = make_site(Path(__file__).with_name("static"), local=local)
    is_open = local and not invited

    def annotator(authorization: Annotated[str, Header()] = "") -> str:
        token = authorization.removeprefix("Bearer ")
        if (is_open or token in invited) and (name := name_of(store, token)):
            return name
        raise HTTPException(401, _NEEDS_LINK, {"WWW-Authenticate": "Bearer"})

    @app.get("/api/entry")
    def entry() -> Response:
        return json_response({"open": is_open})

    @app.post("/api/join")
    async def join(request: Request) -> Response:
        if not is_open:
            raise HTTPException(403, _NEEDS_LINK)
        joining = await read_json(request, _Joining)
        return json_response({"token": await run_in_threadpool(enrol, store, joining.name)})

    @app.get("/api/setup")
    def setup(name: Annotated[str, Depends(annotator)]) -> Response:
        types = [(it, store.taxonomy.descriptions[it]) for it in store.taxonomy.types]
        return json_response({"name": name, "suggested": store.plan.suggested, "types": types})

    @app.post("/api/next")
    def next_(name: Annotated[str, Depends(annotator)]) -> Response:
        return json_response(next_task(store, name))

    @app.post("/api/answers")
    async def answers(request: Request, name: Annotated[str, Depends(annotator)]) -> Response:
        answer = await read_json(request, Answer)
        standing = await run_in_threadpool(save_answer, store, name, answer)
        return json_response({"standing": standing})

    @app.exception_handler(StoreError)
    async def fail(request: Request, error: StoreError) -> JSONResponse:
        log.error(error)
        return JSONResponse(
            {"detail": "the server cannot use its store, so nothing was saved."}, 503
        )

    return app
