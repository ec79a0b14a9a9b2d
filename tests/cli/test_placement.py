"""The placement and min_nodes studies and `ballast place`, against answers computed apart from Ballast."""

import csv
import json

import numpy
import pytest
from harness import FIXTURES

FOLDER = FIXTURES / "placement"
EXPECTED = json.loads((FOLDER / "results.json").read_text())
METRICS = ["alpha_before", "alpha_after_worst", "alpha_after_mean", "peak_load"]


def files(case):
    return FOLDER / f"{case}-processes.csv", FOLDER / f"{case}-nodes.csv"


def place(ballast, processes, nodes, *options, **expect):
    ballast.write("p.csv", "name,primary_load,backup_load\n" + processes.replace(" ", "\n"))
    ballast.write("n.csv", "name,tau\n" + nodes.replace(" ", "\n"))
    return ballast("place", "p.csv", "n.csv", *options, **expect)


@pytest.mark.parametrize("key", EXPECTED)
def test_place_makes_the_known_placements(ballast, key):
    case, algorithm = key.split("/")
    answer = ballast.json("place", *files(case), "--algorithm", algorithm)
    expected = EXPECTED[key]
    assert answer["assignment"] == [
        {"process": f"p{p}", "primary": f"n{primary}", "backup": f"n{backup}"}
        for p, (primary, backup) in enumerate(zip(expected["primary"], expected["backup"], strict=True))
    ]
    assert [answer[name] for name in METRICS] == pytest.approx([expected[name] for name in METRICS], abs=1e-9)
    assert answer["feasible"] == (expected["peak_load"] <= 100)


def test_each_nodes_worst_load_follows_from_the_assignment(ballast):
    processes, nodes = (list(csv.DictReader(path.read_text().splitlines())) for path in files("small"))
    answer = ballast.json("place", *files("small"), "--algorithm", "search")

    def load(node, failed):
        total = 0
        for process, seats in zip(processes, answer["assignment"], strict=True):
            leader = seats["backup"] if seats["primary"] == failed else seats["primary"]
            if node["name"] == leader:
                total += float(process["primary_load"])
            elif node["name"] == seats["backup"]:
                total += float(process["backup_load"])
        return total * float(node["tau"])

    for node, row in zip(nodes, answer["nodes"], strict=True):
        assert row["load_before"] == pytest.approx(load(node, None))
        assert row["worst_load"] == pytest.approx(load(node, row["worst_failure"]))
        assert row["worst_load"] == pytest.approx(max(load(node, o["name"]) for o in nodes if o is not node))


def test_drawn_instances_give_the_known_means(ballast):
    result = ballast.run("""
        study = "placement"
        repetitions = 2000
        [sweep]
        processes = [100, 400]
        algorithm = ["hdalf", "hdldf", "two_stage"]
    """).mean("repetition")
    known = {
        "alpha_before": [[0.127, 0.630, 18.8], [0.439, 0.694, 75.5]],
        "alpha_after_worst": [[10.68, 10.81, 29.6], [11.70, 11.75, 86.5]],
        "alpha_after_mean": [[6.67, 6.92, 22.7], [8.99, 8.38, 80.0]],
    }
    for name, means in known.items():
        assert result[name].values == pytest.approx(numpy.array(means), rel=0.01, abs=0.025)


def test_fmnp_gives_the_known_means(ballast):
    result = ballast.run("""
        study = "min_nodes"
        repetitions = 1000
        [parameters]
        processes = 250
        [sweep]
        speed_spread = [0.1, 0.9]
        algorithm = ["two_stage", "hdalf", "hdldf"]
    """)
    assert (result.lower_bound <= result.min_nodes).all()
    means = result.mean("repetition")
    known = numpy.array([[15.69, 14.50, 14.47], [27.74, 14.34, 11.77]])
    assert means.min_nodes.values == pytest.approx(known, rel=0.03)
    known[:, 0] = 14.43
    assert means.min_nodes_claimed.values == pytest.approx(known, rel=0.03)


def test_a_scan_finds_counts_that_bisection_misses_and_some_pools_have_none(ballast):
    result = ballast.run("""
        study = "min_nodes"
        repetitions = 300
        [parameters]
        processes = 60
        speed_spread = 0.9
        algorithm = "two_stage"
        [sweep]
        capacity = [50, 0.5]
        count_method = ["bisect", "scan"]
    """)
    bisected, scanned = result.min_nodes.sel(capacity=50).values
    assert (scanned <= bisected).all() and (scanned < bisected).any()
    assert result.min_nodes.sel(capacity=0.5).isnull().all()
    assert not result.feasible.sel(capacity=0.5).any()


