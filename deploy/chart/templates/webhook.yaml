{{- $name := include "etcdlint.name" . }}
{{- $caBundle := "" }}
{{- if eq .Values.certificate.source "secret" }}
{{- $caBundle = .Values.certificate.caBundle }}
{{- else if eq .Values.certificate.source "chart" }}
{{- /* The Secret shares this file because a certificate made in another would be another one. */}}
{{- $generation := .Values.certificate.generation | int | toString }}
{{- $stored := lookup "v1" "Secret" .Release.Namespace (include "etcdlint.secretName" .) }}
{{- $data := dig "data" dict $stored }}
{{- if ne (dig "metadata" "annotations" "etcdlint/generation" "" $stored) $generation }}
{{- $host := include "etcdlint.host" . }}
{{- $ca := genCA "etcdlint-ca" 3650 }}
{{- $leaf := genSignedCert "etcdlint" nil (list $host) 3650 $ca }}
{{- /* The last CA stays trusted, since pods take a minute to see the new Secret. */}}
{{- $last := get $data "ca.crt" | b64dec | regexFind "(?s)-----BEGIN.*?END CERTIFICATE-----" }}
{{- $data = dict "tls.crt" (b64enc $leaf.Cert) "tls.key" (b64enc $leaf.Key) "ca.crt" (print $ca.Cert $last | b64enc) }}
{{- end }}
{{- $caBundle = get $data "ca.crt" | b64dec }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "etcdlint.secretName" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "etcdlint.labels" . | nindent 4 }}
  annotations:
    etcdlint/generation: {{ quote $generation }}
type: kubernetes.io/tls
data:
  {{- toYaml $data | nindent 2 }}
---
{{- end }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: {{ $name }}
  labels:
    {{- include "etcdlint.labels" . | nindent 4 }}
  {{- if eq .Values.certificate.source "cert-manager" }}
  annotations:
    cert-manager.io/inject-ca-from: {{ .Release.Namespace }}/{{ $name }}
  {{- end }}
webhooks:
  {{- range $warn := list false true }}
  {{- range $subject := ternary (list "workloads" "scale") (list "workloads") $.Values.clusterReads }}
  - name: {{ $subject }}{{ if $warn }}-warn{{ end }}.etcdlint.internal
    admissionReviewVersions: [v1]
    sideEffects: None
    matchPolicy: Equivalent
    timeoutSeconds: {{ $.Values.webhook.timeoutSeconds }}
    clientConfig:
      service:
        name: {{ $name }}
        namespace: {{ $.Release.Namespace | quote }}
        path: /validate{{ if $warn }}/warn{{ end }}
      {{- with $caBundle }}
      caBundle: {{ b64enc . }}
      {{- end }}
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: {{ append $.Values.webhook.excludeNamespaces $.Release.Namespace | uniq | toJson }}
        - key: etcdlint/mode
          operator: {{ ternary "In" "NotIn" $warn }}
          values: [warn]
        {{- with $.Values.webhook.namespaceExpressions }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    {{- /* The label must let a change through even when the webhook is down. */}}
    {{- $policy := ternary "Ignore" $.Values.webhook.failurePolicy (or $warn (eq $subject "scale")) }}
    failurePolicy: {{ $policy }}
    {{- include (print "etcdlint.match." $subject) $ | nindent 4 }}
  {{- end }}
  {{- end }}
