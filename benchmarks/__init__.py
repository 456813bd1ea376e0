"""Measurements. `python -m benchmarks` times the product; the other commands here each say how to run them."""

import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

# The stand-ins for providers and the launchers of servers are the tests' own.
sys.path.append(str(ROOT / "tests"))
