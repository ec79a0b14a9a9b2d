import pytest
from harness import PROBE, Ballast


@pytest.fixture
def ballast(tmp_path):
    return Ballast(tmp_path)


@pytest.fixture
def probe(tmp_path):
    """The program with the study "probe", whose runs sleep, fail or draw as told."""
    return Ballast(tmp_path, PROBE)
