"""The installed program and packages, away from the checkout."""

import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from harness import ENVIRONMENT, EXECUTABLE, ROOT, Ballast, load
from manual import follow

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def user(tmp_path_factory):
    """The environment of someone who has followed install.md, from a clone of the files as they stand."""
    home = tmp_path_factory.mktemp("home")
    clone = home / "ballast"
    shutil.copytree(
        ROOT / "analysis", clone / "analysis", ignore=shutil.ignore_patterns("build", ".*", "*.egg-info")
    )
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Add the package"]):
        subprocess.run([*git, *command], cwd=clone, check=True)
    (clone / "build").symlink_to(EXECUTABLE.parent)
    environment = ENVIRONMENT | {
        "HOME": str(home),
        "PATH": f"{home}/.local/bin:{Path(sys.executable).parent}:{ENVIRONMENT['PATH']}",
        "PIP_NO_INDEX": "1",
    }
    follow("docs/install.md", clone, environment)
    return environment


def test_the_package_runs_the_main_job_and_reports(user, tmp_path):
    (archive,) = Path(user["HOME"], "ballast", "packages").glob("*.tar.gz")
    with tarfile.open(archive) as package:
        package.extractall(tmp_path)
    (prefix,) = tmp_path.iterdir()
    ballast = Ballast(tmp_path, prefix / "bin" / "ballast")
    ballast("run", *(prefix / "share/ballast/experiments/demo").glob("*.toml"), "-n", 5)
    ballast("report", "results/workflow.h5", "-o", "report")
    assert "makespan" in (tmp_path / "report" / "index.html").read_text()
    assert (prefix / "share/ballast/slurm/main-job.sbatch").exists()


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_python_package_installs_whole(user, tmp_path, source):
    home = Path(user["HOME"])
    what = (
        next(home.glob("ballast/packages/*.whl"))
        if source == "wheel"
        else f"git+file://{home}/ballast#subdirectory=analysis"
    )
    install = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-build-isolation",
        "--no-deps",
        "--target",
        tmp_path,
        what,
    ]
    subprocess.run(install, env=user, check=True, capture_output=True)

    def files(package):
        return {p.relative_to(package) for p in package.rglob("*") if p.is_file() and p.suffix != ".pyc"}

    assert files(tmp_path / "ballast") == files(ROOT / "analysis" / "ballast")


def test_the_tutorial_extends_the_installed_package(user, tmp_path):
    follow("docs/extending.md", tmp_path, user)
    lab = tmp_path / "my_lab"
    response = load(lab / "neighbourly.h5").mean_response.mean("repetition")
    assert (response.sel(balancer="neighbourly") < 0.7 * response.sel(balancer="none")).all()
    fullest = load(lab / "bins.h5").fullest.mean("repetition")
    assert (fullest.sel(choices=2) < fullest.sel(choices=1)).all()
    assert "neighbourly" in (lab / "report" / "index.html").read_text()
    assert Ballast(lab).json("status", "bins.h5")["complete"]
