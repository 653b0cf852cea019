{{- $name := printf "%s-etcd" .Release.Name }}
{{- $domain := printf "%s-headless.%s.svc.%s" $name .Release.Namespace .Values.clusterDomain }}
{{- $members := list }}
{{- range $ordinal := until (int .Values.replicaCount) }}
{{- $members = append $members (printf "%s-%d=http://%s-%d.%s:2380" $name $ordinal $name $ordinal $domain) }}
{{- end }}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
  labels:
    helm.sh/chart: {{ .Chart.Name }}-{{ .Chart.Version }}
spec:
  serviceName: {{ $name }}-headless
  replicas: {{ .Values.replicaCount }}
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      app: {{ $name }}
  template:
    metadata:
      labels:
        app: {{ $name }}
    spec:
      securityContext: {runAsUser: 1001, fsGroup: 1001}
      containers:
        - name: etcd
          image: docker.io/bitnamilegacy/etcd:3.5.14-debian-12-r0
          env:
            - name: MY_POD_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - {name: MY_STS_NAME, value: {{ $name }}}
            - {name: ETCD_ON_K8S, value: "yes"}
            - {name: ALLOW_NONE_AUTHENTICATION, value: "yes"}
            - {name: ETCD_NAME, value: $(MY_POD_NAME)}
            - {name: ETCD_LISTEN_CLIENT_URLS, value: "http://0.0.0.0:2379"}
            - {name: ETCD_LISTEN_PEER_URLS, value: "http://0.0.0.0:2380"}
            - {name: ETCD_CLUSTER_DOMAIN, value: {{ $domain }}}
            - {name: ETCD_ADVERTISE_CLIENT_URLS, value: "http://$(MY_POD_NAME).{{ $domain }}:2379"}
            - {name: ETCD_INITIAL_ADVERTISE_PEER_URLS, value: "http://$(MY_POD_NAME).{{ $domain }}:2380"}
            - {name: ETCD_INITIAL_CLUSTER, value: "{{ join "," $members }}"}
            - name: ETCD_INITIAL_CLUSTER_STATE
              value: {{ .Values.initialClusterState | default (ternary "existing" "new" .Release.IsUpgrade) }}
          volumeMounts:
            - {name: data, mountPath: /bitnami/etcd}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 8Gi}}
