{{/* What reaches the webhook. It makes the same exemptions itself; these spare it the calls. */}}
{{- define "etcdlint.match.workloads" -}}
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
  {{- if .Values.webhook.onlyLikelyEtcd }}
  - name: mentions-etcd
    expression: >-
      [has(object.spec.template) ? object.spec.template.spec : object.spec].exists(pod,
      (pod.containers + pod.?initContainers.orValue([])).exists(c,
      c.name.contains('etcd') || c.?image.orValue('').contains('etcd') ||
      (c.?command.orValue([]) + c.?args.orValue([])).exists(word,
      word.contains('etcd') || word.contains('-initial-cluster') || word.contains('-listen-client-urls')) ||
      c.?env.orValue([]).exists(variable, variable.name.startsWith('ETCD_')) ||
      c.?envFrom.orValue([]).exists(source, source.?configMapRef.?name.orValue('').contains('etcd'))))
  {{- end }}
{{- end }}

{{/*
A Scale shows no pod template. StatefulSets are scaled rarely and etcd's often have other names, so
all of theirs are sent. That takes in other workloads, so this entry never fails closed.
*/}}
{{- define "etcdlint.match.scale" -}}
rules:
  - apiGroups: [apps]
    apiVersions: [v1]
    operations: [UPDATE]
    resources: [statefulsets/scale, deployments/scale]
matchConditions:
  - name: not-to-zero
    expression: object.spec.?replicas.orValue(0) > 0
  {{- if .Values.webhook.onlyLikelyEtcd }}
  - name: may-be-etcd
    expression: >-
      request.resource.resource == 'statefulsets' || request.name.contains('etcd') ||
      object.?status.?selector.orValue('').contains('etcd')
  {{- end }}
{{- end }}
