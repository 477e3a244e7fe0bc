"""A real `upcard web`, with no workers, on the test's own database."""

import socket
import subprocess
from contextlib import ExitStack, closing
from http.client import HTTPConnection

from tests.support.site import CHECKOUT, UPCARD


class Web(ExitStack):
    def __init__(self, env, log):
        super().__init__()
        self.log = log
        with socket.create_server(("127.0.0.1", 0), backlog=2048) as listener, log.open("w") as output:
            self.address, fd = listener.getsockname(), listener.fileno()
            command = [*UPCARD, "web", f"--bind=fd://{fd}"]
            self.process = subprocess.Popen(command, env=env, cwd=CHECKOUT, pass_fds=[fd], stderr=output)
        self.url = "http://{}:{}".format(*self.address)
        self.callback(self.process.wait)
        self.callback(self.process.terminate)

    def ask(self, path, body=None, **headers):
        with closing(HTTPConnection(*self.address, timeout=60)) as client:
            client.request("GET" if body is None else "POST", path, body, headers)
            response = client.getresponse()
            return response.status, response.read()

    def begin(self, data):
        client = self.enter_context(socket.create_connection(self.address, timeout=60))
        client.sendall(data)
        return client
