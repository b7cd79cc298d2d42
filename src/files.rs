//! Writes output files so that a failure does not destroy their old contents.
//!
//! A regular file keeps its old contents until the new ones are complete, whether the write fails
//! or the process is killed. Devices and pipes are written directly.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

/// Linux's limit on a chain of symbolic links.
const MOST_LINKS: usize = 40;

/// A file that is being written. If it is dropped before [`commit`](OutputFile::commit), a regular
/// file keeps its old contents.
///
/// Symbolic links are followed, and the file keeps its owner, permissions and hard links.
///
/// ```
/// use std::io::Write;
///
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("out.txt");
/// let mut file = pebble_opt::files::OutputFile::create(&path)?;
/// file.write_all(b"complete")?;
/// assert!(!path.exists());
/// file.commit()?;
/// assert_eq!(std::fs::read(&path)?, b"complete");
/// # std::io::Result::Ok(())
/// ```
#[derive(Debug)]
pub struct OutputFile {
    /// The draft, or the device or pipe itself. The draft is an unnamed temporary file, so that a
    /// killed process leaves nothing behind.
    file: File,
    /// The file that the draft will replace.
    target: Option<PathBuf>,
}

impl OutputFile {
    /// Opens `path` for writing. Fails if it cannot be written.
    pub fn create(path: &Path) -> io::Result<OutputFile> {
        let Some(target) = regular_target(path) else {
            return Ok(OutputFile { file: open_stream(path)?, target: None });
        };
        let file = match OpenOptions::new().write(true).open(&target) {
            // The file may be writable even if its folder is not.
            Ok(_) => tempfile::tempfile_in(folder_of(&target)).or_else(|_| tempfile::tempfile()),
            Err(cause) => match cause.kind() {
                ErrorKind::NotFound | ErrorKind::ExecutableFileBusy => {
                    tempfile::tempfile_in(folder_of(&target))
                }
                _ => Err(cause),
            },
        }?;
        Ok(OutputFile { file, target: Some(target) })
    }

    /// Replaces the file's contents with what has been written.
    pub fn commit(mut self) -> io::Result<()> {
        let Some(target) = self.target else { return Ok(()) };
        let old = fs::metadata(&target).ok();
        let named = name_draft(&mut self.file, folder_of(&target));
        let Some(old) = old else { return Ok(named?.persist(&target)?) };
        let named = match named {
            Ok(named) if stands_in_for(&named, &old) => match named.persist(&target) {
                Ok(()) => return Ok(()),
                Err(refused) => Some(refused.path),
            },
            named => named.ok(),
        };
        // If the process dies during the copy, the named draft still has the complete output.
        let copied = overwrite(&target, &mut self.file);
        drop(named);
        copied
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

/// Whether `a` and `b` are names of one regular file, or would be if it existed.
pub fn are_same(a: &Path, b: &Path) -> bool {
    #[cfg(unix)]
    if let (Ok(a), Ok(b)) = (fs::metadata(a), fs::metadata(b)) {
        use std::os::unix::fs::MetadataExt;
        return a.is_file() && (a.dev(), a.ino()) == (b.dev(), b.ino());
    }
    regular_target(a).is_some_and(|a| Some(a) == regular_target(b))
}

/// Resolves `path` to a regular file, which need not exist yet. Returns `None` for a name such as
/// `/dev/stdout`, since the holder of that descriptor would not see a replaced file.
fn regular_target(path: &Path) -> Option<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        let folder = folder_of(&path).canonicalize().ok()?;
        let names_folder = path.to_string_lossy().ends_with(std::path::is_separator);
        if names_folder || folder.starts_with("/proc") || folder.starts_with("/dev/fd") {
            return None;
        }
        path = folder.join(path.file_name()?);
        match fs::read_link(&path) {
            Ok(link) => path = folder.join(link),
            Err(_) => return (path.is_file() || !path.exists()).then_some(path),
        }
    }
    None
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Opens a device or pipe. A standard stream is duplicated, because reopening it would truncate a
/// file that the shell is appending to.
fn open_stream(path: &Path) -> io::Result<File> {
    #[cfg(unix)]
    {
        use std::os::fd::AsFd;
        if are_same(path, Path::new("/dev/stdout")) {
            return Ok(io::stdout().as_fd().try_clone_to_owned()?.into());
        } else if are_same(path, Path::new("/dev/stderr")) {
            return Ok(io::stderr().as_fd().try_clone_to_owned()?.into());
        }
    }
    File::create(path)
}

/// Gives the draft a name in `folder`, with the permissions of a new file.
fn name_draft(draft: &mut File, folder: &Path) -> io::Result<TempPath> {
    let mut names = tempfile::Builder::new();
    names.prefix(".pebble-");
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{AtFlags, CWD, linkat};
        let source = format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(draft));
        let link = |name: &Path| Ok(linkat(CWD, &source, CWD, name, AtFlags::SYMLINK_FOLLOW)?);
        if let Ok(named) = names.make_in(folder, link) {
            return Ok(named.into_temp_path());
        }
    }
    let mut named = names.make_in(folder, |name| File::create_new(name))?;
    draft.rewind()?;
    io::copy(draft, named.as_file_mut())?;
    Ok(named.into_temp_path())
}

/// Gives `draft` the owner and permissions of `old`. Returns whether renaming the draft over the
/// old file would preserve its owner, permissions and hard links.
fn stands_in_for(draft: &Path, old: &Metadata) -> bool {
    #[cfg(unix)]
    let has_owner_and_names = {
        use std::os::unix::fs::{MetadataExt, chown};
        chown(draft, Some(old.uid()), Some(old.gid())).is_ok() && old.nlink() == 1
    };
    #[cfg(not(unix))]
    let has_owner_and_names = true;
    fs::set_permissions(draft, old.permissions()).is_ok() && has_owner_and_names
}

/// Copies `draft` over `target`. The file is extended first, so a full disk leaves its old bytes
/// intact.
fn overwrite(target: &Path, draft: &mut File) -> io::Result<()> {
    let mut file = OpenOptions::new().write(true).open(target)?;
    let (old_length, new_length) = (file.seek(SeekFrom::End(0))?, draft.metadata()?.len());
    draft.seek(SeekFrom::Start(old_length))?;
    if let Err(cause) = io::copy(draft, &mut file) {
        return file.set_len(old_length).and(Err(cause));
    }
    file.rewind()?;
    draft.rewind()?;
    io::copy(&mut draft.take(old_length), &mut file)?;
    file.set_len(new_length)
}
