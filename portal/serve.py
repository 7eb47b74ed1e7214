"""`lastexam serve`: the web server, the workers and the schedule of one machine, started and stopped together."""

import argparse
import fcntl
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import psutil

from portal.data_dir import data_dir, subfolder

DEMO_SIGN_INS = "sign-ins.txt"  # the demo writes it last, so it also says that the demo is whole
STOP_SECONDS = 5


class CannotServe(Exception):
    pass


class Site:
    """The processes of one running site."""

    def __init__(self, folder: Path, environment: dict[str, str]) -> None:
        self.folder = folder
        self.environment = environment
        self.processes: dict[str, psutil.Popen] = {}

    def start(self, name: str, *module_and_words: str) -> None:
        # Started from the data directory, so that no stray module in the working directory is imported.
        self.processes[name] = psutil.Popen(
            [sys.executable, "-m", *module_and_words],
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            start_new_session=True,
        )

    def run(self, name: str, *command: str) -> None:
        """Run a management command to its end."""
        self.start(name, "portal", *command)
        while self.processes[name].poll() is None:
            self.watch(but=name)
        if self.processes.pop(name).returncode:
            raise CannotServe(f"The {name} failed; its error is above.")

    def watch(self, but: str = "") -> None:
        time.sleep(0.1)
        for name, process in self.processes.items():
            if name != but and process.poll() is not None:
                raise CannotServe(f"The {name} stopped with status {process.returncode}.")

    def stop(self) -> None:
        """A job cut off here is taken up again when its lease runs out."""
        for process in self.processes.values():
            with suppress(psutil.NoSuchProcess):
                process.terminate()
        psutil.wait_procs(self.processes.values(), timeout=STOP_SECONDS)
        for process in self.processes.values():
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)


def main(arguments: list[str]) -> int:
    options = _parser().parse_args(arguments)
    for stop_signal in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop_signal, _interrupt)
    try:
        _serve(options.host, options.port, options.demo)
    except KeyboardInterrupt:
        print("\nStopped.")
    except (CannotServe, OSError) as error:
        print(f"lastexam serve: {error}", file=sys.stderr)
        return 1
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("lastexam serve", description="Run the site, its workers and its schedule.")
    parser.add_argument("--demo", action="store_true", help="show example data, kept apart from real data")
    parser.add_argument("--port", type=int, default=8000)
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: this machine only)")
    return parser


def _interrupt(number: int, frame: object) -> None:
    for stop_signal in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop_signal, signal.SIG_IGN)  # a second Ctrl-C must not cut the clean-up short
    raise KeyboardInterrupt


def _serve(host: str, port: int, demo: bool) -> None:
    _require_free(host, port)
    folder = data_dir(demo=demo)
    _lock(folder)
    seeding = demo and not (folder / DEMO_SIGN_INS).exists()
    if seeding:
        _empty(folder)
    address = _address(host, port)
    site = Site(folder, _environment(folder, address, demo))
    try:
        print(f"Starting Last Exam, with its data in {folder}", flush=True)
        site.run("migration", "prepare")
        _start_workers(site)
        if seeding:
            site.run("demo", "seed-demo")
        _start_web(site, host, port)
        while not _answers(f"{address}/healthz"):
            site.watch()
        print(f"\nLast Exam is running at {site.environment['LASTEXAM_SITE_URL']}/ (Ctrl-C stops it)", flush=True)
        if demo:
            print((folder / DEMO_SIGN_INS).read_text(), flush=True)
        while True:
            site.watch()
    finally:
        site.stop()


def _environment(folder: Path, address: str, demo: bool) -> dict[str, str]:
    ours = {
        "DJANGO_SETTINGS_MODULE": "portal.settings",
        "LASTEXAM_DATA_DIR": str(data_dir(demo=False)),
        "LASTEXAM_DEMO": str(demo),
        "TMPDIR": str(subfolder(folder, "scratch")),
        "PYTHONUNBUFFERED": "1",
        "C_FORCE_ROOT": "1",
    }
    return {"LASTEXAM_SITE_URL": address, **os.environ, **ours}


def _start_workers(site: Site) -> None:
    worker = ["celery", "--quiet", "--app=portal.celery", "worker", "--without-gossip", "--without-mingle"]
    count = os.environ.get("LASTEXAM_WORKERS") or min(max(os.cpu_count() or 2, 2), 8)
    site.start("worker", *worker, "--without-heartbeat", "--queues=default", f"--concurrency={count}", "--beat")
    site.start("agents' worker", *worker, "--without-heartbeat", "--queues=runs", "--concurrency=2", "--hostname=runs")


def _start_web(site: Site, host: str, port: int) -> None:
    listen = [f"--host={socket.getaddrinfo(host, port)[0][4][0]}", f"--port={port}"]
    server = ["granian", "--interface=wsgi", "--no-ws", "--blocking-threads=16", "--log-level=error"]
    site.start("web server", *server, *listen, f"--workers-kill-timeout={STOP_SECONDS - 2}", "portal.wsgi:application")


def _address(host: str, port: int) -> str:
    name = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"


def _require_free(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.getaddrinfo(host, port)[0][0]).close()
    except (OSError, OverflowError) as error:
        raise CannotServe(f"Cannot listen on {host}, port {port}: {error}. Choose another with --port.") from error


def _lock(folder: Path) -> None:
    """Held until this process ends."""
    try:
        fcntl.flock(os.open(folder, os.O_RDONLY), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise CannotServe(f"Another `lastexam serve` is using {folder}.") from None


def _empty(folder: Path) -> None:
    """Clear away a demo that was stopped before it was whole."""
    for path in folder.iterdir():
        shutil.rmtree(path) if path.is_dir() else path.unlink()


def _answers(url: str) -> bool:
    try:
        with build_opener(ProxyHandler({})).open(url, timeout=5):
            return True
    except OSError:
        return False
