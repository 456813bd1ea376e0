"""The container's limits, read from made-up cgroup trees."""

import os

import pytest

from turnfold import container


@pytest.fixture
def cgroups(tmp_path, monkeypatch):
    monkeypatch.setattr(container, "_MOUNT", tmp_path)
    monkeypatch.setattr(container, "_MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)

    def write(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(content + "\n")

    return write


def test_without_cgroups_nothing_is_limited(cgroups):
    assert (container.cpu_quota(), container.memory_limit(), container.memory_usage()) == (None, None, None)
    assert container.thread_limit() == 64


@pytest.mark.parametrize(("quota", "threads"), [("250000", 2), ("50000", 1), ("max", 64), ("9900000", 64)])
def test_threads_follow_the_quota(cgroups, quota, threads):
    cgroups({"membership": "0::/", "cpu.max": f"{quota} 100000"})
    assert container.thread_limit() == threads


def test_the_tightest_ancestor_binds(cgroups):
    cgroups({"membership": "0::/pod/app", "pod/app/cpu.max": "400000 100000", "pod/cpu.max": "150000 100000"})
    cgroups({"pod/app/memory.max": "max", "pod/app/memory.current": "100"})
    cgroups({"pod/memory.max": "3000", "pod/memory.current": "900", "pod/memory.stat": "anon 700\ninactive_file 200"})
    assert (container.cpu_quota(), container.memory_limit(), container.memory_usage()) == (1.5, 3000, 700)


@pytest.mark.parametrize(
    ("quota", "limit", "expected"), [("300000", "2048", (3, 2048)), ("-1", "9223372036854771712", (None, None))]
)
def test_version_one_with_the_own_group_mounted_as_the_root(cgroups, quota, limit, expected):
    cgroups({"membership": "4:memory:/docker/abc\n3:cpu,cpuacct:/docker/abc"})
    cgroups({"cpu,cpuacct/cpu.cfs_quota_us": quota, "cpu,cpuacct/cpu.cfs_period_us": "100000"})
    cgroups({"memory/memory.limit_in_bytes": limit, "memory/memory.usage_in_bytes": "500"})
    assert (container.cpu_quota(), container.memory_limit()) == expected
    assert container.memory_usage() == 500
