# Made from the chart by: deploy/kustomize/render > deploy/kustomize/etcdlint.yaml
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: etcdlint
  namespace: "etcdlint"
  labels:
    app.kubernetes.io/name: etcdlint
    app.kubernetes.io/instance: "etcdlint"
    app.kubernetes.io/version: "0.1.0"
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: etcdlint
      app.kubernetes.io/instance: "etcdlint"
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: etcdlint
  namespace: "etcdlint"
  labels:
    app.kubernetes.io/name: etcdlint
    app.kubernetes.io/instance: "etcdlint"
    app.kubernetes.io/version: "0.1.0"
automountServiceAccountToken: true
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: etcdlint
  labels:
    app.kubernetes.io/name: etcdlint
    app.kubernetes.io/instance: "etcdlint"
    app.kubernetes.io/version: "0.1.0"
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
  name: etcdlint
  labels:
    app.kubernetes.io/name: etcdlint
    app.kubernetes.io/instance: "etcdlint"
    app.kubernetes.io/version: "0.1.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: etcdlint}
subjects:
  - kind: ServiceAccount
    name: etcdlint
    namespace: "etcdlint"
---
apiVersion: v1
kind: Service
metadata:
  name: etcdlint
  namespace: "etcdlint"
  labels:
    app.kubernetes.io/name: etcdlint
    app.kubernetes.io/instance: "etcdlint"
    app.kubernetes.io/version: "0.1.0"
spec:
  selector:
    app.kubernetes.io/name: etcdlint
    app.kubernetes.io/instance: "etcdlint"
  ports:
    - {name: https, port: 443, targetPort: https}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: etcdlint
  namespace: "etcdlint"
  labels:
    app.kubernetes.io/name: etcdlint
    app.kubernetes.io/instance: "etcdlint"
    app.kubernetes.io/version: "0.1.0"
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels:
      app.kubernetes.io/name: etcdlint
      app.kubernetes.io/instance: "etcdlint"
  template:
    metadata:
      labels:
        app.kubernetes.io/name: etcdlint
        app.kubernetes.io/instance: "etcdlint"
        app.kubernetes.io/version: "0.1.0"
    spec:
      serviceAccountName: etcdlint
      enableServiceLinks: false
      securityContext:
        runAsGroup: 65532
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: etcdlint
              app.kubernetes.io/instance: "etcdlint"
      containers:
        - name: webhook
          image: "etcdlint:0.1.0"
          imagePullPolicy: IfNotPresent
          args:
            - serve
            - --listen=:8443
            - --tls-cert=/etc/etcdlint/tls/tls.crt
            - --tls-key=/etc/etcdlint/tls/tls.key
            - --mode=enforce
            - --shutdown-delay=5
            - --in-cluster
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
            limits:
              memory: 256Mi
            requests:
              cpu: 10m
              memory: 32Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tls, mountPath: /etc/etcdlint/tls, readOnly: true}
      volumes:
        - name: tls
          secret: {secretName: "etcdlint-tls"}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: etcdlint
  labels:
    app.kubernetes.io/name: etcdlint
    app.kubernetes.io/instance: "etcdlint"
    app.kubernetes.io/version: "0.1.0"
  annotations:
    cert-manager.io/inject-ca-from: etcdlint/etcdlint
