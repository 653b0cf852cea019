use std::process::ExitCode;

fn main() -> ExitCode {
    etcdlint::run()
}
