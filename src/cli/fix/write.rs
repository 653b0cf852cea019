use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::Path;

/// Replaces a file's content in one step, keeping its mode, its owner and the links to it.
///
/// The kubelet would start a second pod from a visible temporary file, and passes over one whose
/// name starts with a dot.
pub(super) fn replace(path: &Path, before: &[u8], after: &[u8]) -> io::Result<()> {
    let path = path.canonicalize()?;
    let metadata = path.metadata()?;
    if metadata.permissions().readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    let mut temporary = tempfile::Builder::new()
        .prefix(".etcdlint-")
        .tempfile_in(path.parent().unwrap_or(&path))?;
    temporary.write_all(after)?;
    keep_owner(temporary.as_file(), &metadata)?;
    temporary
        .as_file()
        .set_permissions(metadata.permissions())?;
    temporary.as_file().sync_all()?;
    match fs::read(&path)? {
        now if now == before => temporary.persist(&path).map(drop).map_err(|e| e.error),
        // Already fixed, through a link from another directory.
        now if now == after => Ok(()),
        _ => Err(io::Error::other("it changed while it was being checked")),
    }
}

#[cfg(unix)]
fn keep_owner(file: &File, original: &Metadata) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};

    let own = file.metadata()?;
    if (own.uid(), own.gid()) == (original.uid(), original.gid()) {
        return Ok(());
    }
    fchown(file, Some(original.uid()), Some(original.gid()))
        .map_err(|error| io::Error::other(format!("its owner cannot be kept: {error}")))
}

#[cfg(not(unix))]
fn keep_owner(_: &File, _: &Metadata) -> io::Result<()> {
    Ok(())
}
