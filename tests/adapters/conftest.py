"""No tracing or telemetry, and one strict provider on loopback for each test file."""

import os

import pytest

os.environ.update(
    LANGSMITH_TRACING="false",
    LANGCHAIN_TRACING_V2="false",
    OPENAI_AGENTS_DISABLE_TRACING="1",
    OTEL_SDK_DISABLED="true",
)


@pytest.fixture(scope="module")
def _served():
    pytest.importorskip("uvicorn")
    from helpers.fake_provider import serving
    from helpers.scripted_provider import ScriptedProvider

    provider = ScriptedProvider()
    with serving(provider) as provider.url:
        yield provider


@pytest.fixture
def provider(_served):
    _served.reset()
    return _served
