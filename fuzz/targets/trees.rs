#![no_main]

use etcdlint::fuzz;

libfuzzer_sys::fuzz_target!(init: fuzz::abort_on_our_panics(), |data: &[u8]| fuzz::trees(data));
