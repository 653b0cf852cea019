"""The examples in the docs, the config schema, completions and man pages."""

import pytest

from integrations.project import HEALTHY, code_blocks
from support.tools import CHECKOUT

VALIDATE = ("check-jsonschema", "--schemafile", CHECKOUT / "etcdlint.schema.json", ".etcdlint.yaml")


@pytest.mark.parametrize("script", [*code_blocks("cli.md", "sh"), *code_blocks("fixes.md", "sh")])
def test_commands_run_as_written(project, script):
    project.add_chart()
    project.write("prod.yaml", "{}")
    project.write("manifests/etcd.yaml", HEALTHY)
    project.run("sh", "-ec", script)


def test_the_example_config_is_valid_and_works(project):
    project.add_chart()
    project.write("prod.yaml", "{}")
    project.write(".etcdlint.yaml", code_blocks("configuration.md", "yaml")[0])
    project.run(*VALIDATE)
    [workload] = project.check(".")["workloads"]
    assert workload["object"] == {"kind": "StatefulSet", "namespace": "db", "name": "shop-etcd"}


@pytest.mark.parametrize(
    "config",
    [
        "fact: {}",
        "version: 2",
        "facts: {nodes: 0}",
        "facts: {ip-family: both}",
        "rules: {no-such-rule: error}",
        "rules: {unknown-flag: fatal}",
        "ignore: [{rules: unknown-flag}]",
        "ignore: [{reason: everything}]",
        "overrides: [{paths: prod}]",
        "charts: [{values: a.yaml}]",
    ],
)
def test_the_schema_refuses_what_etcdlint_refuses(project, config):
    project.write(".etcdlint.yaml", config)
    assert "Schema validation errors" in project.run(*VALIDATE, status=1).stdout
    assert ".etcdlint.yaml" in project.run("etcdlint", "check", ".", status=2).stderr


def test_bash_completes_flags_and_rule_ids(project):
    def complete(*words: str) -> list[str]:
        script = 'source <(etcdlint completions bash); COMP_WORDS=(etcdlint "$@"); COMP_CWORD=$#; '
        script += '_etcdlint etcdlint "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}"'
        return list(project.run("bash", "-c", script, "bash", *words).stdout.split())

    assert complete("check", "--cluster") == ["--cluster-domain"]
    assert complete("check", "--disable", "local-m") == ["local-member-missing"]


def test_zsh_reads_its_completions(project):
    project.write("_etcdlint", project.run("etcdlint", "completions", "zsh").stdout)
    project.run("zsh", "-n", "_etcdlint")


def test_man_pages_are_typeset_without_warnings(project):
    project.run("etcdlint", "man", "--out-dir", "man")
    project.write("main.1", project.run("etcdlint", "man").stdout)
    for page, word in [("main.1", "etcdlint-check(1)"), ("man/etcdlint-check.1", "--cluster-domain")]:
        typeset = project.run("groff", "-man", "-ww", "-Tascii", "-P-cbou", page)
        assert typeset.stderr == ""
        assert word in typeset.stdout
