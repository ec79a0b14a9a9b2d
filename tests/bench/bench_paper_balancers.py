"""What the papers' balancers cost beyond their defaults: other hierarchies, and trees on a graph."""

from bench_balancing import SUPERMARKET, measure
from timing import show

TASKS = 200_000


def cost(name, nodes, **parameters):
    timing, result = measure(nodes=nodes, tasks=TASKS, **SUPERMARKET | {"latency": 1e-3}, **parameters)
    events = TASKS + result.control_messages.item() + result.migrations.item()
    show(f"{name}, {nodes:,} nodes", 1e9 * timing.cpu / events, "ns/event")


def main():
    for nodes in (100, 10_000):
        cost("two_choices, to compare", nodes)
        for shape in ("central", "dynamic", "*x4x4x4x4"):
            cost(f"hierarchical {shape}", nodes, balancer="hierarchical", hierarchy=shape)
        for tree in ("k_ary", "bfs", "dfs", "minimum"):
            cost(
                f"rejuvenation_optimistic {tree}",
                nodes,
                balancer="rejuvenation_optimistic",
                migration_tree=tree,
            )


if __name__ == "__main__":
    main()
