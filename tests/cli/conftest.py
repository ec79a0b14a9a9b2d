import pytest

from harness import Ballast


@pytest.fixture
def ballast(tmp_path):
    return Ballast(tmp_path)
