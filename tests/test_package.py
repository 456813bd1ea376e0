"""The package as a user gets it: a wheel, outside the checkout, with no network and no extras."""

import json
import os
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path
from urllib.parse import urlsplit

import pytest

ROOT = Path(__file__).parents[1]
RUN_OFFLINE = """
import sys
from importlib.metadata import distribution

def refuse_network(event, _):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname"):
        raise SystemExit("it used the network")

sys.addaudithook(refuse_network)
sys.modules |= dict.fromkeys(["torch", "transformers", "onnxruntime", "scipy", "fastapi", "redis", "openai", "httpx"])
import turnfold
assert turnfold.__file__.startswith(sys.argv.pop(1)), turnfold.__file__
distribution("turnfold").entry_points["turnfold"].load()()
"""


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "site")
    return folder / "site"


def test_the_wheel_compresses_outside_the_checkout_with_no_network(installed, tmp_path):
    done = subprocess.run(
        [sys.executable, "-c", RUN_OFFLINE, installed, "compress", "--budget", "700"],
        input=(ROOT / "examples/support-zh.json").read_bytes(),
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(installed), "HOME": str(tmp_path), "TMPDIR": str(tmp_path)},
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr.decode()
    assert "TB20250908773412" in json.loads(done.stdout)[1]["content"]
    assert not list(tmp_path.iterdir())


def test_the_wheel_holds_every_file_of_the_package_and_its_licences(installed):
    def files(folder):
        return {path.relative_to(folder) for path in folder.rglob("*.*") if path.suffix != ".pyc"}

    assert files(installed / "turnfold") == files(ROOT / "src/turnfold")
    assert {path.name for path in installed.glob("*.dist-info/licenses/*")} == {"LICENSE", "NOTICE"}


@pytest.mark.parametrize("module", ["turnfold", "turnfold.cli.main"])
def test_importing_loads_nothing_heavy(module):
    program = f"import sys, {module}; print(*sorted({{'numpy', 'tiktoken', 'rjieba', 'fastapi'}} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stdout.strip() == b""


def test_the_lock_file_names_only_the_public_index():
    packages = tomllib.loads((ROOT / "uv.lock").read_text(encoding="utf-8"))["package"]
    urls = [package["source"]["registry"] for package in packages if package["name"] != "turnfold"]
    urls += [wheel["url"] for package in packages for wheel in package.get("wheels", [])]
    assert {urlsplit(url).netloc for url in urls} == {"pypi.org", "files.pythonhosted.org"}
