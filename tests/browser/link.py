"""A loopback link to a site that can drop in the middle of a request."""

import math
import select
import socket
import threading
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer


class Link(ThreadingTCPServer):
    """It is down once `sent`, the count of bytes that it carried to the site, has reached `drops_at`."""

    daemon_threads = True
    block_on_close = False

    def __init__(self, site):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.site, self.url = site, f"http://127.0.0.1:{self.server_address[1]}"
        self.sent, self.drops_at = 0, math.inf

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    @property
    def is_down(self):
        return self.sent >= self.drops_at


class _Relay(BaseRequestHandler):
    def handle(self):
        link, browser = self.server, self.request
        with suppress(OSError), socket.create_connection(("127.0.0.1", link.site.port)) as site:
            while True:
                source = select.select([browser, site], [], [])[0][0]
                if not (data := source.recv(65536)) or link.is_down:
                    return
                link.sent += len(data) if source is browser else 0
                (site if source is browser else browser).sendall(data)
