apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "etcdlint.metadata" . | nindent 2 }}
automountServiceAccountToken: {{ .Values.clusterReads }}
{{- if .Values.clusterReads }}
{{- $name := include "etcdlint.name" . }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  labels:
    {{- include "etcdlint.labels" . | nindent 4 }}
rules:
  - apiGroups: [""]
    resources: [configmaps, namespaces]
    verbs: [get]
  - apiGroups: [""]
    resources: [nodes, persistentvolumeclaims, services]
    verbs: [list]
  - apiGroups: [apps]
    resources: [controllerrevisions, deployments, statefulsets]
    verbs: [get]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list]
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}
  labels:
    {{- include "etcdlint.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}}
subjects:
  - kind: ServiceAccount
    name: {{ $name }}
    namespace: {{ .Release.Namespace | quote }}
{{- end }}