webhooks:
  - name: workloads.etcdlint.internal
    admissionReviewVersions: [v1]
    sideEffects: None
    matchPolicy: Equivalent
    timeoutSeconds: 3
    clientConfig:
      service:
        name: etcdlint
        namespace: "etcdlint"
        path: /validate
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: ["kube-system","etcdlint"]
        - key: etcdlint/mode
          operator: NotIn
          values: [warn]
    failurePolicy: Ignore
    rules:
      - apiGroups: [apps]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [statefulsets, deployments, daemonsets]
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [CREATE]
        resources: [pods]
    matchConditions:
      - name: not-being-deleted
        expression: "!has(object.metadata.deletionTimestamp)"
      - name: spec-changes
        expression: oldObject == null || object.spec != oldObject.spec
      - name: no-owned-or-mirror-pod
        expression: >-
          request.kind.kind != 'Pod' || (!has(object.metadata.ownerReferences) &&
          !('kubernetes.io/config.mirror' in object.metadata.?annotations.orValue({})))
      - name: mentions-etcd
        expression: >-
          [has(object.spec.template) ? object.spec.template.spec : object.spec].exists(pod,
          (pod.containers + pod.?initContainers.orValue([])).exists(c,
          c.name.contains('etcd') || c.?image.orValue('').contains('etcd') ||
          (c.?command.orValue([]) + c.?args.orValue([])).exists(word,
          word.contains('etcd') || word.contains('-initial-cluster') || word.contains('-listen-client-urls')) ||
          c.?env.orValue([]).exists(variable, variable.name.startsWith('ETCD_')) ||
          c.?envFrom.orValue([]).exists(source, source.?configMapRef.?name.orValue('').contains('etcd'))))
  - name: scale.etcdlint.internal
    admissionReviewVersions: [v1]
    sideEffects: None
    matchPolicy: Equivalent
    timeoutSeconds: 3
    clientConfig:
      service:
        name: etcdlint
        namespace: "etcdlint"
        path: /validate
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: ["kube-system","etcdlint"]
        - key: etcdlint/mode
          operator: NotIn
          values: [warn]
    failurePolicy: Ignore
    rules:
      - apiGroups: [apps]
        apiVersions: [v1]
        operations: [UPDATE]
        resources: [statefulsets/scale, deployments/scale]
    matchConditions:
      - name: not-to-zero
        expression: object.spec.?replicas.orValue(0) > 0
      - name: may-be-etcd
        expression: >-
          request.resource.resource == 'statefulsets' || request.name.contains('etcd') ||
          object.?status.?selector.orValue('').contains('etcd')
  - name: workloads-warn.etcdlint.internal
    admissionReviewVersions: [v1]
    sideEffects: None
    matchPolicy: Equivalent
    timeoutSeconds: 3
    clientConfig:
      service:
        name: etcdlint
        namespace: "etcdlint"
        path: /validate/warn
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: ["kube-system","etcdlint"]
        - key: etcdlint/mode
          operator: In
          values: [warn]
    failurePolicy: Ignore
    rules:
      - apiGroups: [apps]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [statefulsets, deployments, daemonsets]
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [CREATE]
        resources: [pods]
    matchConditions:
      - name: not-being-deleted
        expression: "!has(object.metadata.deletionTimestamp)"
      - name: spec-changes
        expression: oldObject == null || object.spec != oldObject.spec
      - name: no-owned-or-mirror-pod
        expression: >-
          request.kind.kind != 'Pod' || (!has(object.metadata.ownerReferences) &&
          !('kubernetes.io/config.mirror' in object.metadata.?annotations.orValue({})))
      - name: mentions-etcd
        expression: >-
          [has(object.spec.template) ? object.spec.template.spec : object.spec].exists(pod,
          (pod.containers + pod.?initContainers.orValue([])).exists(c,
          c.name.contains('etcd') || c.?image.orValue('').contains('etcd') ||
          (c.?command.orValue([]) + c.?args.orValue([])).exists(word,
          word.contains('etcd') || word.contains('-initial-cluster') || word.contains('-listen-client-urls')) ||
          c.?env.orValue([]).exists(variable, variable.name.startsWith('ETCD_')) ||
          c.?envFrom.orValue([]).exists(source, source.?configMapRef.?name.orValue('').contains('etcd'))))
  - name: scale-warn.etcdlint.internal
    admissionReviewVersions: [v1]
    sideEffects: None
    matchPolicy: Equivalent
    timeoutSeconds: 3
    clientConfig:
      service:
        name: etcdlint
        namespace: "etcdlint"
        path: /validate/warn
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: ["kube-system","etcdlint"]
        - key: etcdlint/mode
          operator: In
          values: [warn]
    failurePolicy: Ignore
    rules:
      - apiGroups: [apps]
        apiVersions: [v1]
        operations: [UPDATE]
        resources: [statefulsets/scale, deployments/scale]
    matchConditions:
      - name: not-to-zero
        expression: object.spec.?replicas.orValue(0) > 0
      - name: may-be-etcd
        expression: >-
          request.resource.resource == 'statefulsets' || request.name.contains('etcd') ||
          object.?status.?selector.orValue('').contains('etcd')
---
# A long-lived CA, so that renewing the serving certificate leaves caBundle as it is.
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: etcdlint-ca
  namespace: "etcdlint"
spec:
  isCA: true
  commonName: etcdlint-ca
  duration: 87600h
  secretName: etcdlint-ca
  privateKey: {algorithm: ECDSA, size: 256}
  issuerRef: {kind: Issuer, name: etcdlint-self-signed}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: etcdlint
  namespace: "etcdlint"
  labels:
    app.kubernetes.io/name: etcdlint
    app.kubernetes.io/instance: "etcdlint"
    app.kubernetes.io/version: "0.1.0"
spec:
  dnsNames: [etcdlint.etcdlint.svc]
  secretName: etcdlint-tls
  privateKey: {algorithm: ECDSA, size: 256}
  issuerRef:
    kind: Issuer
    name: etcdlint
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: etcdlint-self-signed
  namespace: "etcdlint"
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: etcdlint
  namespace: "etcdlint"
  labels:
    app.kubernetes.io/name: etcdlint
    app.kubernetes.io/instance: "etcdlint"
    app.kubernetes.io/version: "0.1.0"
spec:
  ca: {secretName: etcdlint-ca}
