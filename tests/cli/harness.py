"""Runs the built program as a user would."""

import json
import os
import subprocess
from pathlib import Path

import pytest
import xarray

ROOT = Path(__file__).resolve().parents[2]
EXECUTABLE = Path(os.environ.get("BALLAST_EXECUTABLE", ROOT / "build" / "ballast")).resolve()
FIXTURES = ROOT / "tests" / "fixtures"

ENVIRONMENT = os.environ | {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "^openib,ofi,uct,usnic",
    "OMPI_MCA_btl_tcp_if_include": "lo",
    "OMPI_MCA_oob_tcp_if_include": "lo",
}


def real_data(name):
    if "BALLAST_TEST_DATA" not in os.environ:
        pytest.skip(f"{name}: BALLAST_TEST_DATA is not set")
    return Path(os.environ["BALLAST_TEST_DATA"]).resolve() / name


def load(path):
    return xarray.load_dataset(path)


class Ballast:
    def __init__(self, folder):
        self.folder = folder

    def __call__(self, *arguments, status=0, timeout=180):
        done = subprocess.run(
            [EXECUTABLE, *map(str, arguments)],
            cwd=self.folder,
            env=ENVIRONMENT,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=timeout,
        )
        assert done.returncode == status, done.stderr
        return done

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json").stdout)

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def run(self, experiment, ranks=None, name="experiment"):
        """Runs an experiment's text and returns its result."""
        self.write(f"{name}.toml", experiment)
        self("run", f"{name}.toml", "-o", f"{name}.h5", *(["-n", ranks] if ranks else []))
        return load(self.folder / f"{name}.h5")
