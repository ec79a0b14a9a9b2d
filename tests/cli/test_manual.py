import re
import shutil
import sys
from pathlib import Path

import pytest
from harness import ENVIRONMENT, EXECUTABLE, ROOT
from manual import blocks, follow

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FOLLOWED_ELSEWHERE = {"cluster.md", "install.md", "extending.md"}  # by test_slurm.py and test_install.py


@pytest.mark.python
@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if page.name not in FOLLOWED_ELSEWHERE and blocks(page, "sh")],
    ids=lambda p: p.name,
)
def test_commands_run(page, tmp_path):
    shutil.copytree(ROOT / "experiments", tmp_path / "experiments")
    path = f"{EXECUTABLE.parent}:{Path(sys.executable).parent}:{ENVIRONMENT['PATH']}"
    assert follow(page, tmp_path, ENVIRONMENT | {"PATH": path, "PYTHONPATH": str(ROOT / "analysis")})


def test_links_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"


def test_the_reference_is_current(ballast):
    assert (ROOT / "docs" / "reference.md").read_text().endswith(ballast("list", "--markdown").stdout)


def test_the_tutorial_shows_the_file_that_is_built():
    source = (ROOT / "examples" / "my_lab" / "neighbourly.cpp").read_text()
    assert source in blocks(ROOT / "docs" / "extending.md", "cpp")
    assert source.count("\n") < 60


def test_every_example_experiment_is_valid(ballast):
    for example in sorted((ROOT / "experiments").rglob("*.toml")):
        assert example.name in ballast("submit", example, "--dry-run").stdout


def test_every_command_has_help_with_examples(ballast):
    listed = ballast("--help").stdout.lower().split("subcommands:")[1]
    commands = re.findall(r"^  (\w+)  ", listed, re.MULTILINE)
    assert {"run", "report", "place", "schedule"} <= set(commands)
    for command in commands:
        assert f"ballast {command}" in ballast(command, "--help").stdout.split("Examples:")[1]
    assert re.match(r"ballast \d+\.\d+\.\d+ \(commit", ballast("--version").stdout)
