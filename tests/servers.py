"""Real PostgreSQL, Redis, S3 and SMTP servers on loopback, each with a throwaway folder."""

import json
import os
import secrets
import shutil
import signal
import subprocess
import tempfile
from contextlib import suppress
from email import message_from_bytes, policy
from pathlib import Path

import boto3
import psycopg
import pytest
import redis
from aiosmtpd.controller import Controller
from botocore.config import Config

from tests.site import ROOT, free_port, wait_for


def program(name, *also_in):
    found = shutil.which(name) or shutil.which(name, path=os.pathsep.join(map(str, also_in)))
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed. See `make test-tools`.")
    return Path(found)


class Server:
    user = None
    stop_signal = signal.SIGKILL

    def __enter__(self):
        self.folder, self.port = Path(tempfile.mkdtemp(prefix="lastexam-server-")), free_port()
        self.prepare()
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()
        shutil.rmtree(self.folder)

    def prepare(self):
        pass

    def start(self):
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(self.command(), stdout=log, stderr=log, **self.surroundings)
        wait_for(self._is_up)

    def stop(self):
        self.process.send_signal(self.stop_signal)
        self.process.wait()

    @property
    def surroundings(self):
        return {"cwd": self.folder, "user": self.user, "env": {"HOME": str(self.folder), "LANG": "C.UTF-8"}}

    def _is_up(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        with suppress(Exception):
            self.greet()
            return True


class PostgreSQL(Server):
    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
    stop_signal = signal.SIGQUIT  # no checkpoint: the next start recovers as from a crash

    def prepare(self):
        self.programs = program("initdb", *sorted(Path("/usr/lib/postgresql").glob("*/bin"))[::-1]).resolve().parent
        if self.user:
            shutil.chown(self.folder, self.user)
        words = [self.programs / "initdb", "data", "--username=lastexam", "--auth=trust", "--no-sync"]
        subprocess.run(words, check=True, capture_output=True, **self.surroundings)

    def command(self):
        return [self.programs / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", "", "-F"]

    def url(self, database="postgres"):
        return f"postgres://lastexam@127.0.0.1:{self.port}/{database}"

    def greet(self):
        psycopg.connect(self.url()).close()

    def settings(self):
        """Those of a new, empty database."""
        name = f"site_{secrets.token_hex(4)}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return {"DATABASE_URL": self.url(name)}


class Redis(Server):
    """It saves nothing, so a restart loses every message."""

    def command(self):
        return [program("redis-server"), "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]

    def greet(self):
        redis.Redis("127.0.0.1", self.port).ping()

    def settings(self):
        return {"LASTEXAM_BROKER_URL": f"redis://127.0.0.1:{self.port}/0"}


class S3(Server):
    """SeaweedFS."""

    access_key, secret_key = "tests", secrets.token_hex(16)

    def prepare(self):
        credentials = [{"accessKey": self.access_key, "secretKey": self.secret_key}]
        identity = {"name": "tests", "credentials": credentials, "actions": ["Admin", "Read", "Write", "List"]}
        (self.folder / "s3.json").write_text(json.dumps({"identities": [identity]}))

    def command(self):
        others = [f"{part}.port{kind}" for part in ("master", "volume", "filer") for kind in ("", ".grpc")]
        return [
            *(program("weed", ROOT / ".tools/seaweedfs/bin"), "server", "-dir=.", "-ip=127.0.0.1", "-s3"),
            *(f"-s3.port={self.port}", "-s3.config=s3.json", "-s3.port.iceberg=0", "-master.telemetry=false"),
            *("-volume.max=200", "-master.volumeSizeLimitMB=256", "-master.raftHashicorp"),
            *("-master.electionTimeout=300ms", "-master.heartbeatInterval=100ms"),
            *(f"-{part}.localSocket={self.folder / part}.sock" for part in ("s3", "filer")),
            *(f"-{name}={free_port()}" for name in [*others, "s3.port.grpc"]),
        ]

    def greet(self):
        self.client().put_object(Bucket=self.settings()["LASTEXAM_S3_BUCKET"], Key="greeting", Body=b"hello")

    def client(self):
        keys = {"aws_access_key_id": self.access_key, "aws_secret_access_key": self.secret_key}
        config = Config(retries={"total_max_attempts": 1}, proxies={})
        return boto3.client("s3", "us-east-1", endpoint_url=f"http://127.0.0.1:{self.port}", config=config, **keys)

    def settings(self):
        """Those of a new, empty bucket."""
        bucket = f"site-{secrets.token_hex(4)}"
        self.client().create_bucket(Bucket=bucket)
        return {
            "LASTEXAM_S3_BUCKET": bucket,
            "LASTEXAM_S3_ENDPOINT_URL": f"http://127.0.0.1:{self.port}",
            "LASTEXAM_S3_ACCESS_KEY": self.access_key,
            "LASTEXAM_S3_SECRET_KEY": self.secret_key,
        }


class SMTP:
    def __enter__(self):
        self.messages = []
        self.controller = Controller(self, "127.0.0.1", free_port(), server_hostname="localhost", ready_timeout=60)
        self.controller.start()
        return self

    def __exit__(self, *error):
        self.controller.stop()

    async def handle_DATA(self, server, session, envelope):
        self.messages.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"

    def settings(self):
        return {"LASTEXAM_EMAIL_URL": f"smtp://127.0.0.1:{self.controller.port}"}
