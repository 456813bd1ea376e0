"""Settings for every test: no outside policy leaks in, and in CI a skipped test is a failure."""

import os

import pytest

pytest.register_assert_rewrite("helpers")


@pytest.fixture(autouse=True)
def _no_policy_from_the_environment(monkeypatch):
    from dataclasses import fields

    from turnfold import Policy

    for name in ("preset", *(field.name for field in fields(Policy))):
        monkeypatch.delenv(f"TURNFOLD_{name.upper()}", raising=False)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _failed_if_skipped((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _failed_if_skipped((yield))


def _failed_if_skipped(report):
    if report.skipped and not hasattr(report, "wasxfail") and os.environ.get("CI") == "true":
        report.outcome, report.longrepr = "failed", f"CI runs every test, but this one was skipped: {report.longrepr}"
    return report
