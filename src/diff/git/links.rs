//! Symbolic links in the copy of a revision.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use super::listing::is_project_file;

#[cfg(unix)]
pub(super) fn make(target: &Path, place: &Path) -> io::Result<()> {
    fs::create_dir_all(place.parent().unwrap_or(place))?;
    std::os::unix::fs::symlink(target, place)
}

#[cfg(not(unix))]
pub(super) fn make(_target: &Path, _place: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// Has each of the revision's links lead where it would in the repository: to the copy of what the
/// repository holds, and to today's files outside it. `links` are paths from the top of both.
pub(super) fn redirect(links: &[PathBuf], repository: &Path, copy: &Path) -> io::Result<()> {
    for link in links {
        let place = copy.join(link);
        // Where `core.symlinks` is false, git writes a plain file.
        let Ok(written) = fs::read_link(&place) else {
            continue;
        };

        let mut target =
            without_parent_steps(&repository.join(link).with_file_name("").join(written));
        if let Ok(inside) = target.strip_prefix(repository) {
            target = copy.join(inside);
        }
        fs::remove_file(&place)?;
        make(&target, &place)?;
    }

    // What such a link leads to was not copied, since no project could read it.
    for link in links {
        let place = copy.join(link);
        let is_dangling = place.is_symlink() && !place.exists();
        if is_dangling && !is_project_file(link.as_os_str().as_encoded_bytes()) {
            fs::remove_file(&place)?;
        }
    }
    Ok(())
}

/// `a/b/../c` becomes `a/c`.
fn without_parent_steps(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(component);
        }
    }
    plain
}
