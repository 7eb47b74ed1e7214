"""The two sizes of a site behind one face: one machine, or several that share servers and no disk."""

import secrets
import socket
import socketserver
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from itertools import cycle

import psycopg

from tests.servers import S3, SMTP, PostgreSQL, Redis
from tests.site import Site


class GrownSite(Site):
    """Two web machines behind a balancer, and two workers. Commands run on a fifth machine."""

    webs = workers = ()

    def __enter__(self):
        with ExitStack() as stack:
            self.database, self.broker, self.storage, self.smtp = servers = [
                stack.enter_context(server()) for server in (PostgreSQL, Redis, S3, SMTP)
            ]
            self.environment |= {"LASTEXAM_SECRET_KEY": secrets.token_hex(32), "LASTEXAM_SITE_URL": self.url}
            for server in servers:
                self.environment |= server.settings()
            self.run(*("restore", self.backup) if self.backup else ["prepare"])
            self.webs = [self._machine(f"web-{number}", "web") for number in (1, 2)]
            self.workers = [self._machine(f"worker-{number}", "worker") for number in (1, 2)]
            stack.enter_context(Balancer(self.port, [web.port for web in self.webs]))
            stack.callback(self.stop)
            self.start()
            self._started = stack.pop_all()
        return self

    def __exit__(self, *error):
        self._started.close()

    @property
    def machines(self):
        return self.webs + self.workers

    def start(self):
        with ThreadPoolExecutor(4) as threads:
            list(threads.map(Site.start, self.machines))

    def stop(self):
        with ThreadPoolExecutor(4) as threads:
            list(threads.map(Site.stop, self.machines))

    @property
    def printed(self):
        return "".join(machine.printed for machine in self.machines)

    def query(self, sql):
        with psycopg.connect(self.environment["DATABASE_URL"]) as database:
            return database.execute(sql).fetchall()

    def mail(self):
        return [f"To: {mail['To']}\nSubject: {mail['Subject']}\n\n{mail.get_content()}" for mail in self.smtp.messages]

    def _machine(self, name, part):
        own = {"LASTEXAM_DATA_DIR": str(self.folder / name / "data"), "LASTEXAM_WORKERS": "1"}
        return Site(self.folder / name, "--only", part, disk_mb=self.disk_mb, **self.environment | own)


SIZES = {"default": Site, "grown": GrownSite}


class Balancer(socketserver.ThreadingTCPServer):
    """Hands each connection to the next port."""

    daemon_threads = allow_reuse_address = True
    request_queue_size = 128

    def __init__(self, port, ports):
        self.ports = cycle(ports)
        super().__init__(("127.0.0.1", port), None)
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def finish_request(self, client, address):
        with suppress(OSError), socket.create_connection(("127.0.0.1", next(self.ports))) as web:
            threading.Thread(target=_relay, args=(client, web), daemon=True).start()
            _relay(web, client)


def _relay(source, sink):
    with suppress(OSError):
        while chunk := source.recv(1 << 16):
            sink.sendall(chunk)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_WR)
