"""The real server of the VM protocol on loopback, with a display of its own. scripts/vm-server-env installs it."""

import os
import socket
import subprocess
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import pytest

from evaluation.machines.protocol import Connection
from tests.evaluation.processes import eventually

PYTHON = Path(__file__).parents[3] / ".tools/vm-server/bin/python"
# Nothing is inherited: with some variables set, the server calls its maker.
QUIET = {"DO_NOT_TRACK": "1", "CUA_TELEMETRY": "off", "FASTMCP_CHECK_FOR_UPDATES": "off"}


@contextmanager
def vm_server(home):
    """Its address."""
    if not PYTHON.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Run scripts/vm-server-env first.")
    (home / ".Xauthority").touch()
    settings = QUIET | {"PATH": "/usr/bin:/bin", "HOME": str(home), "LANG": "C.UTF-8"}
    with ExitStack() as stack, (home / "log").open("w") as log:

        def start(*command, **options):
            process = stack.enter_context(subprocess.Popen(command, env=settings, cwd=home, stderr=log, **options))
            stack.callback(process.terminate)
            return process

        screen = ("-screen", "0", "1024x768x24", "-nolisten", "tcp", "-noreset", "-extension", "GLX")
        display = start("Xvfb", "-displayfd", "1", *screen, stdout=subprocess.PIPE, text=True)
        settings["DISPLAY"] = f":{display.stdout.readline().strip()}"
        port = free_port()
        server = start(PYTHON, "-m", "computer_server", "--host", "127.0.0.1", "--port", str(port), stdout=log)
        with closing(Connection(f"http://127.0.0.1:{port}")) as connection:
            eventually(lambda: server.poll() is not None or connection.is_up(), 180)
            assert connection.is_up(), (home / "log").read_text()
        yield connection.url


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]
