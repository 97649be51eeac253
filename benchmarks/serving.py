"""The server beside the library, after fewnerd.py: python benchmarks/serving.py DATA WORK

The clients run on the same machine, and take their share of it.
"""

import asyncio
import json
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path

import sortal

CLIENTS = 32
ROUNDS = 3
SENTENCES_A_REQUEST = (1, 8)


async def send_all(port, bodies, clients):
    """Each request's status, answer and seconds. A full HTTP client would take a core."""
    results, todo = [None] * len(bodies), enumerate(bodies)
    opening = b"POST /predict HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"

    async def client():
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for number, body in todo:
            started = time.perf_counter()
            writer.write(opening + b"Content-Length: %d\r\n\r\n" % len(body) + body)
            head = await reader.readuntil(b"\r\n\r\n")
            answer = await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
            results[number] = int(head.split()[1]), answer, time.perf_counter() - started
        writer.close()

    await asyncio.gather(*(client() for _ in range(clients)))
    return results


def timed(action):
    started = time.perf_counter()
    return action(), time.perf_counter() - started


def latency(seconds):
    median, p99 = statistics.median(seconds), statistics.quantiles(seconds, n=100)[-1]
    return f"median {1000 * median:.1f} ms, 99th percentile {1000 * p99:.1f} ms"


def answers_of(records):
    return [(it["text"], [mention["types"] for mention in it["mentions"]]) for it in records]


def requests_of(records, size):
    return [records[first : first + size] for first in range(0, len(records), size)]


def bodies_of(records, size):
    return [json.dumps({"records": it}).encode() for it in requests_of(records, size)]


def one_at_a_time(typer, port, records):
    alone = [timed(lambda it=it: next(typer.predict([it])))[1] for it in records]
    results = asyncio.run(send_all(port, bodies_of(records, 1), 1))
    print(f"one sentence, library: {latency(alone)}")
    print(f"one sentence, server: {latency([it[2] for it in results])}")


def under_load(typer, port, records, size):
    bodies, shares = bodies_of(records, size), []
    mentions = sum(len(record["mentions"]) for record in records)
    for _ in range(ROUNDS):
        typed, library = timed(lambda: list(typer.predict(records)))
        results, server = timed(lambda: asyncio.run(send_all(port, bodies, CLIENTS)))
        lost = sum(
            status != 200 or answers_of(json.loads(answer)["records"]) != answers_of(expected)
            for (status, answer, _), expected in zip(results, requests_of(typed, size), strict=True)
        )
        shares.append(library / server)
        print(
            f"  library {mentions / library:,.0f} mentions a second, "
            f"server {mentions / server:,.0f}; {latency([it[2] for it in results])}; "
            f"requests lost or answered differently: {lost} of {len(bodies):,}"
        )
    share = statistics.median(shares)
    print(f"{CLIENTS} clients, {size} a request: {share:.0%} of the library's throughput")


def main(data, work):
    model = Path(work, "fewnerd")
    records = list(sortal.read(Path(data, "fewnerd-distant/test.jsonl.gz")))
    command = [sys.executable, "-m", "sortal", "serve", model, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            greeting = server.stderr.readline()
            found = re.search(r":(\d+)/", greeting) or sys.exit(greeting)
            typer, port = sortal.load(model), int(found[1])
            one_at_a_time(typer, port, records[:200])
            for size in SENTENCES_A_REQUEST:
                under_load(typer, port, records, size)
        finally:
            server.terminate()


if __name__ == "__main__":
    main(*sys.argv[1:])
