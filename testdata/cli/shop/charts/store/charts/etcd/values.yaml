replicaCount: 3
clusterDomain: cluster.local
# Empty: `new` on install and `existing` on upgrade.
initialClusterState: ""
