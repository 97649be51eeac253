"""The server beside the library, after fewnerd.py: python benchmarks/serving.py DATA WORK

Each request holds one sentence. The clients run on the same machine, and take their share of it.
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


def answer_of(record):
    return record["text"], [mention["types"] for mention in record["mentions"]]


def compare(typer, port, records):
    bodies = [json.dumps({"records": [record]}).encode() for record in records]
    mentions, shares = sum(len(record["mentions"]) for record in records), []
    alone = [timed(lambda it=it: next(typer.predict([it])))[1] for it in records[:200]]
    print(f"library, one sentence: {latency(alone)}")
    print(f"1 client: {latency([it[2] for it in asyncio.run(send_all(port, bodies[:200], 1))])}")
    for _ in range(ROUNDS):
        expected, library = timed(lambda: list(typer.predict(records)))
        results, server = timed(lambda: asyncio.run(send_all(port, bodies, CLIENTS)))
        lost = sum(
            status != 200 or answer_of(json.loads(answer)["records"][0]) != answer_of(record)
            for (status, answer, _), record in zip(results, expected, strict=True)
        )
        shares.append(library / server)
        print(
            f"library {mentions / library:,.0f} mentions a second; "
            f"{CLIENTS} clients {mentions / server:,.0f} ({shares[-1]:.0%}), "
            f"{latency([it[2] for it in results])}; lost or different: {lost} of {len(bodies):,}"
        )
    print(f"share of the library's throughput: {statistics.median(shares):.0%}")


def main(data, work):
    model = Path(work, "fewnerd")
    records = list(sortal.read(Path(data, "fewnerd-distant/test.jsonl.gz")))
    command = [sys.executable, "-m", "sortal", "serve", model, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            greeting = server.stderr.readline()
            found = re.search(r":(\d+)/", greeting) or sys.exit(greeting)
            compare(sortal.load(model), int(found[1]), records)
        finally:
            server.terminate()


if __name__ == "__main__":
    main(*sys.argv[1:])
