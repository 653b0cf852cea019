{{- with .Values.config }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "etcdlint.metadata" $ | nindent 2 }}
data:
  etcdlint.yaml: |
    {{- toYaml . | nindent 4 }}
{{- end }}
