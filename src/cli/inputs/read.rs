use std::fs::File;
use std::io::{self, IsTerminal, Read};

use rayon::prelude::*;

use super::{Source, display_name, input_error, unreadable};
use crate::engine::{Input, InputError, MAX_INPUT_BYTES, Role};

/// Below these, starting threads costs more than it saves.
const MANY_FILES: usize = 64;
const LARGE_BYTES: u64 = 8 << 20;
/// The kubelet reads no static pod from a larger file.
const MAX_BACKUP_BYTES: usize = 10 << 20;

/// Reads the files, keeping their order.
pub(crate) fn read_files(sources: &[Source]) -> Vec<Result<Input, InputError>> {
    if sources.len() < MANY_FILES {
        sources.iter().filter_map(read_file).collect()
    } else {
        sources.par_iter().filter_map(read_file).collect()
    }
}

/// A file that nobody asked to have checked is left out if it cannot be read.
fn read_file(source: &Source) -> Option<Result<Input, InputError>> {
    let name = display_name(&source.path);
    let is_backup = source.role == Role::Backup;
    let limit = if is_backup {
        MAX_BACKUP_BYTES
    } else {
        MAX_INPUT_BYTES
    };
    let bytes = File::open(&source.path).and_then(|file| {
        let size = file.metadata()?.len();
        #[cfg(unix)]
        if (LARGE_BYTES..=limit as u64).contains(&size) {
            return read_in_parallel(&file, size as usize).map(Some);
        }
        read_up_to(file, size, limit)
    });
    let input = input(name, bytes, source.role);
    (input.is_ok() || !(is_backup || source.is_sibling)).then_some(input)
}

/// Most of the time goes into the kernel's making of fresh pages, which threads can share.
#[cfg(unix)]
fn read_in_parallel(file: &File, size: usize) -> io::Result<Vec<u8>> {
    use std::os::unix::fs::FileExt;

    const PART: usize = 4 << 20;
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size)?;
    bytes.par_extend(rayon::iter::repeat_n(0, size));
    let parts = bytes.par_chunks_mut(PART).enumerate();
    parts.try_for_each(|(index, part)| file.read_exact_at(part, (index * PART) as u64))?;
    Ok(bytes)
}

pub(crate) fn read_stdin(name: &str) -> Result<Input, InputError> {
    let size = stdin_metadata().map_or(0, |metadata| metadata.len());
    let bytes = read_up_to(io::stdin().lock(), size, MAX_INPUT_BYTES);
    input(name.to_owned(), bytes, Role::Stream)
}

/// CI runners and hooks attach `/dev/null`, which is no request to read it.
pub(crate) fn stdin_is_piped() -> bool {
    #[cfg(unix)]
    if stdin_metadata().is_none_or(|metadata| {
        std::os::unix::fs::FileTypeExt::is_char_device(&metadata.file_type())
    }) {
        return false;
    }
    !io::stdin().is_terminal()
}

#[cfg(unix)]
fn stdin_metadata() -> Option<std::fs::Metadata> {
    let descriptor = std::os::fd::AsFd::as_fd(&io::stdin()).try_clone_to_owned();
    File::from(descriptor.ok()?).metadata().ok()
}

#[cfg(not(unix))]
fn stdin_metadata() -> Option<std::fs::Metadata> {
    None
}

/// `None` if there is more than `limit`. A pipe's `size` is 0.
pub(super) fn read_up_to(
    reader: impl Read,
    size: u64,
    limit: usize,
) -> io::Result<Option<Vec<u8>>> {
    if size > limit as u64 {
        return Ok(None);
    }
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size as usize)?;
    let mut reader = reader.take(limit as u64);
    (&mut reader).take(LARGE_BYTES).read_to_end(&mut bytes)?;
    if bytes.len() as u64 == LARGE_BYTES {
        if size == 0 {
            // Growing step by step would copy it each time, while untouched pages cost nothing.
            let _ = bytes.try_reserve_exact(reader.limit() as usize);
        }
        reader.read_to_end(&mut bytes)?;
    }
    let has_more = reader.limit() == 0 && reader.into_inner().read(&mut [0])? > 0;
    Ok((!has_more).then_some(bytes))
}

pub(super) fn input(
    name: String,
    bytes: io::Result<Option<Vec<u8>>>,
    role: Role,
) -> Result<Input, InputError> {
    match bytes {
        Ok(Some(bytes)) => Ok(Input::new(name, bytes).with_role(role)),
        Ok(None) => {
            let limit = MAX_INPUT_BYTES >> 20;
            let message = format!("is larger than the limit of {limit} MiB for one input");
            Err(input_error(name, message))
        }
        Err(error) => Err(unreadable(name, &error)),
    }
}
