module etcdlint/benches/kube-linter

go 1.24

require golang.stackrox.io/kube-linter v0.6.4

tool golang.stackrox.io/kube-linter/cmd/kube-linter
