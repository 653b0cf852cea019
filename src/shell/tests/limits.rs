//! Scripts that cannot be parsed, or that are too much to evaluate.

use super::start;

/// Why the evaluator gives up, on the smallest stack that a worker thread has.
fn refusal(script: String) -> Option<String> {
    let evaluate = move || {
        start(&["bash", "-c", &script])
            .gave_up
            .map(|gave_up| gave_up.reason)
    };
    std::thread::Builder::new()
        .stack_size(2 << 20)
        .spawn(evaluate)
        .unwrap()
        .join()
        .unwrap()
}

#[test]
fn a_syntax_error_is_placed_and_keeps_the_commands_before_it() {
    let script = "prepare\nif secret; then etcd; done";
    let trace = start(&["sh", "-c", script]);
    let gave_up = trace.gave_up.unwrap();
    assert_eq!(gave_up.reason, "cannot parse the script: expected `fi`");
    assert_eq!(
        gave_up.span.unwrap().range().start,
        script.find("done").unwrap()
    );
    assert_eq!((trace.commands.len(), trace.status), (1, None));
    assert_eq!(refusal("exec etcd\n)".into()), None);
}

#[test]
fn nesting_is_limited_without_overflowing_the_stack() {
    for (open, middle, close) in [
        ("( ", ":", " )"),
        ("if :; then ", ":", "; fi"),
        ("for i in 1; do ", ":", "; done >/f"),
        ("f() { ", ":", "; }; a=1 f >/f"),
        ("echo \"$(", ":", ")\" | cat"),
        ("export a=(\"$(", ":", ")\") >/f"),
        ("cat <<<\"$(", ":", ")\" &"),
        ("[[ a == \"$(", ":", ")\" ]]"),
        ("\"${a:-", "b", "}\""),
        ("${PATH/a/", "b", "}"),
        ("$((", "1", "))"),
    ] {
        let nested =
            |depth: usize| format!("{}{middle}{}", open.repeat(depth), close.repeat(depth));
        assert_eq!(refusal(nested(20)), None, "{open}");
        // Just under the limit, the parser accepts it and the evaluator goes deepest.
        for depth in [40, 60, 120] {
            assert!(
                refusal(nested(depth)).is_none_or(|reason| reason.contains("128 deep")),
                "{open}"
            );
        }
        assert!(
            refusal(nested(2000)).unwrap().contains("128 deep"),
            "{open}"
        );
    }
    for script in [
        "f() { f; }; f",
        "a='eval $a'; eval $a",
        "export a='sh -c \"$a\"'; sh -c \"$a\"",
        "a=a; : $((a))",
        "a='b[a]'; : $((a))",
    ] {
        assert!(
            refusal(script.into()).unwrap().contains("128 deep"),
            "{script}"
        );
    }
}

#[test]
fn work_is_limited() {
    for (script, limit) in [
        ("seq 1 999999999999", "100,000 steps"),
        ("echo {1..999999999}", "100,000 steps"),
        (
            "f() { [ $1 = 0 ] || { f $(($1 - 1)); f $(($1 - 1)); }; }; f 30",
            "",
        ),
        ("while :; do i=$((i + 1)); done", ""),
        ("echo {a,b}{a,b}{a,b}{a,b}{1..99}{1..99}{1..99}", ""),
        ("a=(x); while :; do a+=(\"${a[@]}\"); done", "32 MiB"),
        (
            "a=x; for i in {1..18}; do a=$a$a; done; : ${a//*y/}",
            "32 MiB",
        ),
        ("for i in {1..9999}; do echo >/f$i; run; done", "32 MiB"),
    ] {
        let reason = refusal(script.into()).unwrap_or_else(|| panic!("{script}"));
        assert!(
            reason.contains("more than") && reason.contains(limit),
            "{script}: {reason}"
        );
    }
}

#[test]
fn undecided_branches_do_not_multiply() {
    let script = "if up; then a=1$a; else a=2$a; fi\n".repeat(300) + "etcd $a";
    let trace = start(&["sh", "-c", &script]);
    assert!(trace.gave_up.is_none() && trace.commands[300].certain);
}
