"""The files in deploy/ are valid, and agree with the program that they run."""

import re
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pytest
from typer.main import get_command

from turnfold import Policy
from turnfold.cli.main import app

yaml = pytest.importorskip("yaml")

DEPLOY = Path(__file__).parents[1] / "deploy"
MANIFESTS = sorted(DEPLOY.glob("kubernetes/*.yaml"))
OBJECTS = [each for path in MANIFESTS for each in yaml.safe_load_all(path.read_text())]
PODS = {each["metadata"]["name"]: each["spec"]["template"] for each in OBJECTS if each["kind"] == "Deployment"}


def test_the_manifests_follow_the_schemas_of_kubernetes():
    pytest.importorskip("kubernetes_validate")
    command = [sys.executable, "-m", "kubernetes_validate", "--strict", *MANIFESTS]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    # An object of an unknown kind gets only a warning, and status 0.
    assert [line.split()[0] for line in lines] == ["INFO"] * len(OBJECTS)


@pytest.mark.parametrize("name", PODS)
def test_a_pod_runs_a_command_as_the_images_user(name):
    pod = PODS[name]["spec"]
    [container] = pod["containers"]
    assert container["args"][0] in get_command(app).commands
    assert f"USER {pod['securityContext']['runAsUser']}:" in (DEPLOY / "Dockerfile").read_text()
    assert (container["resources"]["requests"]["memory"], container["resources"]["limits"]["memory"]) == ("2Gi", "3Gi")


def test_the_objects_refer_to_each_other():
    by_kind = {each["kind"]: each for each in OBJECTS}
    server = PODS[by_kind["HorizontalPodAutoscaler"]["spec"]["scaleTargetRef"]["name"]]
    assert by_kind["Service"]["spec"]["selector"] == server["metadata"]["labels"]
    assert by_kind["PodDisruptionBudget"]["spec"]["selector"]["matchLabels"] == server["metadata"]["labels"]
    assert by_kind["PriorityClass"]["metadata"]["name"] == server["spec"]["priorityClassName"]


def test_every_variable_is_one_that_turnfold_reads():
    known = {option.envvar for option in get_command(app).commands["serve"].params}
    known |= {f"TURNFOLD_{field.name.upper()}" for field in fields(Policy)}
    text = "".join(path.read_text() for path in DEPLOY.rglob("*") if path.is_file())
    assert set(re.findall(r"TURNFOLD_\w+", text)) <= known
    assert yaml.safe_load((DEPLOY / "compose.yaml").read_text())["services"]["worker"]["command"] == ["worker"]
