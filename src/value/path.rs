//! Paths inside a container.

/// Resolves `.`, `..` and repeated slashes, starting from `directory` if `path` is relative.
pub(crate) fn absolute(path: &str, directory: &str) -> String {
    let directory = if path.starts_with('/') { "" } else { directory };
    let mut resolved = String::with_capacity(directory.len() + path.len() + 1);
    for mut rest in [directory, path] {
        while !rest.is_empty() {
            let (part, after) =
                rest.split_at(rest.bytes().position(|b| b == b'/').unwrap_or(rest.len()));
            match part {
                "" | "." => {}
                ".." => resolved.truncate(resolved.rfind('/').unwrap_or(0)),
                _ => resolved.extend(["/", part]),
            }
            rest = after.get(1..).unwrap_or_default();
        }
    }
    if resolved.is_empty() {
        resolved.push('/');
    }
    resolved
}

/// The last part of a path, such as a program's name.
pub(crate) fn base_name(path: &str) -> &str {
    let slash = path.bytes().rposition(|b| b == b'/');
    &path[slash.map_or(0, |slash| slash + 1)..]
}

#[cfg(test)]
mod tests {
    use super::absolute;

    #[test]
    fn dots_and_slashes_are_resolved() {
        assert_eq!(absolute("./a//b/../c/", "/d/e/.."), "/d/a/c");
        assert_eq!(absolute("/../..", "/d"), "/");
    }
}
