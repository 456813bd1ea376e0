"""Real Redis and OpenSearch servers on loopback, which a test or a benchmark can kill and start again."""

import os
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
import urllib3
from llama import free_port

_START_SECONDS = 180


def wait_until(is_done, seconds=30):
    deadline = time.monotonic() + seconds
    while not is_done():
        assert time.monotonic() < deadline, f"still not so after {seconds} s"
        time.sleep(0.05)


def answers(url):
    with suppress(urllib3.exceptions.HTTPError):
        return urllib3.request("GET", url, retries=False, timeout=5).status == 200
    return False


class Server:
    def __init__(self, command, url="", is_ready=lambda: True, folder=None, **options):
        self.url, self.folder = url, folder
        self._command, self._is_ready = list(map(str, command)), is_ready
        self._options = {"stdout": subprocess.DEVNULL, "cwd": folder} | options

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    def start(self):
        self.process = subprocess.Popen(self._command, **self._options)
        try:
            wait_until(lambda: self.process.poll() is not None or self._is_ready(), _START_SECONDS)
            assert self.process.poll() is None, f"did not start: {' '.join(self._command)}"
        except BaseException:
            self.kill()
            raise

    def kill(self):
        self.process.kill()
        self.process.wait()


@contextmanager
def redis_server(*options):
    """With the persistence that docs/operations.md asks for."""
    redis = pytest.importorskip("redis")
    if not shutil.which("redis-server"):
        pytest.skip("needs Redis: source .ci/services/redis.sh")
    port = free_port()
    client = redis.Redis("127.0.0.1", port, retry=None)

    def is_ready():
        with suppress(redis.ConnectionError):
            return client.ping()

    command = ["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", "", "--rdbcompression", "no"]
    command += ["--appendonly", "yes", "--appendfsync", "always", "--auto-aof-rewrite-min-size", "1gb", *options]
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(command, f"redis://127.0.0.1:{port}/0", is_ready, Path(folder)) as server,
        client,
    ):
        server.client, server.port = client, port
        yield server


@contextmanager
def opensearch_server():
    if "TURNFOLD_TEST_OPENSEARCH" not in os.environ:
        pytest.skip("needs OpenSearch: source .ci/services/opensearch.sh")
    prefix, port = Path(os.environ["TURNFOLD_TEST_OPENSEARCH"]), free_port()
    home, url = prefix / "libexec/opensearch", f"http://127.0.0.1:{port}"
    with tempfile.TemporaryDirectory() as name:
        folder, account = Path(name), {}
        jvm = shutil.copytree(home / "config", folder / "config") / "jvm.options"
        # These would write into the installation.
        unwanted = ("Xlog:gc", "Xloggc", "HeapDumpPath", "ErrorFile")
        jvm.write_text("\n".join(line for line in jvm.read_text().split("\n") if not any(map(line.count, unwanted))))
        if os.geteuid() == 0:
            account = {"user": "nobody", "group": "nogroup", "extra_groups": []}
            for path in (folder, *folder.rglob("*")):
                shutil.chown(path, "nobody")
        environment = {
            "PATH": os.defpath,
            "OPENSEARCH_JAVA_HOME": str(prefix / "lib/jvm"),
            "OPENSEARCH_PATH_CONF": str(folder / "config"),
            "OPENSEARCH_TMPDIR": name,
            # The quick compiler alone: the other takes a core for minutes after each start.
            "OPENSEARCH_JAVA_OPTS": "-Xms512m -Xmx512m -XX:TieredStopAtLevel=1",
        }
        settings = {
            "discovery.type": "single-node",
            "network.host": "127.0.0.1",
            "http.port": port,
            "transport.port": free_port(),
            "path.data": folder / "data",
            "path.logs": folder / "logs",
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }
        command = [home / "bin/opensearch", *(f"-E{setting}={value}" for setting, value in settings.items())]
        health = f"{url}/_cluster/health?wait_for_status=yellow&timeout=1s"
        options = {"env": environment, "stderr": subprocess.DEVNULL, **account}
        with Server(command, url, lambda: answers(health), folder, **options) as server:
            yield server
