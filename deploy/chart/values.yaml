image:
  # No image is published. Build the Dockerfile, and name the repository that you pushed it to.
  repository: etcdlint
  # Defaults to the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# `enforce` denies the errors that a request introduces; `warn` only warns.
mode: enforce
# Every DNS domain that the cluster serves. Empty: the one in the pod's resolv.conf.
clusterDomains: []
# Read the objects around an etcd workload. Without this there is no RBAC and no token, objects are
# judged alone, and `kubectl scale` is not judged.
clusterReads: true
# Honour the `etcdlint/ignore` annotation.
ignoreAnnotation: true
# The contents of a `.etcdlint.yaml`.
config: {}

certificate:
  # `chart` makes one and keeps it across upgrades. It needs `lookup`, so with `helm template` or
  # Argo CD choose `cert-manager` or `secret`.
  source: chart
  # chart: raise this to replace the certificate.
  generation: 1
  # cert-manager: an issuer that fills `ca.crt`, as {name, kind}. Empty: the chart makes one.
  issuerRef: {}
  # secret: a TLS Secret for <name>.<namespace>.svc, and the PEM of the CA that signed it.
  secretName: ""
  caBundle: ""

webhook:
  # With `Fail`, etcd workloads cannot be changed while the webhook is down. Scaling always can.
  failurePolicy: Ignore
  timeoutSeconds: 3
  # The release's own namespace is always left out.
  excludeNamespaces: [kube-system]
  # More matchExpressions that a namespace must meet.
  namespaceExpressions: []
  # Send only workloads that mention etcd. Turn it off if yours has another name throughout.
  onlyLikelyEtcd: true

replicas: 2
resources:
  requests: {cpu: 10m, memory: 32Mi}
  limits: {memory: 256Mi}
podAnnotations: {}
podLabels: {}
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  seccompProfile: {type: RuntimeDefault}
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
