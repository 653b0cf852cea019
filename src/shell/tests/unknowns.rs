//! Partly known values, their places and their secrecy.

use super::{Pod, assert_arguments, etcd, process, run, spelled, start};

#[test]
fn operations_are_decided_only_where_no_unknown_can_change_them() {
    assert_arguments(&[
        (
            "[ -z $POD_IP ] || etcd http://$(hostname -i):2380",
            "http://<pod IP>:2380",
        ),
        (
            "F=$(hostname -f); etcd ${F%%.*} ${F##*.} ${F#*.peers.}",
            "etcd-1 ? <namespace>.svc.<cluster domain>",
        ),
        (
            "H=$NS-3; etcd ${H##*-} ${H#*-} ${H%-*} ${H: -1} ${H:1}",
            "3 ? <namespace> 3 ?",
        ),
        (
            "etcd $(hostname -f | cut -d. -f1,3) $(hostname -f | cut -d. -f5)",
            "etcd-1.<namespace> ?",
        ),
        (
            "etcd $(hostname -i | awk '{print $1}') $(hostname -d)",
            "<pod IP> peers.<namespace>.svc.<cluster domain>",
        ),
        (
            "etcd $(echo $POD_IP | tr . -) ${POD_IP//./-} ${NS//./-}",
            "? ? <namespace>",
        ),
        (
            "etcd $(echo @IP@:@PORT@ | sed \"s/@IP@/$POD_IP/; s/@PORT@/2380/\")",
            "<pod IP>:2380",
        ),
        ("IFS=. read -r a b <<<$POD_IP; etcd \"$a\" \"$b\"", "? ?"),
        (
            "case $NS in prod*) x=a ;; *) x=b ;; esac; case $NS in */*) y=a ;; *) y=b ;; esac; etcd $x $y",
            "? b",
        ),
        ("set -- a$(peers)z; etcd \"$1\"", "a?"),
        (
            "set -- $(peers); etcd $# \"$2\" ${SECRET:+x} $((RANDOM % 3))",
            "? ? ? ?",
        ),
    ]);
}

#[test]
fn undecided_branches_keep_what_they_share() {
    assert_arguments(&[
        (
            "if up; then u=http://a:1; else u=http://b:1; fi; etcd $u",
            "http://?:1",
        ),
        ("s=new; if up; then s=existing; exit 1; fi; etcd $s", "new"),
        (
            "a=(--x); up && a+=(--y); a+=(--z); etcd \"${a[@]}\"",
            "--x ? --z",
        ),
        (
            "n=0; k=1; until up; do n=$((n + 1)); done; etcd $n $k",
            "? 1",
        ),
        ("p=a; for m in $(members); do p=$p,$m; done; etcd $p", "a?"),
        (
            "if up; then f() { echo a; }; else f() { echo b; }; fi; etcd $(f)",
            "?",
        ),
        ("f() { up && return; x=2; }; x=1; f; etcd $x", "?"),
    ]);
}

#[test]
fn unseen_code_makes_variables_unknown() {
    for unseen in [
        ". /lib.sh",
        "eval \"$(join)\"",
        "export $(cat /env | xargs)",
    ] {
        let command = etcd(&format!("a=1; {unseen}; b=2; etcd $a $b $c"));
        assert_eq!(
            spelled(&command),
            "etcd <not in the input> 2 <not in the input>"
        );
        assert!(command.env.may_hide("ETCD_NAME"));
    }
}

#[test]
fn a_variable_that_may_be_hidden_is_not_empty() {
    let mut process = process(&["sh", "-uc", "etcd ${ETCD_NAME:-a} ${OTHER:-b}"]);
    process.env.open("ETCD_");
    assert_eq!(
        spelled(&run(&process, &Pod(Vec::new())).commands[0]),
        "etcd <not in the input> b"
    );
}

#[test]
fn assigning_a_variable_that_may_be_hidden_does_not_export_it() {
    assert!(
        etcd(". /lib.sh; ETCD_NAME=a; etcd")
            .env
            .get("ETCD_NAME")
            .is_none()
    );
}

#[test]
fn plain_sh_leaves_open_what_its_shells_do_differently() {
    let trace = start(&["sh", "-c", r"etcd {1..2} $(echo 'a\tb') $(echo -n c)"]);
    assert_eq!(spelled(&trace.commands[0]), "etcd ? a?b c");
}

#[test]
fn words_point_at_where_their_pieces_were_written() {
    let script = "D='svc.local'; export ETCD_NAME=n; etcd \"--url=$(echo a.$D | cut -d. -f3)\"";
    let command = etcd(script);
    let pieces: Vec<_> = command.argv[1]
        .spans()
        .map(|span| &script[span.range()])
        .collect();
    assert_eq!(pieces, ["--url=", "local"]);
    assert_eq!(
        &script[command.env.place("ETCD_NAME").unwrap().range()],
        "ETCD_NAME"
    );
}

#[test]
fn what_is_computed_from_a_secret_is_secret() {
    let script = "n=${PASSWORD#hunter}; etcd ${PASSWORD^^} ${PASSWORD:1} $((n + 1)) $(echo $PASSWORD | tr h j | rev | sed s/x/y/)";
    assert_eq!(
        spelled(&etcd(script)),
        "etcd <secret> <secret> <secret> <secret>"
    );
}
