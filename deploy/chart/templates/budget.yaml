apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "etcdlint.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "etcdlint.selector" . | nindent 6 }}
