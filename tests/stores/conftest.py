"""One Redis and one OpenSearch for all of these tests. Each test gets Redis empty, and an index of its own."""

from uuid import uuid4

import pytest
from helpers.servers import opensearch_server, redis_server


@pytest.fixture(scope="session")
def _redis():
    with redis_server() as server:
        yield server


@pytest.fixture
def redis(_redis):
    _redis.client.flushall()
    return _redis


@pytest.fixture(scope="session")
def opensearch():
    with opensearch_server() as server:
        yield server


@pytest.fixture
def archive_url(opensearch):
    return f"{opensearch.url}/test-{uuid4().hex}"
