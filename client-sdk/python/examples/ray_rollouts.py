"""Learns as learn_pipeline.py does, with the rollouts spread over a Ray cluster.

Each worker starts a server of its own, so only tables and experiences cross the network. Every node needs the package
`isqs`, and the program on its PATH or in ISQS_BINARY.
"""

from __future__ import annotations

import argparse
import os
import site
import tempfile
from pathlib import Path
from typing import Any

import learn_pipeline
from learn_pipeline import Experience, Table, demonstrate, explore, open_worlds


class Worker:
    def __init__(self, worlds: int) -> None:
        self.env = open_worlds(worlds)

    def moves(self) -> int:
        return len(self.env.moves)

    def roll_out(self, table: Table, seed: int) -> tuple[int, list[Experience]]:
        return os.getpid(), explore(self.env, table, seed)

    def close(self) -> None:
        self.env.close()


def keep_to_this_machine(folder: str) -> None:
    """Ray reads these as it is imported."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    # Despite its name, this makes Ray use the loopback address on any system.
    os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    # Even with statistics off, Ray asks the clouds' metadata services where it is, unless its home has this file.
    Path(folder, "ray_bootstrap_config.yaml").write_text("{}")
    os.environ.update(PYTHONUSERBASE=site.getuserbase(), HOME=folder, RAY_TMPDIR=folder)


def train(ray: Any, options: argparse.Namespace) -> Table:
    # The nodes then need no copy of the other example.
    ray.cloudpickle.register_pickle_by_value(learn_pipeline)
    workers = [ray.remote(num_cpus=1)(Worker).remote(options.worlds) for _ in range(options.workers)]
    table = Table(ray.get(workers[0].moves.remote()))
    for count in range(options.rounds):
        shared = ray.put(table)
        rollouts = ray.get(
            [worker.roll_out.remote(shared, count * len(workers) + i) for i, worker in enumerate(workers)]
        )
        for _, experiences in rollouts:
            table.learn(experiences)
        steps, processes = sum(len(experiences) for _, experiences in rollouts), len({pid for pid, _ in rollouts})
        print(f"// Round {count + 1}: {steps} steps, from {processes} processes.")
    ray.get([worker.close.remote() for worker in workers])
    return table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--address", help="a cluster's, as `ray.init` takes it (a new one, on this machine)")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--worlds", type=int, default=32, help="for each worker")
    parser.add_argument("--rounds", type=int, default=12)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        cluster: dict[str, Any] = {"address": options.address or "local", "log_to_driver": False}
        if cluster["address"] == "local":
            keep_to_this_machine(folder)
            cluster.update(include_dashboard=False, num_cpus=options.workers, object_store_memory=100 << 20)
        import ray

        with ray.init(**cluster):
            table = train(ray, options)
    demonstrate(table)


if __name__ == "__main__":
    main()
