"""The examples in the rule pages. docs/rule-pages.md describes their format."""

import functools
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import yaml

from support.tools import CHECKOUT

DEFAULT_FILE = "etcd.yaml"
_MARKS = {"warning", "refused", "no-server", "no-facts"}
_BLOCK = re.compile(r"^```(yaml|diff) (previous|fails|fixed|silent)\b(.*)\n((?:.*\n)*?)```$", re.MULTILINE)

Files = Mapping[str, str]
"""File names and their text."""


@dataclass(frozen=True)
class Example:
    rule: str
    role: str
    """`fails`, `fixed` or `silent`."""
    line: int
    files: Files
    previous: Files
    """What runs before the change. Empty unless the page is a change rule's."""
    facts: tuple[str, ...]
    """Options of `etcdlint check` without their dashes, such as `nodes=2`."""
    marks: frozenset[str]
    """`warning`, `refused` (by the API server) or `no-server`."""

    @property
    def name(self) -> str:
        return f"{self.rule}.md:{self.line}"

    def fact(self, name: str) -> str | None:
        return next((value for key, _, value in (fact.partition("=") for fact in self.facts) if key == name), None)


@dataclass(frozen=True)
class Page:
    id: str
    family: str
    opt_in: bool
    evidence: str
    text: str
    examples: tuple[Example, ...]

    def with_role(self, role: str) -> list[Example]:
        return [example for example in self.examples if example.role == role]

    @property
    def failing(self) -> Example:
        """The page's main failing example."""
        return self.with_role("fails")[0]

    @property
    def fixed(self) -> Example:
        return self.with_role("fixed")[0]


@functools.cache
def pages() -> dict[str, Page]:
    return {path.stem: _read_page(path) for path in sorted((CHECKOUT / "rules").glob("*.md"))}


def objects(files: Files) -> list[dict[str, Any]]:
    """The Kubernetes objects in all the files."""
    return [document for text in files.values() for document in yaml.safe_load_all(text) if document]


def _read_page(path: Path) -> Page:
    text = path.read_text()
    front = yaml.safe_load(text.split("---\n", 2)[1])
    examples = tuple(_examples(path.stem, text))
    return Page(path.stem, front["family"], front.get("opt_in", False), front["evidence"], text, examples)


def _examples(rule: str, text: str) -> Iterator[Example]:
    base: Example | None = None
    changed_previous: Files | None = None
    for example, diff in _blocks(rule, text):
        base = base or example
        if diff is not None:
            start = changed_previous or base.files
            own = {fact.partition("=")[0] for fact in example.facts}
            kept = () if "no-facts" in example.marks else base.facts
            facts = (*(fact for fact in kept if fact.partition("=")[0] not in own), *example.facts)
            previous = start if base.role == "previous" else {}
            example = replace(example, files=_patched(start, diff, example.name), previous=previous, facts=facts)
        changed_previous = example.files if example.role == "previous" else None
        if example.role != "previous":
            yield example


def _blocks(rule: str, text: str) -> list[tuple[Example, str | None]]:
    """Each block as it is written, with its diff if it is one. Blocks that each name a file become one."""
    blocks: list[tuple[Example, str | None]] = []
    open_role = None
    for block in _BLOCK.finditer(text):
        kind, role, info, body = block.groups()
        words = info.split()
        name = next((word.removeprefix("file=") for word in words if word.startswith("file=")), None)
        if name and role == open_role and name not in (last := blocks[-1][0]).files:
            blocks[-1] = (replace(last, files={**last.files, name: body}), None)
            continue
        open_role = role if name else None
        facts = tuple(word for word in words if word not in _MARKS and not word.startswith("file="))
        files = {name or DEFAULT_FILE: body} if kind == "yaml" else {}
        line = text.count("\n", 0, block.start()) + 1
        example = Example(rule, role, line, files, {}, facts, frozenset(_MARKS.intersection(words)))
        blocks.append((example, body if kind == "diff" else None))
    return blocks


def _patched(original: Files, diff: str, where: str) -> Files:
    files = dict(original)
    parts = re.split(r"^@@(.*)\n", diff if diff.startswith("@@") else f"@@\n{diff}", flags=re.MULTILINE)
    for header, hunk in zip(parts[1::2], parts[2::2], strict=True):
        match header.split():
            case [name, "deleted"]:
                del files[name]
            case [name, "->", target]:
                files[target] = files.pop(name)
            case words:
                name = words[0] if words else DEFAULT_FILE
                files[name] = _with_hunk(files.get(name, ""), hunk, where)
    return files


def _with_hunk(text: str, hunk: str, where: str) -> str:
    lines = text.splitlines()
    old = [line[1:] for line in hunk.splitlines() if not line.startswith("+")]
    new = [line[1:] for line in hunk.splitlines() if not line.startswith("-")]
    places = [at for at in range(len(lines)) if lines[at : at + len(old)] == old] if old else [len(lines)]
    if len(places) != 1:
        raise ValueError(f"{where}: a hunk matches {len(places)} places")
    lines[places[0] : places[0] + len(old)] = new
    return "".join(f"{line}\n" for line in lines)
