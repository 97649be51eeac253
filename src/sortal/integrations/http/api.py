"""The endpoints of `serve`."""

from fastapi import FastAPI, HTTPException, Request, Response

from sortal.errors import located
from sortal.inference.typer import Typer
from sortal.integrations.http.batching import Batcher, Full
from sortal.integrations.http.bodies import (
    MAX_BYTES,
    MAX_NESTING,
    check_size,
    json_response,
    read_json,
)
from sortal.integrations.http.predictions import Predictions
from sortal.integrations.http.schema import Answer, Health, Question, Refusal, content, describe
from sortal.integrations.http.site import STATIC, make_site
from sortal.records import check_record, spans_of

LIMITS = {"bytes": MAX_BYTES, "records": 1000, "characters": 200_000, "mentions": 5000}

_REFUSALS = {
    400: f"The body is not JSON, or is nested over {MAX_NESTING} levels deep.",
    403: "The request comes from another site's page, or names another host.",
    408: "The body came too slowly.",
    413: f"Over a limit: {', '.join(f'{most:,} {unit}' for unit, most in LIMITS.items())}.",
    415: "The Content-Type is not application/json.",
    422: "A record or an option is not sound.",
    503: "Too many requests are waiting. Send it again after Retry-After seconds.",
}


def make_app(typer: Typer, *, local: bool = True, max_waiting: int = 256) -> FastAPI:
    """The ASGI application. A `local` one answers only to this machine's loopback names."""
    app = make_site(STATIC, local=local)
    predictions = Predictions(typer)
    # A batch of one length runs on one core. One more is prepared or decoded meanwhile.
    batcher = Batcher(predictions.answer, max_waiting, workers=typer.threads + 1)

    @app.post(
        "/predict",
        operation_id="predict",
        openapi_extra={"requestBody": content(Question) | {"required": True}},
        responses={
            200: content(Answer),
            **{status: content(Refusal, why) for status, why in _REFUSALS.items()},
        },
    )
    async def predict(request: Request) -> Response:
        """Give types and scores to the mentions of each record."""
        question = await read_json(request, Question)
        size, kind = _measure(question), predictions.kind(question)
        try:
            return json_response(await batcher.ask(question, characters=size, kind=kind))
        except Full:
            raise HTTPException(503, _REFUSALS[503], {"Retry-After": "1"}) from None

    @app.get("/health", operation_id="health", responses={200: content(Health)})
    async def health() -> Response:
        """Answers at once, however busy the model is."""
        limits = LIMITS | {"nesting": MAX_NESTING, "waiting": max_waiting}
        types = len(typer.taxonomy.types)
        return json_response(Health("ok", types, typer.finds_mentions, batcher.waiting, limits))

    @app.get("/openapi.json", include_in_schema=False)
    async def openapi() -> Response:
        return json_response(describe(app))

    return app


def _measure(question: Question) -> int:
    """Check the records and their size, and return their number of characters."""
    check_size(len(question.records), LIMITS["records"], "records")
    for number, record in enumerate(question.records, 1):
        with located(f"record {number}"):
            check_record(record)
    spans = [span for record in question.records for span in spans_of(record)]
    in_texts = sum(len(record["text"]) for record in question.records)
    in_mentions = sum(end - start for start, end in spans)  # they may overlap, and each is echoed
    check_size(len(spans), LIMITS["mentions"], "mentions")
    check_size(in_texts, LIMITS["characters"], "characters")
    check_size(in_mentions, LIMITS["characters"], "characters in its mentions")
    return max(in_texts, in_mentions)
