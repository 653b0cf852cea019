//! What people read.

use std::process::Stdio;

use crate::project::{HEALTHY, Project, Run, failing, with};

fn at_width(project: &Project, arguments: &str, columns: usize) -> Run {
    Run::of(
        project
            .command(arguments)
            .env("COLUMNS", columns.to_string()),
    )
}

#[test]
fn a_finding_labels_both_sides_and_the_summary_counts() {
    let source = "app/charts/etcd/templates/statefulset.yaml";
    let run = Project::of(&format!("# Source: {source}\n{}", failing())).run("check");
    (run.exits(1).prints("error[local-member-missing]: "))
        .prints("10 │ replicas: 5")
        .prints("30 │ - --initial-cluster=")
        .prints(&format!("template: {source}"))
        .prints("in: StatefulSet db/etcd (etcd-3, etcd-4)")
        .prints("Checked 1 etcd workload (5 members): 1 error");
}

#[test]
fn a_long_line_is_cut_around_the_mark_and_keeps_its_true_column() {
    let padding = "0".repeat(450);
    let flag = format!("[etcd, --snapshot-count={padding}, --no-such-flag, --name={padding}]");
    let pod = format!(
        "apiVersion: v1\nkind: Pod\nmetadata: {{name: etcd}}\nspec:\n  containers:\n  - name: etcd\n    \
         image: quay.io/coreos/etcd:v3.5.21\n    command: {flag}\n"
    );
    let column = pod.lines().last().unwrap().find("--no-such-flag").unwrap() + 1;
    for columns in [60, 80, 120] {
        let run = at_width(&Project::of(&pod), "check", columns);
        let run = run
            .prints(&format!("[etcd.yaml:8:{column}]"))
            .prints("00, --no-such-flag, --name");
        let source_lines = run.stdout.lines().filter(|line| line.contains(['│', '·']));
        for line in source_lines {
            assert!(line.chars().count() <= columns, "{}", run.stdout);
        }
    }
}

#[test]
fn sentences_are_folded_only_for_a_screen() {
    let project = Project::of(HEALTHY);
    let arguments = "check --cluster-domain corp.example";
    let message = &project
        .check("--cluster-domain corp.example")
        .column("findings", "message")[0];
    project.run(arguments).prints(message);
    at_width(&project, arguments, 50)
        .never_says(message)
        .prints("`corp.example`");
}

#[test]
fn a_pipe_gets_colour_only_on_request() {
    let project = Project::of(&failing());
    project.run("check").never_says("\x1b");
    project.run("check --color always").prints("\x1b[31m");
}

#[test]
fn no_format_passes_on_terminal_escapes_or_commands() {
    let flag = r#"- "--x\e[31m\x9b\u202e\n::error::planted ##[error]<&>""#;
    let manifest = with(
        "- --name=$(POD)",
        &format!("{flag}\n            - \"--name=\\e]0;$(POD)\""),
    );
    let project = Project::new(&[("a\x1b[2J\n::error::.yaml", &manifest)]);
    let formats = [
        "text", "concise", "json", "sarif", "github", "gitlab", "junit",
    ];
    let checks = formats.map(|format| format!("check --format {format}"));
    for command in checks.iter().map(String::as_str).chain(["inspect"]) {
        let run = project.run(command);
        assert!(run.stdout.contains("[2J") || run.stdout.contains("%1B"));
        run.never_says("\x1b")
            .never_says("\u{9b}")
            .never_says("\u{202e}")
            .never_says("\n::error::");
    }
    project.run("check").prints("planted").never_says("##[");
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let project = Project::of(&failing());
    for (command, status) in [
        ("check", 1),
        ("inspect", 0),
        ("rules", 0),
        ("completions zsh", 0),
        ("man", 0),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let run = Run::of(project.command(command).stdout(Stdio::from(writer)));
        assert_eq!(run.exits(status).stderr, "");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_status_2() {
    let run = Project::of(HEALTHY).shell(r#""$0" check > /dev/full"#);
    run.exits(2).complains("cannot write the output");
}
