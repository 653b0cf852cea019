apiVersion: v1
kind: Namespace
metadata:
  name: etcdlint
  labels:
    pod-security.kubernetes.io/enforce: restricted
