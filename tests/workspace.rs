//! A throwaway dbt project, and the compiler run on it as a user would run it.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub struct Workspace {
    folder: tempfile::TempDir,
    pub env: Vec<(String, String)>,
}

#[derive(Debug)]
pub struct Outcome {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    #[track_caller]
    pub fn succeeds(self) -> String {
        assert_eq!(self.status, 0, "{}", self.stderr);
        self.stdout
    }

    #[track_caller]
    pub fn fails_with(&self, words: &[&str]) {
        assert!(
            matches!(self.status, 1..=3),
            "expected a failure, got {}: {}",
            self.status,
            self.stderr
        );
        for word in words {
            assert!(
                self.stderr.to_lowercase().contains(&word.to_lowercase()),
                "no {word:?} in: {}",
                self.stderr
            );
        }
    }
}

pub fn run(command: &mut Command, input: &str) -> Outcome {
    let spawned = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn();
    let mut child =
        spawned.unwrap_or_else(|error| panic!("cannot run {:?}: {error}", command.get_program()));
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input.as_bytes()));
        child.wait_with_output().unwrap()
    });
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Outcome {
        status: output.status.code().unwrap_or(-1),
        stdout: text(&output.stdout),
        stderr: text(&output.stderr),
    }
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

impl Workspace {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let workspace = Self {
            folder: tempfile::tempdir().unwrap(),
            env: vec![],
        };
        workspace.write("dbt_project.yml", "name: shop\nprofile: shop\n");
        files
            .iter()
            .for_each(|(path, text)| workspace.write(path, text));
        workspace
    }

    /// A copy of one of the projects under fixtures/.
    pub fn of_fixture(name: &str) -> Self {
        let (workspace, fixture) = (Self::new(&[]), repository().join("fixtures").join(name));
        for entry in walkdir::WalkDir::new(&fixture)
            .into_iter()
            .filter_entry(|entry| entry.file_name() != "target")
        {
            let path = entry.unwrap().into_path();
            if path.is_file() {
                workspace.write(
                    path.strip_prefix(&fixture).unwrap().to_str().unwrap(),
                    std::fs::read(&path).unwrap(),
                );
            }
        }
        workspace
    }

    pub fn path(&self, below: &str) -> PathBuf {
        self.folder.path().join(below)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        std::fs::write(self.path(path), content).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    pub fn remove(&self, path: &str) {
        std::fs::remove_file(self.path(path)).unwrap();
    }

    #[track_caller]
    pub fn replace(&self, path: &str, from: &str, to: &str) {
        assert!(self.read(path).contains(from), "{path} has no {from:?}");
        self.write(path, self.read(path).replace(from, to));
    }

    /// A program that runs in the project, and sees nothing of the user's own dbt or git settings.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        for (name, _) in std::env::vars().filter(|(name, _)| {
            name.starts_with("DBT_") || name.starts_with("GIT_") || name.contains("COLOR")
        }) {
            command.env_remove(name);
        }
        command
            .current_dir(self.folder.path())
            .env("HOME", self.folder.path())
            .envs(self.env.clone());
        command
    }

    /// `arguments` are split as a shell would split them.
    pub fn delsert(&self, arguments: &str) -> Outcome {
        let outcome = run(
            self.command(env!("CARGO_BIN_EXE_delsert"))
                .args(shlex::split(arguments).unwrap()),
            "",
        );
        assert!(
            matches!(outcome.status, 0..=2) && !outcome.stderr.contains("panicked"),
            "crashed: {outcome:?}"
        );
        outcome
    }
}
