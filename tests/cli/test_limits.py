"""Input past a limit is refused by name, under caps on memory and processor time."""

import gzip

import pytest

pytestmark = pytest.mark.slow

CAPPED = ["prlimit", f"--as={700 << 20}", "--cpu=10"]


@pytest.mark.parametrize(
    ("command", "name", "text", "message"),
    [
        ("inspect", "deep.json", '{"tasks":' + "[" * 200_000 + "]" * 200_000 + "}", "limit of 256"),
        ("inspect", "deep.xml", "<adag>" + "<a>" * 200_000 + "</a>" * 200_000 + "</adag>", "no tasks"),
        ("run", "nodes.toml", 'study = "balancing"\n[parameters]\nnodes = 2_000_000_000', '"nodes"'),
        ("run", "pairs.toml", 'study = "workflow"\n[parameters]\ntasks = 2_000_000\nsites = 1000', "limit"),
        (
            "run",
            "points.toml",
            'study = "placement"\n[sweep]\nnodes = {from = 2, to = 9999}\nprocesses = {from = 1, to = 99999}',
            "limit",
        ),
    ],
    ids=lambda value: value[:12],
)
def test_past_a_limit(ballast, command, name, text, message):
    ballast.write(name, text)
    error = ballast(command, name, launcher=CAPPED, status=2).stderr
    assert error.startswith(name)
    assert message in error


def test_a_file_past_the_limit_is_not_read(ballast):
    with (ballast.folder / "huge.swf").open("wb") as huge:
        huge.truncate(2 << 30)
    assert (
        "huge.swf: larger than the limit" in ballast("inspect", "huge.swf", launcher=CAPPED, status=2).stderr
    )


def test_running_out_of_memory_is_said_plainly(ballast):
    (ballast.folder / "packed.swf.gz").write_bytes(gzip.compress(b" " * (1 << 20)) * 1000)
    assert "packed.swf.gz: too large" in ballast("inspect", "packed.swf.gz", launcher=CAPPED, status=2).stderr
    ballast.write("a.toml", 'study = "balancing"\n[parameters]\ntasks = 10\n[sweep]\nnodes = [10_000_000, 2]')
    assert "out of memory" in ballast("run", "a.toml", launcher=CAPPED, status=1).stderr
    assert ballast.done("a.h5") == 1
