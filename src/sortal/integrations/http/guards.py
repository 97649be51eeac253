"""What keeps other web sites, open in the user's browser, away from a server."""

import re

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_LOOPBACK = re.compile(r"(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?", re.IGNORECASE)
_POLICY = b"default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
_HEADERS = [
    (b"content-security-policy", _POLICY),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cache-control", b"no-cache"),
]


class Guards:
    """Refuses what another site sends, and confines pages to this server's own files."""

    def __init__(self, app: ASGIApp, *, local: bool) -> None:
        self.app, self.local = app, local

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        fault = scope["type"] == "http" and self._fault(scope["method"], Headers(scope=scope))
        app = JSONResponse({"detail": fault}, 403) if fault else self.app
        await app(scope, receive, send_with_headers)

    def _fault(self, method: str, headers: Headers) -> str | None:
        # A site that points its own name at 127.0.0.1 would pass for this one.
        if self.local and not _LOOPBACK.fullmatch(headers.get("host", "")):
            return "this server answers only to localhost. Start it with --host to use other names."
        if method not in ("GET", "HEAD") and _from_another_site(headers):
            return "this server takes no requests from other sites' pages."
        return None


def _from_another_site(headers: Headers) -> bool:
    """Browsers set at least one of these headers, and a page cannot change them."""
    if "sec-fetch-site" in headers:
        return headers["sec-fetch-site"] != "same-origin"
    return "origin" in headers and headers["origin"].partition("://")[2] != headers.get("host")
