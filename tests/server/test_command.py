"""`turnfold serve` as a process: its log, a restart, its refusals, and its API under Schemathesis."""

import logging
import socket
import subprocess
import sys

import httpx
import pytest
from helpers.fake_provider import PATHS, request_body
from helpers.histories import history
from helpers.serve import TURNFOLD, turnfold_serve

from turnfold import InputError
from turnfold.server.logs import ScrubbingFormatter
from turnfold.server.settings import Settings

PRIVATE = ["13800138000", "lei@example.com", "sk-live-abc123", "hunter2"]


def test_a_restart_sends_the_same_bytes_and_the_log_holds_nothing_private(provider, tmp_path):
    phone, mail, key, password = PRIVATE
    said = {"role": "user", "content": f"电话{phone}, my password is {password}"}
    body = request_body("chat", [*history(6)[:-1], said])
    options = ["--upstream", provider.url, "--budget", 1500, "--store", tmp_path / "chat.db"]
    with (tmp_path / "log").open("w") as log:
        for _ in range(2):
            with turnfold_serve(*options, log=log) as url, httpx.Client(base_url=url, trust_env=False) as client:
                client.headers["Authorization"] = f"Bearer {key}"
                client.post(PATHS["chat"], json=body, headers={"X-Turnfold-Session": phone, "X-Turnfold-User": mail})
                client.post(PATHS["chat"], json=body, params={"key": key})
                client.post(PATHS["chat"], json=request_body("chat", [{"role": password}]))
                client.get(f"/api/sessions/{phone}/facts", params={"user": mail})
    sent = [each.content for each in provider.received]
    assert sent[:2] == sent[2:]
    written = (tmp_path / "log").read_text()
    assert written.count("/v1/chat/completions 200") == 4 and "status=compressed" in written
    assert not [text for text in PRIVATE if text in written]


def test_a_crash_is_logged_without_its_text():
    try:
        raise KeyError(PRIVATE[-1])
    except KeyError:
        record = logging.makeLogRecord({"msg": f"calling {PRIVATE[0]}", "exc_info": sys.exc_info()})
    line = ScrubbingFormatter().format(record)
    assert "KeyError" in line and __file__ in line and not [text for text in PRIVATE if text in line]


def test_a_port_in_use_is_one_line():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        command = [*TURNFOLD, "serve", "--budget", "1000", "--port", str(taken.getsockname()[1])]
        result = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (
        result.returncode == 1
        and result.stderr.startswith("turnfold: cannot listen")
        and result.stderr.count("\n") == 1
    )


@pytest.mark.parametrize(
    "url", ["", "localhost:8080/v1", "ftp://h/v1", "http://u:p@h/v1", "http://h:x/v1", "http://h?k=1"]
)
def test_a_bad_upstream_is_refused(url):
    with pytest.raises(InputError, match="--upstream"):
        Settings(budget=1000, upstream=url)


def test_schemathesis_finds_no_server_error(client, memory, tmp_path):
    pytest.importorskip("schemathesis")
    memory.session("s1").add(history(1, turns=3))
    # Half of the requests name a session that exists, so that they get past the 404.
    (tmp_path / "schemathesis.toml").write_text(
        '[dictionaries.sessions]\nvalues = ["s1"]\n'
        '[parameters]\n"path.session" = { dictionary = "sessions", probability = 0.5 }\n'
    )
    command = [sys.executable, "-m", "schemathesis.cli", "run", str(client.base_url.join("/openapi.json"))]
    command += ["--checks", "not_a_server_error,response_schema_conformance,status_code_conformance"]
    command += ["--phases", "examples,fuzzing", "--max-examples", "15", "--seed", "1"]
    result = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert result.returncode == 0 and "passed" in result.stdout, result.stdout + result.stderr
