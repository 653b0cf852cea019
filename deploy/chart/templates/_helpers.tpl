{{- define "etcdlint.name" -}}
{{- if contains "etcdlint" .Release.Name -}}
{{ .Release.Name }}
{{- else -}}
{{ .Release.Name }}-etcdlint
{{- end -}}
{{- end }}

{{- define "etcdlint.selector" -}}
app.kubernetes.io/name: etcdlint
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "etcdlint.labels" -}}
{{ include "etcdlint.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
{{- end }}

{{/* The metadata of a namespaced object that has the release's name. */}}
{{- define "etcdlint.metadata" -}}
name: {{ include "etcdlint.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "etcdlint.labels" . | nindent 2 }}
{{- end }}

{{- define "etcdlint.host" -}}
{{ include "etcdlint.name" . }}.{{ .Release.Namespace }}.svc
{{- end }}

{{- define "etcdlint.secretName" -}}
{{- if eq .Values.certificate.source "secret" -}}
{{ .Values.certificate.secretName }}
{{- else -}}
{{ include "etcdlint.name" . }}-tls
{{- end -}}
{{- end }}
