apiVersion: v2
name: etcd
version: 10.2.0
