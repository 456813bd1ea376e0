"""A real server on loopback, in front of the strict fake provider."""

from contextlib import ExitStack

import pytest

pytest.importorskip("turnfold.server.app", exc_type=ImportError)

import httpx
from helpers.fake_provider import FakeProvider, serving

from turnfold import Memory
from turnfold.server.app import create_app
from turnfold.server.settings import Settings


@pytest.fixture(scope="package")
def _provider_url():
    current = {}

    async def app(scope, receive, send):
        if scope["type"] == "http":
            await current["provider"](scope, receive, send)

    with serving(app) as url:
        yield url, current


@pytest.fixture
def provider(_provider_url):
    url, current = _provider_url
    current["provider"] = fake = FakeProvider()
    fake.url = f"{url}/v1"
    return fake


@pytest.fixture
def memory():
    return Memory()


@pytest.fixture
def start(provider, memory):
    """Start a server with these settings, and get a client for it."""
    with ExitStack() as stack:

        def start(memory=memory, **settings):
            app = create_app(Settings(**{"budget": 1500, "upstream": provider.url} | settings), memory)
            return stack.enter_context(httpx.Client(base_url=stack.enter_context(serving(app)), trust_env=False))

        yield start


@pytest.fixture
def client(start):
    return start()
