"""Each report format, read by something other than etcdlint."""

import json

import pytest
from junitparser import Error, Failure, JUnitXml, Skipped

from integrations.project import FAILING, HEALTHY, MALFORMED, Project
from support.tools import TOOLS

AWKWARD_FLAG = r'"--x<&\"]]>\e\x01\uFFFE"'
AWKWARD_NAME = "a <&\"'> 100%é.yaml"


def with_every_outcome(project: Project) -> None:
    project.write("clean/etcd.yaml", HEALTHY)
    project.write("failing/etcd.yaml", FAILING)
    project.write(f"odd/{AWKWARD_NAME}", HEALTHY.replace("- etcd\n", f"- etcd\n            - {AWKWARD_FLAG}\n"))
    project.write("broken.yaml", MALFORMED)


@pytest.mark.parametrize(
    ("arguments", "status", "results"),
    [
        (["clean"], 0, 0),
        (["empty.yaml"], 0, 0),
        (["."], 2, 2),
        (["charts/shop", "--cluster-domain=corp.example"], 1, 1),
    ],
)
def test_sarif_meets_the_official_schema(project, arguments, status, results):
    with_every_outcome(project)
    project.add_chart()
    project.write("empty.yaml", "")
    sarif = project.run("etcdlint", "check", "--format=sarif", *arguments, status=status).stdout
    assert len(json.loads(sarif)["runs"][0]["results"]) == results

    # One pattern of the schema has a stray bracket, which only the older regex dialect accepts.
    schema = ("--regex-variant=nonunicode", "--schemafile", TOOLS / "sarif.schema.json")
    validate = ("check-jsonschema", *schema, "report.sarif")
    project.write("report.sarif", sarif)
    project.run(*validate)
    project.write("report.sarif", sarif.replace('"driver"', '"drivers"'))
    assert "Schema validation errors" in project.run(*validate, status=1).stdout


def test_junit_is_read_by_junitparser(project):
    with_every_outcome(project)
    xml = project.run("etcdlint", "check", ".", "--format=junit", status=2).stdout
    [suite] = JUnitXml.fromstring(xml.encode())

    def files(kind: type) -> list[str]:
        return [case.classname for case in suite if any(isinstance(result, kind) for result in case.result)]

    assert files(Failure) == ["failing/etcd.yaml", f"odd/{AWKWARD_NAME}"]
    assert files(Error) == ["broken.yaml"]
    assert "clean/etcd.yaml" in files(Skipped)
    assert (suite.tests, suite.failures, suite.errors, suite.skipped) == (len(list(suite)), 2, 1, len(files(Skipped)))
    assert [case.classname for case in suite if case.is_passed] == ["clean/etcd.yaml"]
    assert any('--x<&"]]>' in result.message for case in suite for result in case.result)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_the_diff_applies_and_equals_the_fix(project, line_end):
    healthy = HEALTHY.replace("\n", line_end)
    project.write(
        "my db/etcd.yaml", healthy.replace("=2147483648", "=2Gi").replace("Addresses: true", "Addresses: false")
    )
    project.commit()
    project.run("sh", "-c", "etcdlint check . --diff | git apply")
    assert (project.root / "my db/etcd.yaml").read_bytes() == healthy.encode()
