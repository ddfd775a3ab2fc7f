"""Installs and starts the real servers. Each has its own environment in the cache folder, and listens on loopback."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import ExitStack, suppress
from pathlib import Path

from benchmarks.studio import free_port

HOST = "127.0.0.1"
KEY = "real-check-key"
MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
BOTS = Path(__file__).parent / "bots"
NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "LANGGRAPH_CLI_NO_ANALYTICS": "1",
    "LANGGRAPH_NO_VERSION_CHECK": "true",
    "LANGSMITH_TRACING": "false",
    "PYDANTIC_AI_NO_VERSION_CHECK": "1",
    "RASA_TELEMETRY_ENABLED": "false",
}


class Bench(ExitStack):
    """A working copy of one bot. Leaving it stops the servers that it started."""

    def __init__(self, cache, folder, bot):
        super().__init__()
        self.cache = cache
        self.folder = Path(shutil.copytree(BOTS / bot, folder / "bot"))
        self.log = folder / "servers.log"
        self._output = self.enter_context(self.log.open("a"))

    def _launch(self, command, environment):
        return subprocess.Popen(
            list(map(str, command)),
            cwd=self.folder,
            env=os.environ | NO_TELEMETRY | environment,
            stdin=subprocess.DEVNULL,
            stdout=self._output,
            stderr=self._output,
            start_new_session=True,
        )

    def do(self, *command, **environment):
        process = self._launch(command, environment)
        try:
            if process.wait():
                sys.exit(f"{command[0]} failed. See {self.log}")
        finally:
            _stop(process)

    def install(self, name, *packages, conda=()):
        """The bin folder of an environment with these packages, made on first use."""
        place = self.cache / name
        stamp, wanted = place / "installed", " ".join([*conda, *packages])
        if not stamp.exists() or stamp.read_text() != wanted:
            print(f"Installing {wanted} into {place}", flush=True)
            if not conda:
                self.do(sys.executable, "-m", "venv", "--clear", place)
            elif not shutil.which("micromamba"):
                sys.exit(f"{name} is installed with micromamba, which is not on the PATH.")
            else:
                self.do("micromamba", "create", "-y", "-p", place, "--override-channels", "-c", "conda-forge", *conda)
            if packages:
                uv = [self.install("uv", "uv") / "uv"] if name != "uv" else None
                pip = [*uv, "pip", "install", "-p", place / "bin/python"] if uv else [place / "bin/pip", "install"]
                self.do(*pip, *packages)
            stamp.write_text(wanted)
        return place / "bin"

    def serve(self, *command, ready="", **environment):
        """Starts the command, with a free port after its last word, and returns the server's address."""
        port = free_port()
        process = self._launch([*command, port], environment)
        self.callback(_stop, process)
        deadline = time.monotonic() + 600
        while not _answers(port, ready):
            if process.poll() is not None or time.monotonic() > deadline:
                sys.exit(f"{command[0]} did not start. See {self.log}")
            time.sleep(0.5)
        return f"http://{HOST}:{port}"


def _answers(port, path):
    with suppress(OSError), socket.create_connection((HOST, port), 5):
        if path:
            urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"http://{HOST}:{port}{path}", None, 5)
        return True
    return False


def _stop(process):
    if process.poll() is None:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def rasa(bench):
    tools = bench.install("rasa", "rasa==3.6.21", conda=["python=3.10"])
    actions = bench.serve(tools / "python", "-m", "rasa_sdk", "--actions", "actions", "-p", SANIC_HOST=HOST)
    endpoint = {"ACTIONS_URL": f"{actions}/webhook"}
    bench.do(tools / "rasa", "train", "--fixed-model-name", "bot", **endpoint)
    options = ["-m", "models/bot.tar.gz", "--enable-api", "--auth-token", KEY, "-i", HOST, "-p"]
    return bench.serve(tools / "rasa", "run", *options, ready=f"/status?token={KEY}", **endpoint)


def ag_ui(bench):
    tools = bench.install("ag-ui", "pydantic-ai-slim[ag-ui]==2.85.0", "ag-ui-protocol==1.0.0", "uvicorn")
    return bench.serve(tools / "uvicorn", "agent:app", "--host", HOST, "--port")


def langgraph(bench):
    tools = bench.install("langgraph", "langgraph-cli[inmem]==0.4.40", "langgraph-api==0.16.7", "langgraph==1.3.6")
    return bench.serve(tools / "langgraph", "dev", "--no-browser", "--no-reload", "--host", HOST, "--port", ready="/ok")


def model(bench):
    tools, weights = bench.install("llama", conda=["llama.cpp=*=cpu*"]), bench.cache / "q8.gguf"
    if not weights.exists():
        python = bench.install("gguf", "gguf", "huggingface_hub") / "python"
        print(f"Fetching and converting {MODEL}", flush=True)
        bench.do(python, "hf2gguf.py", MODEL, "bf16.gguf", HF_HUB_CACHE=str(bench.folder / "download"))
        bench.do(tools / "llama-quantize", "bf16.gguf", f"{weights}.part", "Q8_0")
        Path(f"{weights}.part").rename(weights)
    # The model's own template drops tools.
    options = ["--chat-template-file", "tools.jinja", "--alias", "local", "-c", 4096, "-np", 1, "--temp", 0]
    listening = ["--offline", "--api-key", KEY, "--host", HOST, "--port"]
    return bench.serve(tools / "llama-server", "-m", weights, *options, *listening, ready="/health")
