"""Installs the peers in a cache folder, outside the project's environment."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

LEAST_NODE = (22, 22)


def _once(folder: Path, commands: list[list[str]], environment: dict[str, str] | None = None) -> None:
    stamp, wanted = folder / "installed", repr([command[1:] for command in commands])
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Installing {folder}. This takes some minutes, the first time.", file=sys.stderr)
    for command in commands:
        subprocess.run(command, env=environment, stdout=sys.stderr, check=True)
    stamp.write_text(wanted)


def python_with(folder: Path, packages: list[str]) -> str:
    """pip compiles the bytecode, so that no start has to."""
    python = str(folder / "bin" / "python")
    install = [python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--compile", *packages]
    _once(folder, [[sys.executable, "-m", "venv", str(folder)], install])
    return python


def _is_recent(node: str) -> bool:
    version = subprocess.check_output([node, "--version"], text=True).lstrip("v").split(".")
    return (int(version[0]), int(version[1])) >= LEAST_NODE


def _node(folder: Path) -> Path:
    for node in (shutil.which("node", path=folder / "bin"), shutil.which("node")):
        if node and _is_recent(node):
            return Path(node)
    if not shutil.which("micromamba"):
        sys.exit("promptfoo needs Node 22.22 or later. Install it, or micromamba, with which the benchmark fetches it.")
    create = ["micromamba", "create", "--yes", "--quiet", "--prefix", str(folder), "--channel", "conda-forge"]
    _once(folder, [[*create, "nodejs>=22.22,<23"]])
    return folder / "bin" / "node"


def node_with(folder: Path, package: str) -> str:
    node = _node(folder.parent / "node")
    environment = {**os.environ, "PATH": f"{node.parent}{os.pathsep}{os.environ['PATH']}"}
    install = ["npm", "install", "--prefix", str(folder), "--no-audit", "--no-fund", "--ignore-scripts", package]
    _once(folder, [install], environment)
    return str(node)
