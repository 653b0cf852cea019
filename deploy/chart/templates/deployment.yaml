{{- $name := include "etcdlint.name" . }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "etcdlint.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels:
      {{- include "etcdlint.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "etcdlint.labels" . | nindent 8 }}
        {{- with .Values.podLabels }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- $annotations := deepCopy .Values.podAnnotations }}
      {{- with .Values.config }}
      {{- /* The file is read once, so a change must replace the pods. */}}
      {{- $_ := set $annotations "checksum/config" (toYaml . | sha256sum) }}
      {{- end }}
      {{- with $annotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ $name }}
      enableServiceLinks: false
      securityContext:
        {{- toYaml .Values.podSecurityContext | nindent 8 }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "etcdlint.selector" . | nindent 14 }}
      {{- range $field := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
      {{- with get $.Values $field }}
      {{- dict $field . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      containers:
        - name: webhook
          image: {{ print .Values.image.repository ":" (.Values.image.tag | default .Chart.AppVersion) | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - serve
            - --listen=:8443
            - --tls-cert=/etc/etcdlint/tls/tls.crt
            - --tls-key=/etc/etcdlint/tls/tls.key
            - --mode={{ .Values.mode }}
            - --shutdown-delay=5
            {{- if .Values.clusterReads }}
            - --in-cluster
            {{- end }}
            {{- range .Values.clusterDomains }}
            - {{ print "--cluster-domain=" . | quote }}
            {{- end }}
            {{- if not .Values.ignoreAnnotation }}
            - --no-ignore-annotation
            {{- end }}
            {{- if .Values.config }}
            - --config=/etc/etcdlint/config/etcdlint.yaml
            {{- end }}
          ports:
            - {name: https, containerPort: 8443}
          readinessProbe:
            httpGet: {path: /readyz, port: https, scheme: HTTPS}
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /healthz, port: https, scheme: HTTPS}
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tls, mountPath: /etc/etcdlint/tls, readOnly: true}
            {{- if .Values.config }}
            - {name: config, mountPath: /etc/etcdlint/config, readOnly: true}
            {{- end }}
      volumes:
        - name: tls
          secret: {secretName: {{ include "etcdlint.secretName" . | quote }}}
        {{- if .Values.config }}
        - name: config
          configMap: {name: {{ $name }}}
        {{- end }}
