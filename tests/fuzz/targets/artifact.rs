#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    clj_fuzz::artifact(bytes);
});
