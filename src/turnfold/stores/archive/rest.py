"""The archive's URL, and JSON over HTTP to it. No error names a password or quotes a reply's text."""

import json
import os
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

import urllib3

from turnfold.errors import InputError, StoreError
from turnfold.stores.breaker import Breaker

_CONNECT_SECONDS = 1.0
_REST_SECONDS = 2.0
_CONNECTIONS = 16
_INDEX = re.compile(r"[a-z0-9][a-z0-9_.-]{0,199}")
_SHAPE = "an archive's URL looks like https://user:password@host:9200/index?ca=/path/ca.pem, where index is lower case"


class Rest:
    def __init__(self, url: str) -> None:
        try:
            parts = urlsplit(url)
            is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except (AttributeError, ValueError):
            raise InputError(_SHAPE) from None
        prefix, _, index = (parts.path.rstrip("/") or "/turnfold").rpartition("/")
        options = dict(parse_qsl(parts.query))
        authority = options.pop("ca", None)
        if not is_valid or options or parts.fragment or not _INDEX.fullmatch(index):
            raise InputError(_SHAPE)
        if authority and (parts.scheme != "https" or not Path(authority).is_file()):
            raise InputError(f"the archive's ca={authority} must be a file of certificates, and its URL https")
        self._url = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{prefix}/{index}"
        self.name = f"the archive at {self._url}"
        self._headers = {}
        if parts.username:
            login = f"{unquote(parts.username)}:{unquote(parts.password or '')}"
            self._headers = urllib3.make_headers(basic_auth=login, basic_auth_encoding="utf-8")
        elif key := os.environ.get("TURNFOLD_ARCHIVE_API_KEY", "").strip():
            self._headers = {"Authorization": f"ApiKey {key}"}
        self._pool = urllib3.PoolManager(maxsize=_CONNECTIONS, ca_certs=authority)
        self._breaker = Breaker(_REST_SECONDS)

    def call(
        self, method: str, path: str, body: Any = None, *, seconds: float = 30, allowed: Collection[int] = ()
    ) -> Any:
        """`path` is within the index. Bytes go as lines of JSON. None if the status is one of `allowed`."""
        self._breaker.check()
        is_lines = isinstance(body, bytes)
        try:
            reply = self._pool.request(
                method,
                self._url + path,
                body=body if is_lines or body is None else json.dumps(body).encode(),
                headers=self._headers | {"Content-Type": "application/x-ndjson" if is_lines else "application/json"},
                timeout=urllib3.Timeout(connect=_CONNECT_SECONDS, read=seconds),
                retries=False,
            )
        except urllib3.exceptions.HTTPError as error:
            self._breaker.trip(cause := f"{self.name} cannot be reached: {error}")
            raise StoreError(cause) from error
        if reply.status in allowed:
            return None
        if reply.status in (401, 403):
            raise StoreError(f"{self.name} refused the request ({reply.status}); check its login and its disk space")
        if reply.status >= 300:
            raise StoreError(f"{self.name} answered {reply.status} to {method} {path.partition('?')[0] or '/'}")
        try:
            return json.loads(reply.data or b"{}")
        except ValueError:
            raise StoreError(f"{self.name} did not answer in JSON") from None

    def close(self) -> None:
        self._pool.clear()
