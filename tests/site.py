"""A real `lastexam serve` on loopback: web server, Celery workers and schedule, on a data directory of its own."""

import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).parent.parent
LASTEXAM = Path(sys.executable).with_name("lastexam")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.1)
    return value


class Site:
    def __init__(self, folder, *options, command=LASTEXAM, **settings):
        self.folder, self.options, self.command, self.port = Path(folder), options, command, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.process = None
        self.data = self.folder / "data"
        kept = {name: os.environ[name] for name in ("PATH", "HOME", "LANG") if name in os.environ}
        self.environment = kept | {"LASTEXAM_DATA_DIR": str(self.data)} | settings
        self.folder.mkdir(parents=True, exist_ok=True)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()

    def start(self):
        with (self.folder / "serve.log").open("w") as log:
            words = [self.command, "serve", "--port", str(self.port), *self.options]
            self.process = subprocess.Popen(words, cwd=self.folder, env=self.environment, stdout=log, stderr=log)
        try:
            wait_for(lambda: "is running" in self.printed or self.process.poll() is not None, seconds=300)
            assert self.process.poll() is None, self.printed
        except BaseException:
            self.stop()
            raise

    def stop(self):
        if self.process:
            self.process.send_signal(signal.SIGINT)
            self.process.wait(60)

    @property
    def workers(self):
        return [self]

    @property
    def printed(self):
        return (self.folder / "serve.log").read_text()

    def run(self, *words, **settings):
        """A `lastexam` command on this site's data; returns what it printed."""
        environment = self.environment | {"LASTEXAM_SITE_URL": self.url} | settings
        done = subprocess.run([self.command, *words], cwd=self.folder, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def python(self, code):
        """Set a scene: run code against this site's database, with the tests' builders importable."""
        return self.run("shell", "--no-imports", "-c", code, PYTHONPATH=str(ROOT))

    def mail(self):
        return [path.read_text() for path in sorted((self.data / "mail").glob("*"))]
