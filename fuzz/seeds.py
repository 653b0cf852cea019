"""Writes each target's first inputs and the dictionary into the given directory."""

import hashlib
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# Joins the parts of one input: see src/fuzz.rs.
PART = "\x01"


def read(pattern: str) -> Iterator[str]:
    for path in sorted(ROOT.glob(pattern)):
        yield path.read_bytes().decode(errors="replace")


def fenced(language: str) -> Iterator[str]:
    for page in read("rules/*.md"):
        yield from re.findall(rf"^```{language}.*?\n(.*?)^```", page, re.M | re.S)


def documents() -> Iterator[str]:
    yield from fenced("yaml")
    yield from read("testdata/**/*.yaml")
    for previous in ROOT.glob("testdata/cases/*/previous.yaml"):
        for current in previous.parent.glob("[bg]*.yaml"):
            yield current.read_text() + PART + previous.read_text()


def trees() -> Iterator[str]:
    for text in documents():
        yield from (document[:2048] for document in text.split("---\n"))


def shell() -> Iterator[str]:
    for scripts in read("src/shell/tests/*.txt"):
        yield from scripts.split("\n\n")
    for document in documents():
        for block in re.finditer(r"\|-?\n(( +).*\n(?:\2.*\n|\n)*)", document):
            if "$" in block[1]:
                yield re.sub(f"^{block[2]}", "", block[1], flags=re.M) + PART + "A=b\n"


def flags() -> Iterator[str]:
    for line in (ROOT / "testdata/start-ups.jsonl").read_text().splitlines():
        record = json.loads(line)
        variables = [f"{name}={value}" for name, value in record["env"].items()]
        file = record["config_file"] or ""
        yield PART.join(["\n".join(record["args"]), "\n".join(variables), file])
    yield "--endpoints=https://a:2379\n--cacert\n/ca\nendpoint\nhealth" + PART + "ETCDCTL_API=3"


def admission() -> Iterator[str]:
    for review in read("testdata/reviews/*.json"):
        yield json.dumps(json.loads(review), separators=(",", ":"))


def diagnose() -> Iterator[str]:
    yield from fenced("text")
    for log in read("testdata/logs/*/*"):
        yield log[-4096:]


def words() -> Iterator[str]:
    yield from (ROOT / "fuzz/syntax.dict").read_text().splitlines()
    for row in (ROOT / "rules/data/flags.tsv").read_text().splitlines()[1:]:
        name = row.split("\t")[0]
        yield f'"--{name}="'
        yield f'"ETCD_{name.upper().replace("-", "_")}"'


def main(out: Path) -> None:
    for target in (admission, diagnose, documents, flags, shell, trees):
        directory = out / target.__name__
        directory.mkdir(parents=True, exist_ok=True)
        for seed in map(str.encode, target()):
            (directory / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
    (out / "words.dict").write_text("\n".join(words()) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
