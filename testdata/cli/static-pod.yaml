apiVersion: v1
kind: Pod
metadata:
  name: etcd
  namespace: kube-system
spec:
  hostNetwork: true
  containers:
    - name: etcd
      image: registry.k8s.io/etcd:3.5.21-0
      command:
        - etcd
        - --name=node-1
        - --data-dir=/var/lib/etcd
      volumeMounts:
        - {name: data, mountPath: /var/lib/etcd}
  volumes:
    - name: data
      hostPath: {path: /var/lib/etcd}
