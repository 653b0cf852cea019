"""Each hook under real pre-commit, set up as the docs say."""

import pytest

from integrations.project import FAILING, HEALTHY, Project, code_blocks


def install(project: Project, source: Project, hook: str) -> None:
    config = code_blocks("integrations.md", "yaml")[0].replace("id: etcdlint", f"id: {hook}")
    config = config.replace("ETCDLINT_REPOSITORY", str(source.root)).replace("ETCDLINT_REVISION", source.head())
    project.write(".pre-commit-config.yaml", config)
    project.env["PRE_COMMIT_HOME"] = f"{source.root}-hooks"
    project.commit()
    project.run("pre-commit", "install")


def blocks_then_passes(project: Project) -> None:
    project.write("db/etcd.yaml", FAILING)
    assert "error[local-member-missing]" in project.commit(status=1)
    project.write("db/etcd.yaml", HEALTHY)
    assert "Passed" in project.commit()


@pytest.mark.builds
def test_the_hook_that_builds_from_source(builder, source):
    install(builder, source, "etcdlint")
    blocks_then_passes(builder)


def test_the_hook_that_uses_an_installed_binary(project, source):
    install(project, source, "etcdlint-system")
    blocks_then_passes(project)


@pytest.mark.builds
def test_the_hook_that_renders_charts(builder, source):
    install(builder, source, "etcdlint-charts")
    builder.add_chart()
    builder.write(".etcdlint.yaml", "facts: {cluster-domain: corp.example}\ncharts: [{path: charts/shop, values: v}]")
    builder.write("v", "{}")
    assert "error[cluster-domain-mismatch]" in builder.commit(status=1)
    builder.write("v", "store: {etcd: {clusterDomain: corp.example}}")
    assert "Passed" in builder.commit()


def test_templates_patches_and_unrelated_files_do_not_block(project, source):
    install(project, source, "etcdlint-system")
    project.add_chart()
    project.write("prod/kustomization.yaml", "patches: [{path: grow.yaml}]")
    project.write("prod/grow.yaml", FAILING)
    project.write("compose.yml", "services: {etcd: {image: etcd, command: etcd --no-such-flag}}")
    project.write("tsconfig.json", "// not even JSON\n{")
    project.write("ansible/etcd.yaml.j2", "{% if etcd %}\nkind: Pod\n{% endif %}")
    assert "Passed" in project.commit()


def test_a_commit_that_changes_only_the_service_is_checked_against_its_workload(project, source):
    workload, service = HEALTHY.split("---\n")
    project.write("db/workload.yaml", workload)
    project.write("db/service.yaml", service)
    install(project, source, "etcdlint-system")
    project.write("db/service.yaml", service.replace("true", "false"))
    assert "error[headless-hides-unready-pods]" in project.commit(status=1)


def test_related_files_reach_one_run(project, source):
    install(project, source, "etcdlint-system")
    workload, service = HEALTHY.split("---\n")
    project.write("a/workload.yaml", workload)
    project.write("z/service.yaml", service.replace("true", "false"))
    for number in range(40):
        project.write(f"m/{number}.yaml", "unrelated: true")
    said = project.commit(status=1)
    assert "error[headless-hides-unready-pods]" in said
    assert said.count("Checked ") == 1
