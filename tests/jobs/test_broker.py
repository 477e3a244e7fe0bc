import socket
import subprocess
from contextlib import suppress

import pytest
import trustme

from tests.support.site import environment, free_port, upcard, wait_until

pytestmark = pytest.mark.needs("redis-server")


@pytest.fixture(scope="module")
def redis(tmp_path_factory):
    """The port of a Redis whose certificate is for 127.0.0.1 alone, and the file of the authority behind it."""
    folder, authority, port = tmp_path_factory.mktemp("redis"), trustme.CA(), free_port()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "own.pem")
    options = f"--port 0 --tls-port {port} --tls-cert-file own.pem --tls-key-file own.pem --tls-auth-clients no"
    server = subprocess.Popen(["redis-server", "--bind", "127.0.0.1", *options.split()], cwd=folder)

    def listens():
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    try:
        wait_until(listens, 30)
        yield port, folder / "ca.pem"
    finally:
        server.kill()
        server.wait()


@pytest.mark.parametrize(
    ("address", "answer"),
    [
        ("127.0.0.1:{port}/0", "certificate verify failed"),
        ("localhost:{port}/0?ssl_ca_certs={authority}", "Hostname mismatch"),
        ("127.0.0.1:{port}/0?ssl_ca_certs={authority}", "trouble: None"),
    ],
)
def test_rediss_checks_the_certificate_and_its_name(redis, tmp_path, address, answer):
    env = environment(tmp_path, REDIS_URL=f"rediss://{address}".format(port=redis[0], authority=redis[1]))
    done = upcard("shell", "-c", "from upcard import health; print('trouble:', health.broker_trouble())", env=env)
    assert answer in done.stdout, done.stderr
