apiVersion: v2
name: etcdlint
description: An admission webhook that denies etcd workloads that will not start, form a cluster, stay up or keep their data
version: 0.1.0
appVersion: 0.1.0
# matchConditions with optional fields.
kubeVersion: ">=1.29.0-0"
keywords: [etcd, admission, lint]
