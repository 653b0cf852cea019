//! Which commands are reached, how, and with what files.

use super::{Command, Pod, assert_arguments, bash, etcd, process, run, spelled, start};

#[test]
fn wrappers_and_nested_shells_are_unwrapped() {
    for argv in [
        &["etcd", "--name=a"][..],
        &[
            "chroot",
            "--userspec=1001",
            "/",
            "su",
            "etcd",
            "-c",
            "exec etcd --name=a",
            "-s",
            "sh",
        ],
        &[
            "/sbin/tini",
            "-g",
            "--",
            "gosu",
            "etcd",
            "nice",
            "-n",
            "-5",
            "etcd",
            "--name=a",
        ],
        &[
            "/usr/bin/env",
            "N=a",
            "/busybox",
            "sh",
            "-ec",
            "exec ionice -c2 -n0 etcd --name=$N",
        ],
        &[
            "bash",
            "-euxo",
            "pipefail",
            "-c",
            "exec sh -c 'exec \"$0\" \"$@\"' \"$@\"",
            "--",
            "etcd",
            "--name=a",
        ],
    ] {
        let trace = start(argv);
        let [command] = &trace.commands[..] else {
            panic!("{trace:?}")
        };
        assert_eq!(spelled(command), "etcd --name=a");
        assert!(command.exec && command.certain, "{argv:?}");
        assert_eq!(trace.scripted, argv.iter().any(|word| word.ends_with("sh")));
    }
}

#[test]
fn mounted_scripts_are_followed_and_unseen_ones_recorded() {
    let pod = Pod(vec![
        (
            "/scripts/start",
            "#!/usr/bin/env bash\n. $(dirname $0)/lib\nexec etcd $(name) {1..2} \"$@\"".into(),
        ),
        ("/scripts/lib", "name() { hostname; }".into()),
        ("/scripts/tool", "#!/usr/bin/python3\nprint(".into()),
    ]);
    let first = |argv| spelled(&run(&process(argv), &pod).commands[0]);
    assert_eq!(first(&["/scripts/start", "x"]), "etcd etcd-1 1 2 x");
    assert_eq!(first(&["bash", "/scripts/start"]), "etcd etcd-1 1 2");
    assert_eq!(first(&["/scripts/tool"]), "/scripts/tool");
    assert_eq!(first(&["sh", "/entrypoint.sh"]), "sh /entrypoint.sh");
    assert_eq!(run(&process(&["/scripts/start"]), &pod).sources.len(), 2);
}

#[test]
fn a_command_is_certain_if_every_path_that_goes_on_reaches_it() {
    for (script, certain) in [
        ("up || exit 1; etcd", true),
        ("set -e; up; etcd", true),
        ("mkdir /x && cd /x && exec etcd", true),
        ("if up; then exec etcd; else exit 1; fi", true),
        ("until up; do sleep 1; done; etcd", true),
        ("while :; do up && exec etcd; sleep 1; done", true),
        ("while true; do etcd; sleep 5; done", true),
        ("etcd 2>&1 | tee /log", true),
        ("if up; then etcd; fi", false),
        ("up || etcd", false),
        ("if up; then exec other; fi; exec etcd", false),
        ("for x in $(list); do etcd; done", false),
    ] {
        assert_eq!(etcd(script).certain, certain, "{script}");
    }
}

