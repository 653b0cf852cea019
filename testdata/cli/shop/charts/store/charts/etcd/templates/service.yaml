apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}-etcd-headless
  namespace: {{ .Release.Namespace }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    app: {{ .Release.Name }}-etcd
