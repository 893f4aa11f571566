//! A throwaway dbt project, and the compiler run on it as a user would run it.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;
use walkdir::WalkDir;

pub const DELSERT: &str = env!("CARGO_BIN_EXE_delsert");

pub struct Workspace {
    folder: TempDir,
    /// Variables for every program that runs in the project.
    pub env: Vec<(String, String)>,
}

/// How a program ended, and what it printed.
#[derive(Debug)]
pub struct Outcome {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    /// Returns the standard output.
    #[track_caller]
    pub fn succeeds(self) -> String {
        assert_eq!(self.status, 0, "{}", self.stderr);
        self.stdout
    }

    /// The messages must hold each of `words`, in any letter case.
    #[track_caller]
    pub fn fails_with(&self, words: &[&str]) {
        let Self { status, stderr, .. } = self;
        // psql exits with 3 when a script fails. Any higher status is a crash.
        assert!(
            matches!(status, 1..=3),
            "expected a failure, got {status}: {stderr}"
        );

        let messages = stderr.to_lowercase();
        for word in words {
            assert!(!word.is_empty(), "every message holds the empty word");
            assert!(
                messages.contains(&word.to_lowercase()),
                "no {word:?} in: {stderr}"
            );
        }
    }
}

/// Runs a program to its end, with `input` as its standard input.
pub fn run(command: &mut Command, input: &str) -> Outcome {
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = match command.spawn() {
        Ok(child) => child,
        Err(error) => panic!("cannot run {}: {error}", command.get_program().display()),
    };

    // A thread writes the input, because the program may fill its output pipe before it has read
    // everything. A client may also stop reading at an error, so a failed write is no fault.
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input.as_bytes()));
        child.wait_with_output().unwrap()
    });

    Outcome {
        status: output.status.code().unwrap_or(-1),
        stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
        stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
    }
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The files in `folder` and below it, by name. A `target` folder is left out.
pub fn files_below(folder: &Path) -> Vec<PathBuf> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter();
    entries
        .filter_entry(|entry| entry.file_name() != "target")
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| path.is_file())
        .collect()
}

impl Workspace {
    /// A project named `shop`, with these paths and texts.
    pub fn new(files: &[(&str, &str)]) -> Self {
        let workspace = Self {
            folder: tempfile::tempdir().unwrap(),
            env: vec![],
        };
        workspace.write("dbt_project.yml", "name: shop\nprofile: shop\n");
        for (path, text) in files {
            workspace.write(path, text);
        }
        workspace
    }

    /// A copy of one of the projects under fixtures/.
    pub fn of_fixture(name: &str) -> Self {
        Self::copy_of(&format!("fixtures/{name}"))
    }

    /// A copy of the project in this folder of the repository.
    pub fn copy_of(folder: &str) -> Self {
        let workspace = Self::new(&[]);
        let fixture = repository().join(folder);
        for path in files_below(&fixture) {
            let below = path.strip_prefix(&fixture).unwrap();
            workspace.write(below.to_str().unwrap(), fs::read(&path).unwrap());
        }
        workspace
    }

    pub fn path(&self, below: &str) -> PathBuf {
        self.folder.path().join(below)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    pub fn remove(&self, path: &str) {
        fs::remove_file(self.path(path)).unwrap();
    }

    #[track_caller]
    pub fn replace(&self, path: &str, from: &str, to: &str) {
        let text = self.read(path);
        assert!(text.contains(from), "{path} has no {from:?}");
        self.write(path, text.replace(from, to));
    }

    /// A program that runs in the project, and sees none of the user's own dbt or git settings.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        for (name, _) in std::env::vars() {
            if name.starts_with("DBT_") || name.starts_with("GIT_") || name.contains("COLOR") {
                command.env_remove(name);
            }
        }

        command.current_dir(self.folder.path());
        command.env("HOME", self.folder.path());
        command.envs(self.env.clone());
        command
    }

    /// Runs the compiler, which must not crash. `arguments` are split as a shell would split them.
    pub fn delsert(&self, arguments: &str) -> Outcome {
        let arguments = shlex::split(arguments).unwrap();
        let outcome = run(self.command(DELSERT).args(arguments), "");

        let crashed = !matches!(outcome.status, 0..=2) || outcome.stderr.contains("panicked");
        assert!(!crashed, "crashed: {outcome:?}");
        outcome
    }
}
