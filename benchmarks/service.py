"""Load /v1/analyze beside the DistilBERT pipeline behind the same server."""

import argparse
import asyncio
import json
import sys
import tempfile
import time
from pathlib import Path
from statistics import median, quantiles
from types import SimpleNamespace

import peers
from moodline.settings import Settings
from moodline.transcripts import read_transcripts

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))
from servers import free_port, running
from services import TOKEN, service

CLIENTS = 32
REQUESTS = {"Moodline": 6000, "the pipeline": 800}


def serve_pipeline(port: int) -> None:
    """Moodline's own server and threads, with the pipeline in place of the scorer."""
    import os

    import torch
    import uvicorn

    from moodline.service.app import create_app
    from moodline.service.service import Service

    os.environ["MOODLINE_TOKEN"] = TOKEN
    torch.set_num_threads(1)
    classifier, host = peers.pipeline(), Service(Settings.load())

    def score(turns, explain=False):
        said = classifier(turns if isinstance(turns, str) else turns[-1].text)[0]
        return SimpleNamespace(to_dict=lambda: said)

    host.follower.scorer = SimpleNamespace(score=score, manifest=host.scorer.manifest)
    uvicorn.run(create_app(host), port=port, log_level="warning", access_log=False, ws="none")


async def load(port: int, texts: list[str]) -> tuple[float, list[float]]:
    """Requests a second, and each one's milliseconds. Bare sockets, as the clients share the server's cores."""
    waiting, times = iter(texts), []

    async def client() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for text in waiting:
            body, began = json.dumps({"text": text}), time.perf_counter()
            headers = f"host: x\r\nauthorization: Bearer {TOKEN}\r\ncontent-length: {len(body)}"
            writer.write(f"POST /v1/analyze HTTP/1.1\r\n{headers}\r\n\r\n{body}".encode())
            head = await reader.readuntil(b"\r\n\r\n")
            assert head.startswith(b"HTTP/1.1 200"), head
            await reader.readexactly(int(head.split(b"content-length: ")[1].split()[0]))
            times.append(1000 * (time.perf_counter() - began))
        writer.close()

    began = time.perf_counter()
    await asyncio.gather(*(client() for _ in range(CLIENTS)))
    return len(times) / (time.perf_counter() - began), times


def throughput(data: Path, folder: Path) -> None:
    texts = list(
        dict.fromkeys(record.turns[0].text for record in read_transcripts(data / "research/airline.all.jsonl"))
    )
    ports = {name: free_port() for name in REQUESTS}
    peer = [sys.executable, Path(__file__).resolve(), "--serve-pipeline", ports["the pipeline"]]
    with service(folder, ports["Moodline"]), running(peer, f"http://127.0.0.1:{peer[-1]}/health", cwd=folder):
        for port in ports.values():
            asyncio.run(load(port, [f"Warm up. {text} " * 3 for text in texts[-CLIENTS:]]))
        print(f"| {CLIENTS} clients | requests a second | median ms | p99 ms |\n| --- | --- | --- | --- |")
        for name, count in REQUESTS.items():
            rate, times = asyncio.run(load(ports[name], texts[:count]))
            print(f"| {name} | {rate:.0f} | {median(times):.0f} | {quantiles(times, n=100)[-1]:.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the folder that holds open/ and research/")
    parser.add_argument("--serve-pipeline", type=int, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.serve_pipeline:
        serve_pipeline(arguments.serve_pipeline)
        return
    with tempfile.TemporaryDirectory() as folder:
        throughput(arguments.data, Path(folder))


if __name__ == "__main__":
    main()
