"""The inputs that the benchmarks generate."""

from pathlib import Path

INPUTS = Path(__file__).parent / "inputs"
ONE = (INPUTS / "one.yaml").read_text()
"""A StatefulSet with one fault, and its Service."""
SOUND = ONE.replace("replicas: 3", "replicas: 2")

LABELS = """\
  labels:
    app.kubernetes.io/name: {name}
    app.kubernetes.io/instance: shop
    app.kubernetes.io/managed-by: Helm
"""
HEAD = "---\napiVersion: {api}\nkind: {kind}\nmetadata:\n  name: {name}\n  namespace: apps\n" + LABELS
CONTAINER = """\
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: {name}
  template:
    metadata:
      labels:
        app.kubernetes.io/name: {name}
    spec:
      containers:
        - name: app
          image: registry.example.com/{name}:1.2.3
          readinessProbe:
            httpGet:
              path: /ready
              port: 8080
          env:
"""


def in_namespace(manifest: str, number: int) -> str:
    return manifest.replace("namespace: db", f"namespace: db{number}").replace(".db.", f".db{number}.")


def service(name: str) -> str:
    spec = f"spec:\n  selector:\n    app.kubernetes.io/name: {name}\n  ports:\n    - name: http\n      port: 80\n"
    return HEAD.format(api="v1", kind="Service", name=name) + spec


def application(number: int) -> str:
    """A Deployment, a ConfigMap or a Service that has nothing to do with etcd. They average 1.4 kB."""
    name = f"app-{number}"
    if number % 3 == 0:
        variables = "".join(f"            - name: SETTING_{n}\n              value: value-{n}\n" for n in range(25))
        return (HEAD + CONTAINER).format(api="apps/v1", kind="Deployment", name=name) + variables
    if number % 3 == 1:
        lines = "".join(f"    option.number.{n} = some-value-{n}\n" for n in range(40))
        return HEAD.format(api="v1", kind="ConfigMap", name=name) + "data:\n  app.properties: |\n" + lines
    return service(name)


def stream(size: int) -> str:
    """Documents up to `size` bytes, of which two in forty are a sound etcd's StatefulSet and Service."""
    parts: list[str] = []
    while size > 0:
        number = len(parts)
        parts.append("---\n" + in_namespace(SOUND, number) + "".join(application(38 * number + n) for n in range(38)))
        size -= len(parts[-1])
    return "".join(parts)


def files(folder: Path, count: int) -> Path:
    folder.mkdir()
    for number in range(count):
        (folder / f"{number}.yaml").write_text(in_namespace(ONE, number))
    return folder


def documents(count: int) -> str:
    return "".join("---\n" + in_namespace(SOUND, number) for number in range(count // 2))


def services(count: int) -> str:
    return SOUND + "".join(service(f"etcd-{number}") for number in range(count))


def list_items(count: int) -> str:
    items = documents(count).split("---\n")[1:]
    return "apiVersion: v1\nkind: List\nitems:\n" + "".join("- " + item.replace("\n", "\n  ") + "\n" for item in items)


def findings(count: int) -> str:
    return "".join("---\n" + in_namespace(ONE, number) for number in range(count))
