//! What `cp`, `mv`, `rm`, `mkdir` and the like do to the files.

use crate::shell::File;
use crate::shell::filters::Arguments;
use crate::shell::limits::Outcome;
use crate::shell::machine::{Entry, Machine};
use crate::shell::partial::{is_opaque, runtime};
use crate::value::Text;

impl Machine<'_> {
    /// Applies the command, and says whether it is one that is modelled.
    pub(in crate::shell) fn change_files(
        &mut self,
        program: &str,
        arguments: &[Text],
    ) -> Outcome<bool> {
        let valued = match program {
            "mkdir" | "install" => "m:o:g:t:",
            "cp" | "mv" | "ln" => "t:",
            "touch" | "rm" | "rmdir" | "mkfifo" => "",
            "tar" | "unzip" | "rsync" => {
                self.trace.writes_unknown_paths = true;
                return Ok(false);
            }
            _ => return Ok(false),
        };
        let parsed = Arguments::parse_loosely(arguments, valued);
        let mut operands = parsed.operands.clone();
        let makes_directories = program == "mkdir" || program == "install" && parsed.has('d');
        if matches!(program, "cp" | "mv" | "ln" | "install") && !makes_directories {
            let Some(target) = parsed.value('t').cloned().or_else(|| operands.pop()) else {
                return Ok(true);
            };
            let into = parsed.has('t') || operands.len() > 1;
            self.trace.writes_unknown_paths |= operands.is_empty();
            for source in &operands {
                self.copy(source, &target, into)?;
            }
        }
        for path in &operands {
            match program {
                "rm" | "rmdir" | "mv" => self.remove(path),
                "touch" | "mkfifo" => self.create(path, Entry::Content(runtime())),
                _ if makes_directories => self.create(path, Entry::Directory { fresh: true }),
                _ => {}
            }
        }
        Ok(true)
    }

    fn create(&mut self, path: &Text, entry: Entry) {
        let Some(path) = self.writable(path) else {
            return;
        };
        match (self.lookup(&path), entry) {
            (File::Absent, entry) | (File::Unknown, entry @ Entry::Content(_)) => {
                self.put(&path, entry)
            }
            (File::Unknown, _) => self.put(&path, Entry::Directory { fresh: false }),
            _ => {}
        }
    }

    fn remove(&mut self, path: &Text) {
        if let Some(path) = self.resolve(path) {
            return self.replace_tree(&path, Entry::Removed);
        }
        // As after `rm -rf /data/*`: some or all of the directory is gone.
        let known = path
            .raw()
            .split(is_opaque)
            .next()
            .and_then(|start| start.rsplit_once('/'));
        if let Some(directory) =
            known.and_then(|(directory, _)| self.resolve(&path.part(directory)))
        {
            self.replace_tree(&directory, Entry::Unsure);
        }
    }

    fn copy(&mut self, source: &Text, target: &Text, into: bool) -> Outcome {
        let (found, at_target) = (self.file(source), self.file(target));
        let name = source.part(
            source
                .raw()
                .trim_end_matches('/')
                .rsplit('/')
                .next()
                .unwrap_or_default(),
        );
        let has_extension = |path: &Text| {
            path.raw()
                .rsplit('/')
                .next()
                .is_some_and(|name| name.contains('.'))
        };
        let into = into
            || target.raw().ends_with('/')
            || matches!(at_target, File::Directory | File::EmptyDirectory);
        // An unseen target may be a directory, unless it is named like a file.
        let is_sure = into || !matches!(at_target, File::Unknown) || has_extension(target);
        let Some(path) = self.writable(&if into {
            Text::join([target, &name], "/")
        } else {
            target.clone()
        }) else {
            return Ok(());
        };
        match found {
            File::Absent => {}
            File::Content(content) if is_sure => {
                self.budget.text(&content)?;
                self.write(&path, content);
            }
            File::Exists if is_sure => self.write(&path, runtime()),
            _ => self.replace_tree(&path, Entry::Unsure),
        }
        Ok(())
    }
}
