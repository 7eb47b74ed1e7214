"""Fetches a package with its registry's own client, as that is set up on this host. None of the package's code runs."""

import json
import shutil
import subprocess
import sys
from importlib.metadata import distributions
from pathlib import Path

from evaluation.errors import GraderFailure, MissingPart
from evaluation.harnesses.interpreter import add_python

PACKAGES = "packages"
SECONDS = 3600
SHOWN_CHARACTERS = 1000


def fetch_from_npm(package: str, version: str | None, folder: Path) -> str:
    """Returns the version that it put in the folder."""
    if not (npm := shutil.which("npm")):
        raise MissingPart(f"{package} comes from npm, which is not installed. Try `sudo apt install npm`.")
    quiet = ("--no-audit", "--no-fund", "--no-update-notifier", "--loglevel=error")
    options = ("--prefix", folder, "--global=false", "--ignore-scripts", "--include=optional", *quiet)
    _run("npm", [npm, "install", *options, f"{package}@{version or 'latest'}"], package)
    for record in ("package-lock.json", "node_modules/.package-lock.json"):  # their addresses may hold a password
        (folder / record).unlink(missing_ok=True)
    return json.loads((folder / "node_modules" / package / "package.json").read_bytes())["version"]


def fetch_from_pypi(package: str, version: str | None, folder: Path) -> str:
    """Returns the version that it put in the folder."""
    quiet = ("--quiet", "--no-input", "--disable-pip-version-check", "--no-warn-conflicts")
    options = ("--target", folder / PACKAGES, "--only-binary=:all:", "--no-user", *quiet)
    wanted = f"{package}=={version}" if version else package
    _run("pip", [sys.executable, "-m", "pip", "install", *options, wanted], package)
    add_python(folder, PACKAGES)
    return next(iter(distributions(name=package, path=[str(folder / PACKAGES)]))).version


def _run(client: str, command: list[str | Path], package: str) -> None:
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=SECONDS, check=False)
    except subprocess.TimeoutExpired:
        raise GraderFailure(f"{client} did not install {package} within {SECONDS // 60} minutes.") from None
    if done.returncode:
        said = (done.stdout + done.stderr).decode(errors="replace").strip()[-SHOWN_CHARACTERS:]
        raise GraderFailure(f"{client} could not install {package}. It said:\n{said}")
