module etcdlint/benches/kube-linter

go 1.24
