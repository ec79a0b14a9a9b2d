"""The rejuvenation paper's table and a user's own network, through experiment files."""

import pytest
import xarray
from harness import ROOT, load

SIX_NODES = ROOT / "experiments" / "papers" / "rejuvenation-six-nodes.toml"
LOADS = [
    [12, 12, 8, 32, 36, 28],
    [18, 18, 8, 24, 32, 28],
    [12, 60, 30, 32, 36, 54],
    [18, 60, 34, 24, 38, 50],
    [60, 60, 70, 32, 48, 54],
    [60, 60, 74, 48, 32, 50],
]
ESTIMATES = [31.7, 28.6, 43.25, 36.2, 41.8, 38.2]

ON_A_GRAPH = """
study = "balancing"
repetitions = 1
[parameters]
balancer = "rejuvenation_basic"
workload = "burst"
nodes = 3
initial_loads = [9, 0, 0]
round_limit = 1
work_delay = 1
graph = "links.csv"
[sweep]
migration_tree = ["bfs", "minimum"]
"""


@pytest.mark.parametrize(
    "backend", [["backend=simulated"], ["backend=live", "-n", 6]], ids=["simulated", "live"]
)
def test_the_six_node_table_is_exact(ballast, backend):
    ballast("run", SIX_NODES, "-o", "six.h5", "--set", *backend)
    series = xarray.load_dataset(ballast.folder / "six.h5", group="series")
    assert series.node_start_load.values.reshape(6, 6).tolist() == LOADS
    assert load(ballast.folder / "six.h5").estimate.values.ravel() == pytest.approx(ESTIMATES, abs=0.05)


def test_the_minimum_tree_goes_round_a_heavy_link(ballast):
    ballast.write("links.csv", "from,to,weight\n0,1,1\n1,2,1\n0,2,5\n")
    assert ballast.run(ON_A_GRAPH).migrations.values.ravel().tolist() == [3 + 3, 6 + 3]


def test_a_graph_that_leaves_out_a_node_is_refused_before_any_run(ballast):
    ballast.write("links.csv", "from,to\n0,1\n")
    ballast.write("graph.toml", ON_A_GRAPH)
    assert "no path of links joins node 2 to node 0" in ballast("check", "graph.toml", status=2).stderr
