{{- if eq .Values.certificate.source "cert-manager" }}
{{- $name := include "etcdlint.name" . }}
{{- if not .Values.certificate.issuerRef }}
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: {{ $name }}-self-signed
  namespace: {{ .Release.Namespace | quote }}
spec:
  selfSigned: {}
---
# A long-lived CA, so that renewing the serving certificate leaves caBundle as it is.
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: {{ $name }}-ca
  namespace: {{ .Release.Namespace | quote }}
spec:
  isCA: true
  commonName: etcdlint-ca
  duration: 87600h
  secretName: {{ $name }}-ca
  privateKey: {algorithm: ECDSA, size: 256}
  issuerRef: {kind: Issuer, name: {{ $name }}-self-signed}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  {{- include "etcdlint.metadata" . | nindent 2 }}
spec:
  ca: {secretName: {{ $name }}-ca}
---
{{- end }}
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "etcdlint.metadata" . | nindent 2 }}
spec:
  dnsNames: [{{ include "etcdlint.host" . }}]
  secretName: {{ include "etcdlint.secretName" . }}
  privateKey: {algorithm: ECDSA, size: 256}
  issuerRef:
    {{- .Values.certificate.issuerRef | default (dict "kind" "Issuer" "name" $name) | toYaml | nindent 4 }}
{{- end }}