def test_a_study_takes_the_same_files_and_replays_them(ballast):
    processes, nodes = files("dense")
    result = ballast.run(f"""
        study = "placement"
        [parameters]
        processes_file = "{processes}"
        nodes_file = "{nodes}"
        weight_before = 1.5
        weight_after = 0.5
    """)
    expected = EXPECTED["dense/hdldf"]
    assert result.beta.values[0] == pytest.approx(
        1.5 * expected["alpha_before"] + 0.5 * expected["alpha_after_worst"]
    )
    replay = ballast.json("replay", "experiment.h5")["tables"]
    assert [row["backup"] for row in replay["assignment"]] == [f"n{j}" for j in expected["backup"]]
    after = [row["load_after"] for row in replay["nodes"] if row["load_after"] is not None]
    assert len(after) == 7
    assert max(after) - min(after) == pytest.approx(expected["alpha_after_worst"])


def test_a_size_that_a_file_overrules_is_pointed_out(ballast):
    ballast.write(
        "e.toml", f'study = "placement"\n[parameters]\nnodes = 9\nnodes_file = "{files("small")[1]}"'
    )
    assert '"nodes" has no effect' in ballast("run", "e.toml").stderr


def test_backups_default_to_a_fraction(ballast):
    done = place(ballast, "a,40 b,20,1", "x,1 y,1", "--json", "--set", "backup_fraction=0.25")
    assert [node["load_before"] for node in json.loads(done.stdout)["nodes"]] == [41, 30]
    assert "1 of 2 processes have no backup_load" in done.stderr


def test_the_fewest_nodes_are_the_fastest(ballast):
    answer = json.loads(
        place(ballast, "a,60,3 b,60,3", "slow,9 x,1 y,0.5 z,0.8", "--min-nodes", "--json").stdout
    )
    assert (answer["min_nodes"], answer["lower_bound"], answer["feasible"]) == (2, 2, True)
    assert [node["node"] for node in answer["nodes"]] == ["y", "z"]


def test_a_node_may_be_exactly_full(ballast):
    assert "Feasible" in place(ballast, "a,0.1,0 b,0.2,0", "x,1 y,1", "--set", "capacity=0.3").stdout


@pytest.mark.parametrize(
    ("processes", "nodes", "blame"),
    [
        (
            "a,1,0 big,300,9",
            "x,1 y,0.5",
            'process "big" (load 300) is too large even for the fastest node, "y"',
        ),
        ("a,1,0 big,150,9", "x,1 y,0.5", 'process "big" (load 150) fits only on node "y"'),
        ("a,60,1 b,60,1", "x,1 y,0.5", 'if node "y" fails, the others have room for a load of 100'),
        ("a,60,1 b,60,1 c,60,1", "x,1 y,1 z,1", "the others can hold only 2"),
        ("a,45,45 b,45,45 c,45,45 d,45,45", "x,1 y,1 z,1", "primaries and backups add up to 360"),
        ("a,20,1 b,20,1 c,20,1", "x,1 y,1 slow,9", 'node "slow" reaches'),
    ],
)
def test_an_infeasible_instance_is_a_result_that_names_the_cause(ballast, processes, nodes, blame):
    verdict = place(ballast, processes, nodes).stdout.splitlines()[-1]
    assert verdict.startswith("Infeasible") and blame in verdict


@pytest.mark.parametrize(
    ("processes", "nodes", "message"),
    [
        ("a,1,0 b,-2,0", "x,1 y,1", 'p.csv:3: the primary_load of "b" is -2'),
        ("a,1,2", "x,1 y,1", 'p.csv:2: the backup_load of "a" is 2'),
        ("a,1,0 a,1,0", "x,1 y,1", 'p.csv:3: "a" is already'),
        ("a,lots,0", "x,1 y,1", 'p.csv:2: primary_load is "lots"'),
        ("a,1,0 b,2,0 Total,3,0", "x,1 y,1", 'p.csv:4: "Total" looks like the sum'),
        ("a,1,0", "x,1 y,0", 'n.csv:3: the tau of "y" is 0'),
        ("a,1,0", "x,1", 'n.csv:2: "x" is the only node'),
    ],
)
def test_bad_files_are_refused_with_the_line(ballast, processes, nodes, message):
    assert message in place(ballast, processes, nodes, status=2).stderr
