// What the library and its build script both know of `classes.txt`.

/// Among a class's flags: every namespace knows it by its simple name.
const IMPORTED: u16 = 0x8000;

/// The name of the type that the file writes as `written`.
fn full_name(written: &str) -> std::borrow::Cow<'_, str> {
    let is_short = written.starts_with(char::is_uppercase);
    if is_short { ["java.lang.", written].concat().into() } else { written.into() }
}

/// A class's name from its last dot on.
pub fn without_package(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}
