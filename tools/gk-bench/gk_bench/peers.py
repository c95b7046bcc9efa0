"""Finds the peers, and runs each Python peer in a process of its own."""

import importlib.util
import json
import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

from gk_bench import linalg
from gk_bench.graphkernel import GraphKernel
from gk_bench.programs import GK_BENCH, KEEP_FREED_MEMORY, Failure
from gk_bench.workload import Workload

# Each one's package, and its class in `frameworks`.
PYTHON_PEERS = {
    "xla": ("jax", "Xla"),
    "torch.compile": ("torch", "Inductor"),
    "eager": ("torch", "Eager"),
}
NAMES = [*PYTHON_PEERS, "linalg"]


def find_lack(name: str) -> str | None:
    """Says what the peer needs and this machine lacks."""
    if name == "linalg":
        return None if linalg.find_llvm() else "mlir-opt and mlir-runner on the PATH"
    for package in PYTHON_PEERS[name][0], "numpy":
        if not importlib.util.find_spec(package):
            return f"{package} in {sys.executable}"
    return None


def make_environment(threads: int) -> dict[str, str]:
    environment = os.environ | KEEP_FREED_MEMORY
    environment["JAX_PLATFORMS"] = "cpu"
    environment["OMP_NUM_THREADS"] = environment["MKL_NUM_THREADS"] = str(threads)
    environment["PYTHONPATH"] = os.pathsep.join([str(GK_BENCH), *sys.path[1:]])
    # In conda, torch.compile's probe for vector code fails unless SLEEF is already loaded.
    if (sleef := Path(sys.prefix, "lib/libsleef.so")).exists():
        environment.setdefault("LD_PRELOAD", str(sleef))
    return environment


class PythonPeer:
    def __init__(self, name: str, ours: GraphKernel, log: IO[str]) -> None:
        self.name, self.ours, self.log = name, ours, log
        self.process = subprocess.Popen(
            [sys.executable, "-m", "gk_bench.worker", PYTHON_PEERS[name][1]],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            env=make_environment(ours.threads),
            text=True,
        )
        self.version: str = self.receive()

    def receive(self) -> Any:
        assert self.process.stdout
        if line := self.process.stdout.readline():
            return json.loads(line)
        status = self.process.wait()
        self.log.seek(0)
        raise Failure(f"{self.name} stopped with status {status}:\n{self.log.read().strip()}")

    def time(self, workload: Workload) -> float:
        """Fails unless the peer's results agree with ours."""
        count = len(workload.result_shapes)
        results = [workload.graph.with_name(f"result{index}.npy") for index in range(count)]
        request = {"name": workload.name, "inputs": workload.inputs, "results": results}
        print(json.dumps(request, default=str), file=self.process.stdin, flush=True)
        microseconds = self.receive()
        try:
            self.ours.check(workload, results)
        except Failure as failure:
            raise Failure(f"comparing with {self.name}: {failure}") from None
        return microseconds


Peer = PythonPeer | linalg.Linalg


def start(name: str, ours: GraphKernel, cleanup: ExitStack) -> Peer:
    if name == "linalg":
        return linalg.Linalg()
    peer = PythonPeer(name, ours, cleanup.enter_context(tempfile.TemporaryFile("w+")))  # noqa: SIM115
    cleanup.enter_context(peer.process)  # It ends when its input closes.
    return peer
