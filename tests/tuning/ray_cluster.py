"""A Ray cluster of two nodes on loopback. It prints its address, and runs until stdin closes."""

import sys
from unittest.mock import patch

from ray.cluster_utils import Cluster

# The API server asks cloud metadata addresses and reports to Ray's makers even with usage
# statistics off. Nothing here needs it.
with patch("ray._private.node.Node.start_api_server"):
    cluster = Cluster(enable_token_auth=False)
    for _ in range(2):
        cluster.add_node(num_cpus=1, node_ip_address="127.0.0.1", no_monitor=True)
print(cluster.address, flush=True)
sys.stdin.read()
cluster.shutdown()
