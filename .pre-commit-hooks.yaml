# Names such as etcd.yaml.bak match too: beside a static pod, the kubelet reads them.
- id: etcdlint
  name: etcdlint
  description: Check the etcd in changed manifests. Builds etcdlint from source.
  language: rust
  entry: etcdlint check --with-siblings
  files: '(?i)\.(ya?ml|json)[^/]*$'
  require_serial: true

- id: etcdlint-system
  name: etcdlint
  description: Check the etcd in changed manifests with the etcdlint on the PATH.
  language: system
  entry: etcdlint check --with-siblings
  files: '(?i)\.(ya?ml|json)[^/]*$'
  require_serial: true

# Any file, or its removal, can change what a chart renders.
- id: etcdlint-charts
  name: etcdlint (charts)
  description: Render and check the charts and overlays in .etcdlint.yaml. Builds etcdlint from source.
  language: rust
  entry: etcdlint check --charts
  pass_filenames: false
  always_run: true
  require_serial: true
