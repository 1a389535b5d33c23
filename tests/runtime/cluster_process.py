"""A Ray cluster of several nodes, in a process of its own so that its environment is set before Ray's import.

Prints its address, then answers each line: `add CPUS GPUS` with the node's pid, and `kill PID`.
"""

import sys

from ray.cluster_utils import Cluster

MEMORY = 200 * 2**20

head = {"num_cpus": 0, "include_dashboard": False, "object_store_memory": MEMORY}
cluster = Cluster(initialize_head=True, head_node_args=head)
nodes = {}
try:
    print(cluster.address, flush=True)
    for line in sys.stdin:
        command, *numbers = line.split()
        if command == "add":
            node = cluster.add_node(
                num_cpus=int(numbers[0]), num_gpus=int(numbers[1]), object_store_memory=MEMORY
            )
            pid = node.all_processes["raylet"][0].process.pid
            nodes[pid] = node
        else:
            pid = int(numbers[0])
            cluster.remove_node(nodes.pop(pid), allow_graceful=False)
        print(pid, flush=True)
finally:
    cluster.shutdown()
