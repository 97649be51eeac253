"""JSON in and out, within limits of size, nesting and time."""

import asyncio
from typing import Any, TypeVar

import msgspec
from fastapi import HTTPException, Request, Response
from starlette.requests import ClientDisconnect

from sortal.errors import SortalError

MAX_BYTES = 1_000_000
MAX_NESTING = 32
MAX_SECONDS = 30

Shape = TypeVar("Shape", bound=msgspec.Struct)


async def read_json(request: Request, shape: type[Shape]) -> Shape:
    """The body as a `shape`, whose docstring is shown to a client that sends another."""
    kind = request.headers.get("content-type", "").partition(";")[0]
    if kind.strip().lower() != "application/json":
        raise HTTPException(415, "send JSON, with the header Content-Type: application/json.")
    try:
        value = msgspec.json.decode(await _read(request))
        too_deep = _is_too_deep(value)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise HTTPException(400, f"the body is not JSON in UTF-8 ({error}).") from None
    except RecursionError:
        too_deep = True
    if too_deep:
        raise HTTPException(400, f"the JSON is nested over {MAX_NESTING} levels deep.")
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        raise SortalError(f"{error}.\n{shape.__doc__}") from None


def json_response(value: object) -> Response:
    return Response(msgspec.json.encode(value), media_type="application/json")


def check_size(size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise HTTPException(413, f"a request may have {limit:,} {unit}. Send less at a time.")


async def _read(request: Request) -> bytearray:
    check_size(int(request.headers.get("content-length", 0)), MAX_BYTES, "bytes")
    body = bytearray()
    try:
        async with asyncio.timeout(MAX_SECONDS):
            async for part in request.stream():
                body += part
                check_size(len(body), MAX_BYTES, "bytes")
    except (TimeoutError, ClientDisconnect):
        raise HTTPException(408, f"the body did not arrive in {MAX_SECONDS} seconds.") from None
    return body


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_NESTING + 1):
        containers = [it for it in level if isinstance(it, dict | list)]
        if not containers:
            return False
        level = [child for it in containers for child in (it.values() if type(it) is dict else it)]
    return True
