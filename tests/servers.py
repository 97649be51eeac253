"""Real servers on free loopback ports: in a thread, or as the command."""

import re
import subprocess
import threading
from contextlib import contextmanager

import httpx
from support import command

from sortal.integrations.http.listening import address_of, listen, make_server


def client_of(address):
    return httpx.Client(base_url=address, trust_env=False, verify=False, timeout=60)


@contextmanager
def running(app):
    """A client of the application."""
    with listen("127.0.0.1", 0) as listener:
        server = make_server(app)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            with client_of(address_of(listener)) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def launched(*arguments):
    """The command's process, and a client of the first address that it prints."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command(*arguments, "--port", 0), **pipes) as process:
        try:
            greeting = process.stdout.readline()
            found = re.search(r"http://\S+/", greeting)
            assert found, greeting
            with client_of(found[0]) as client:
                yield process, client
        finally:
            process.kill()
