"""What the container allows this process: its CPU quota and its memory, read from cgroups v2 or v1.

`os.cpu_count` reports the host's cores. A thread pool sized by it is throttled inside a container.
"""

import os
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

_MOUNT = Path("/sys/fs/cgroup")
_MEMBERSHIP = Path("/proc/self/cgroup")
# cgroups v1 writes "no limit" as a number near 2**63.
_UNLIMITED = 2**60


def cpu_quota() -> float | None:
    """The cores' worth of time that this process may use, or None without a quota."""
    quotas = []
    for group in _groups("cpu"):
        match _words(group / "cpu.max") or _words(group / "cpu.cfs_quota_us") + _words(group / "cpu.cfs_period_us"):
            case [quota, period] if quota.isdigit():
                quotas.append(int(quota) / int(period))
    return min(quotas, default=None)


def thread_limit() -> int:
    """How many threads can compute at once without being throttled; at least one."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, min(cores, int(cpu_quota() or cores)))


def memory_limit() -> int | None:
    """The bytes that the container may use, or None without a limit."""
    return min(_memory_limits().values(), default=None)


def memory_usage() -> int | None:
    """The bytes counted against `memory_limit`, or None outside a cgroup.

    Idle page cache is left out, as Kubernetes leaves it out of the working set: the kernel drops it when pressed.
    """
    limits = _memory_limits()
    for group in sorted(limits, key=limits.__getitem__) or _groups("memory"):
        if used := _words(group / "memory.current") or _words(group / "memory.usage_in_bytes"):
            words = _words(group / "memory.stat")
            stat = dict(zip(words[::2], words[1::2], strict=True))
            return max(0, int(used[0]) - int(stat.get("total_inactive_file") or stat.get("inactive_file") or 0))
    return None


def _memory_limits() -> dict[Path, int]:
    limits = {}
    for group in _groups("memory"):
        match _words(group / "memory.max") or _words(group / "memory.limit_in_bytes"):
            case [limit] if limit.isdigit() and int(limit) < _UNLIMITED:
                limits[group] = int(limit)
    return limits


def _groups(controller: str) -> Iterator[Path]:
    """The process's own group, then its ancestors, whose limits bind it too."""
    for line in _read(_MEMBERSHIP).splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            own = PurePosixPath(path.lstrip("/"))
            yield from (_MOUNT / controllers / group for group in (own, *own.parents))


def _words(path: Path) -> list[str]:
    return _read(path).split()


def _read(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8")
    except OSError:
        return ""
