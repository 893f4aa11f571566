//! Updates of real folders.

use super::*;

/// Makes these the only files of ours in the folder.
fn update(dir: &Path, texts: &[(&str, &str)]) -> Result<Changes> {
    let files: Vec<File> = texts
        .iter()
        .map(|&(path, text)| File::new(path, move |out| write!(out, "-- ours\n{text}")))
        .collect();
    Folder::open(dir, "ours")?.update(&files, |_| true)
}

fn paths(dir: &Path) -> Vec<String> {
    let mut paths = list(dir).unwrap();
    paths.sort();
    paths
}

#[test]
fn a_file_is_written_only_if_its_text_differs() {
    let dir = tempfile::tempdir().unwrap();
    let written = |text: &str| update(dir.path(), &[("a.sql", text)]).unwrap().written;
    let long = "x".repeat(3 * BUFFER_BYTES);

    assert_eq!(written(&long), 1);
    assert_eq!(written(&long), 0);
    assert_eq!(written(&format!("{long}a")), 1);
    assert_eq!(written(&format!("{long}b")), 1);
    assert_eq!(written(&long), 1);
}

#[test]
fn stale_files_go_with_their_folders_and_foreign_files_stay() {
    let dir = tempfile::tempdir().unwrap();
    let dir = dir.path();
    update(dir, &[("a.sql", ""), ("old/deep/b.sql", "")]).unwrap();
    fs::write(dir.join("notes.sql"), "mine").unwrap();

    let changes = update(dir, &[("a.sql", ""), ("new/c.sql", "")]).unwrap();

    assert_eq!(
        (changes.written, changes.unchanged, changes.removed),
        (1, 1, 1)
    );
    assert_eq!(paths(dir), ["a.sql", "new/c.sql", "notes.sql"]);
    assert!(!dir.join("old").exists() && !dir.join(STAGING).exists());
}

#[test]
fn a_refusal_changes_nothing() {
    let dir = tempfile::tempdir().unwrap();
    let dir = dir.path();
    update(dir, &[("old.sql", "")]).unwrap();
    fs::write(dir.join("b.sql"), "mine").unwrap();

    let in_the_way = update(dir, &[("a.sql", ""), ("b.sql", "")]).unwrap_err();
    let twice = update(dir, &[("a.sql", "1"), ("a.sql", "2")]).unwrap_err();

    assert!(in_the_way.message.contains("b.sql is in the way"));
    assert!(twice.message.contains("both be written to a.sql"));
    assert_eq!(paths(dir), ["b.sql", "old.sql"]);
}

#[test]
fn a_file_that_cannot_be_written_leaves_the_old_ones() {
    let dir = tempfile::tempdir().unwrap();
    let dir = dir.path();
    update(dir, &[("old.sql", "")]).unwrap();

    let broken = File::new("a.sql", |_| Err(io::Error::other("no room")));
    let outcome = Folder::open(dir, "ours")
        .unwrap()
        .update(&[broken], |_| true);

    assert!(outcome.unwrap_err().message.ends_with("a.sql: no room"));
    assert_eq!(paths(dir), ["old.sql"]);
    assert!(!dir.join(STAGING).exists());
}

#[test]
fn a_second_name_has_the_text_whether_or_not_its_folder_is_new() {
    let dir = tempfile::tempdir().unwrap();
    let dir = dir.path();

    for link in [".links/1.sql", ".links/2.sql"] {
        let file = File::new("models/a.sql", |out| write!(out, "-- ours\n{link}")).linked_as(link);
        let folder = Folder::open(dir, "ours").unwrap();
        folder.update(&[file], |_| true).unwrap();

        assert_eq!(paths(dir), [link, "models/a.sql"]);
        assert!(fs::read_to_string(dir.join(link)).unwrap().ends_with(link));
        assert!(!dir.join(STAGING).exists());
    }
}
