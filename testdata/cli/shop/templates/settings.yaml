apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-settings
data:
  store: http://{{ .Release.Name }}-etcd-headless:2379
