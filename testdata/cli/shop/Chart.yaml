apiVersion: v2
name: shop
description: An umbrella chart whose etcd, laid out like Bitnami's, is two levels down
version: 1.0.0
