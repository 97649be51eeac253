"""The socket and the server on it."""

import os
import socket
from ipaddress import ip_address

import uvicorn
from fastapi import FastAPI

from sortal.errors import SortalError, excerpt

MAX_CONNECTIONS = 1000


def _resolve(host: str) -> tuple[socket.AddressFamily, str]:
    try:
        family, *_, address = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)[0]
    except (socket.gaierror, UnicodeError):
        raise SortalError(
            f"the host {excerpt(host)} is not known.\n"
            "Give 127.0.0.1 for this machine alone, or 0.0.0.0 for every network that it is on."
        ) from None
    return family, str(address[0])


def is_local(host: str) -> bool:
    """Whether only this machine can reach a server on `host`."""
    return ip_address(_resolve(host)[1]).is_loopback


def listen(host: str, port: int) -> socket.socket:
    family, address = _resolve(host)
    if not 0 <= port <= 65535:
        raise SortalError(f"the port must be from 0 to 65535, not {port}.")
    try:
        listener = socket.create_server((address, port), family=family)
    except OSError as error:
        raise SortalError(
            f"cannot listen on {host}, port {port}: {os.strerror(error.errno or 0)}.\n"
            "Give another --port or --host; port 0 takes any free one."
        ) from None
    # Connections inherit this. Without it, each answer's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    """What to open in a browser."""
    host, port = listener.getsockname()[:2]
    if ip_address(host).is_unspecified:
        host = socket.gethostname()
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def make_server(app: FastAPI) -> uvicorn.Server:
    """When told to stop, it first answers the requests that it has taken."""
    config = uvicorn.Config(
        app, log_config=None, access_log=False, ws="none", limit_concurrency=MAX_CONNECTIONS
    )
    return uvicorn.Server(config)