#[test]
fn commands_know_how_they_were_started() {
    let how = |script| {
        let command = etcd(script);
        let flags = [
            command.exec,
            command.background,
            command.waited,
            command.captured,
            command.retried,
        ];
        let names = ["exec", "background", "waited", "captured", "retried"]
            .into_iter()
            .zip(flags);
        names
            .filter_map(|(name, set)| set.then_some(name))
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(how("(exec etcd)"), "");
    assert_eq!(
        how("etcd & p=$!; trap 'kill $p' TERM; wait $p"),
        "background waited"
    );
    assert_eq!(how("etcd & p=$!; kill $p; wait $p"), "background");
    assert_eq!(
        how("etcd & p=$!; helper & kill $!; wait"),
        "background waited"
    );
    assert_eq!(how("v=$(etcd --version)"), "captured");
    assert_eq!(how("f() { etcd || { sleep 1; f; }; }; f"), "retried");
    assert_eq!(how("while ! etcd; do sleep 1; done"), "retried");
    assert_eq!(
        how("for i in $(seq 300); do etcd && break; sleep 1; done"),
        "retried"
    );
    assert_eq!(
        how("n=0; while :; do etcd && break; n=$((n + 1)); [ $n = 9 ] && exit 1; done"),
        "retried"
    );
}

#[test]
fn a_wait_for_each_peer_names_each_peer() {
    let trace =
        bash("for i in 0 1; do while true; do ping e-$i && break; sleep 1; done; done; etcd");
    let commands: Vec<_> = trace
        .commands
        .iter()
        .map(|command| (spelled(command), command.retried))
        .collect();
    let expected = [
        ("ping e-0", true),
        ("sleep 1", true),
        ("ping e-1", true),
        ("etcd", false),
    ];
    assert_eq!(
        commands,
        expected.map(|(words, retried)| (words.to_owned(), retried))
    );
}

#[test]
fn the_volume_is_empty_until_something_may_have_written_to_it() {
    assert_arguments(&[
        ("s=new; [ -d /data/member ] && s=existing; etcd $s", "new"),
        (
            "mkdir -p /data/etcd; [ -z \"$(ls -A /data/etcd)\" ] && s=new; etcd $s",
            "new",
        ),
        (
            "etcdutl snapshot restore --data-dir=/data/e; [ -d /data/e/member ] || s=new; etcd $s",
            "?",
        ),
        (
            "until [ -f /data/go ]; do sleep 1; done; etcd $(cat /data/go)",
            "<not in the input>",
        ),
        (
            "touch /data/a; rm -rf /data/a; [ -e /data/a ] || etcd gone",
            "gone",
        ),
    ]);
}

#[test]
fn written_files_are_tracked() {
    let script = "cd /data; cat >t <<'EOF'\nname: $HOSTNAME\nip: IP\nEOF\nenvsubst <t >u; mv u c; sed -i s/IP/$POD_IP/ c; date >d; etcd";
    let Command { files, cwd, .. } = etcd(script);
    assert_eq!(cwd.raw(), "/data");
    assert_eq!(
        files.keys().collect::<Vec<_>>(),
        ["/data/c", "/data/d", "/data/t"]
    );
    assert_eq!(files["/data/c"].to_string(), "name: etcd-1\nip: <pod IP>\n");
    assert!(files["/data/d"].is_opaque());
    assert_eq!(bash("up || exit 1; echo a >/f").files["/f"].raw(), "a\n");
    assert!(bash("echo a >/f; yq -i .a=1 /f").files["/f"].is_opaque());
    assert!(bash("echo a >/f; sed -i '1a b' /f").files["/f"].is_opaque());
    assert!(bash("curl -o /data/c http://a").files["/data/c"].is_opaque());
    assert!(bash("echo a >$(mktemp)").writes_unknown_paths);
    assert!(!bash("echo a >/dev/null").writes_unknown_paths);
}

#[test]
fn the_status_is_known_only_if_no_command_can_change_it() {
    for (script, status) in [
        ("etcdctl endpoint health || true", Some(0)),
        ("ETCDCTL_API=3", Some(0)),
        ("etcdctl endpoint health; echo done", Some(0)),
        ("exit 3", Some(3)),
        ("echo >/dev/tcp/localhost/2379", None),
        ("exec 3<>/dev/tcp/localhost/2379", None),
        ("</dev/tcp/localhost/2379", None),
        ("until etcdctl endpoint health; do sleep 1; done", None),
        ("timeout 1 sh -c 'etcdctl endpoint health; true'", None),
        (". /lib.sh; true", None),
        ("etcdctl endpoint health", None),
        ("etcdctl endpoint health | grep -q true", None),
        ("set -e; etcdctl endpoint health; echo done", None),
        ("etcdctl endpoint health || exit 1; exit 0", None),
    ] {
        assert_eq!(bash(script).status, status, "{script}");
    }
}
