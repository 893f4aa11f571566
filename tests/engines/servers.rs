//! Throwaway databases, each reached only through its engine's own client.

use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use crate::workspace::{Outcome, Workspace, repository, run};

/// PostgreSQL refuses to run as root.
const NOBODY: u32 = 65534;

/// Each process with the signal that stops it at once.
static PROCESSES: Mutex<Vec<(Child, &str)>> = Mutex::new(vec![]);
static FOLDERS: Mutex<Vec<tempfile::TempDir>> = Mutex::new(vec![]);

/// One empty database, and a project whose profile names it.
pub struct Database {
    dialect: String,
    pub project: Workspace,
    pub name: String,
    /// The client as a user pipes a stream into it, with no safety flags.
    pub client: Vec<String>,
    /// Flags that make it stop at an error and print bare rows.
    strict: Vec<&'static str>,
    /// Flags that make it go on after an error.
    careless: Vec<&'static str>,
}

impl Database {
    pub fn new(dialect: &str, project: Workspace) -> Self {
        static SERIAL: AtomicUsize = AtomicUsize::new(0);
        let name = format!("db{}", SERIAL.fetch_add(1, Ordering::Relaxed));
        let words = |text: String| shlex::split(&text).unwrap();
        let admin = |client: &[String], sql: &str| {
            run(Command::new(&client[0]).args(&client[1..]), sql).succeeds()
        };
        let (client, strict, careless, profile) = match dialect {
            "postgres" => {
                admin(
                    &psql(postgres_port(), "postgres"),
                    &format!("\\set ON_ERROR_STOP on\ncreate database {name} template template0"),
                );
                let profile = format!("dbname: {name}, schema: public, password: not-for-scripts");
                (
                    psql(postgres_port(), &name),
                    vec!["-qAt", "-P", "null=NULL", "-v", "ON_ERROR_STOP=1"],
                    vec![],
                    profile,
                )
            }
            "duckdb" => (
                words("duckdb db.duckdb".into()),
                vec!["-bail", "-list", "-noheader", "-nullvalue", "NULL"],
                vec![],
                "path: db.duckdb, schema: main".into(),
            ),
            "sqlite" => (
                words("sqlite3 db.sqlite".into()),
                vec!["-bail", "-nullvalue", "NULL"],
                vec![],
                "schema: main, schema_directory: .".into(),
            ),
            "mysql" => {
                admin(mysql_client(), &format!("create database {name}"));
                (
                    [&mysql_client()[..], std::slice::from_ref(&name)].concat(),
                    vec!["-N", "-B", "-r"],
                    vec!["--force"],
                    format!("schema: {name}"),
                )
            }
            "trino" => {
                let client = trino_client(trino_port(), &name);
                admin(&client, &format!("create schema {name}"));
                (
                    client,
                    vec![],
                    vec![],
                    format!("database: lake, schema: {name}"),
                )
            }
            other => panic!("no engine for {other}"),
        };
        let outputs = format!("{{target: dev, outputs: {{dev: {{type: {dialect}, {profile}}}}}}}");
        project.write(
            "profiles.yml",
            ["shop", "purchase_history", "user_full"]
                .map(|name| format!("{name}: {outputs}\n"))
                .concat(),
        );
        Self {
            dialect: dialect.into(),
            project,
            name,
            client,
            strict,
            careless,
        }
    }

    pub fn pipe_with(&self, flags: &[&str], sql: &str) -> Outcome {
        run(
            self.project
                .command(&self.client[0])
                .args(&self.client[1..])
                .args(flags),
            sql,
        )
    }

    pub fn pipe(&self, sql: &str) -> Outcome {
        self.pipe_with(&[], sql)
    }

    /// With a client that goes on after errors.
    pub fn pipe_carelessly(&self, sql: &str) -> Outcome {
        let kept = sql
            .split_inclusive('\n')
            .filter(|line| !line.starts_with("\\set ON_ERROR_STOP") && !line.starts_with(".bail"));
        self.pipe_with(&self.careless, &kept.collect::<String>())
    }

    /// A scenario's setup, in words that the engine has.
    pub fn setup(&self, sql: &str) -> String {
        let words = [
            (r" text\b", " varchar"),
            (" primary key", ""),
            ("truncate ", "delete from "),
            (r" add (?!column)", " add column "),
            (r"(?<!date )'\d{4}-\d\d-\d\d'", "date $0"),
        ];
        let reword = |sql: String, (from, to): &(&str, &str)| {
            fancy_regex::Regex::new(from)
                .unwrap()
                .replace_all(&sql, *to)
                .into_owned()
        };
        words
            .iter()
            .filter(|_| self.dialect == "trino")
            .fold(sql.to_owned(), reword)
    }

    /// Sorted, with `|` between cells.
    #[track_caller]
    pub fn rows(&self, sql: &str) -> Vec<String> {
        let mut rows: Vec<String> = self
            .pipe_with(&self.strict, sql)
            .succeeds()
            .lines()
            .map(|line| line.replace('\t', "|"))
            .collect();
        rows.sort();
        rows
    }

    #[track_caller]
    pub fn stream(&self, flags: &str) -> String {
        self.project
            .delsert(&format!("compile --stdout {flags}"))
            .succeeds()
    }

    #[track_caller]
    pub fn build(&self, flags: &str) {
        self.pipe(&self.stream(flags)).succeeds();
    }
}

pub fn stop_all() {
    for (mut child, signal) in PROCESSES.lock().unwrap().drain(..).rev() {
        Command::new("sh")
            .args(["-c", &format!("kill -{signal} {}", child.id())])
            .status()
            .unwrap();
        child.wait().unwrap();
    }
    FOLDERS.lock().unwrap().clear();
}

/// A folder for a server's files, which any user may write to.
fn folder() -> PathBuf {
    let folder = tempfile::tempdir().unwrap();
    std::fs::set_permissions(
        folder.path(),
        std::os::unix::fs::PermissionsExt::from_mode(0o777),
    )
    .unwrap();
    let path = folder.path().to_owned();
    FOLDERS.lock().unwrap().push(folder);
    path
}

fn unprivileged(program: &str, home: &Path) -> Command {
    let mut command = Command::new(program);
    if home.metadata().unwrap().uid() == 0 {
        command.uid(NOBODY).gid(NOBODY);
    }
    command.current_dir(home);
    command
}

fn free_port() -> u16 {
    std::net::TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .port()
}

/// Starts a server, and waits until `client` can run `query`.
fn start(command: &mut Command, signal: &'static str, client: &[String], query: &str) {
    let log = folder().join("log");
    let output = || {
        Stdio::from(
            std::fs::OpenOptions::new()
                .create(true)
                .append(true)
                .open(&log)
                .unwrap(),
        )
    };
    let child = command
        .stdin(Stdio::null())
        .stdout(output())
        .stderr(output())
        .spawn();
    let child = child.unwrap_or_else(|error| {
        panic!(
            "cannot start {:?}: {error}; tests/run installs the engines",
            command.get_program()
        )
    });
    PROCESSES.lock().unwrap().push((child, signal));
    let is_up = |_: &u32| {
        run(Command::new(&client[0]).args(&client[1..]), query).status == 0
            || (std::thread::sleep(Duration::from_millis(200)), false).1
    };
    assert!(
        (0..300).find(is_up).is_some(),
        "{}",
        std::fs::read_to_string(&log).unwrap()
    );
}

fn psql(port: u16, database: &str) -> Vec<String> {
    shlex::split(&format!(
        "psql -X -h 127.0.0.1 -p {port} -U postgres -d {database}"
    ))
    .unwrap()
}

pub fn postgres_port() -> u16 {
    static PORT: OnceLock<u16> = OnceLock::new();
    *PORT.get_or_init(|| {
        let (home, port) = (folder(), free_port());
        run(
            unprivileged("initdb", &home).args([
                "-D",
                "data",
                "-U",
                "postgres",
                "-A",
                "trust",
                "-E",
                "UTF8",
                "--locale=C.UTF-8",
                "-N",
            ]),
            "",
        )
        .succeeds();
        let settings = [
            "-D",
            "data",
            "-k",
            "",
            "-h",
            "127.0.0.1",
            "-F",
            "-p",
            &port.to_string(),
        ];
        start(
            unprivileged("postgres", &home).args(settings),
            "QUIT",
            &psql(port, "postgres"),
            "select 1",
        );
        port
    })
}

/// The client of a PgBouncer in transaction mode, with one server connection for all its clients.
pub fn pooler(database: &str) -> Vec<String> {
    let (home, port) = (folder(), free_port());
    let settings = format!(
        "[databases]\n{database} = host=127.0.0.1 port={} user=postgres\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\n\
         unix_socket_dir =\nauth_type = any\npool_mode = transaction\ndefault_pool_size = 1\n",
        postgres_port()
    );
    std::fs::write(home.join("pooler.ini"), settings).unwrap();
    start(
        unprivileged("pgbouncer", &home).arg("pooler.ini"),
        "KILL",
        &psql(port, database),
        "select 1",
    );
    psql(port, database)
}

/// MariaDB, or MySQL itself if MYSQL_BIN names the folder of its programs.
fn mysql_client() -> &'static Vec<String> {
    static CLIENT: OnceLock<Vec<String>> = OnceLock::new();
    CLIENT.get_or_init(|| {
        let home = folder();
        let (data, socket) = (
            format!("--datadir={}/data", home.display()),
            format!("--socket={}/socket", home.display()),
        );
        let base: Vec<String> = std::env::var("MARIADB_BASE")
            .map(|base| format!("--basedir={base}"))
            .into_iter()
            .collect();
        let (setup, server, client, flags): (_, _, _, &[&str]) = match std::env::var("MYSQL_BIN") {
            Ok(bin) => (
                (format!("{bin}/mysqld"), "--initialize-insecure"),
                format!("{bin}/mysqld"),
                format!("{bin}/mysql"),
                &["--mysqlx=OFF", "--skip-log-bin"],
            ),
            Err(_) => (
                (
                    "mariadb-install-db".into(),
                    "--auth-root-authentication-method=normal",
                ),
                "mariadbd".into(),
                "mariadb".into(),
                &[],
            ),
        };
        run(
            unprivileged(&setup.0, &home)
                .args(["--no-defaults", &data, setup.1])
                .args(&base),
            "",
        )
        .succeeds();
        let client: Vec<String> = [
            &client,
            "--no-defaults",
            "--default-character-set=utf8mb4",
            "-uroot",
            &socket,
        ]
        .map(String::from)
        .into();
        let settings = [
            "--no-defaults",
            &data,
            &socket,
            "--skip-networking",
            "--character-set-server=utf8mb4",
            "--innodb-flush-log-at-trx-commit=0",
        ];
        start(
            unprivileged(&server, &home)
                .args(settings)
                .args(flags)
                .args(&base),
            "KILL",
            &client,
            "select 1",
        );
        client
    })
}

fn trino_client(port: u16, schema: &str) -> Vec<String> {
    vec![
        "python3".into(),
        repository()
            .join("tests/trino_client.py")
            .display()
            .to_string(),
        port.to_string(),
        schema.into(),
    ]
}

/// A coordinator that does no work itself, and one worker. TRINO_HOME holds `lib` and `plugin`.
fn trino_port() -> u16 {
    static PORT: OnceLock<u16> = OnceLock::new();
    *PORT.get_or_init(|| {
        let (trino, shared, port) = (std::env::var("TRINO_HOME").expect("tests/run trino sets TRINO_HOME"), folder(), free_port());
        std::fs::create_dir(shared.join("plugin")).unwrap();
        std::os::unix::fs::symlink(format!("{trino}/plugin/iceberg"), shared.join("plugin/iceberg")).unwrap();
        let coordinator = "coordinator=true\nnode-scheduler.include-coordinator=false\nquery-manager.required-workers-max-wait=1s";
        // Without a worker the coordinator answers nothing, so only the pair is waited for.
        let two_nodes = "select if(count(*) = 2, 1, fail('waiting')) from system.runtime.nodes where state = 'active'";
        for (own_port, role, is_up) in [(port, coordinator, ""), (free_port(), "coordinator=false", two_nodes)] {
            let (home, shared) = (folder(), shared.display());
            std::fs::create_dir_all(home.join("etc/catalog")).unwrap();
            let catalog = format!("connector.name=iceberg\niceberg.catalog.type=TESTING_FILE_METASTORE\nhive.metastore.catalog.dir=file://{shared}/lake\n");
            let config = format!(
                "{role}\nhttp-server.http.port={own_port}\ndiscovery.uri=http://127.0.0.1:{port}\nnode.environment=test\n\
                 node.bind-ip=127.0.0.1\nnode.internal-address=127.0.0.1\nplugin.dir={shared}/plugin\n"
            );
            std::fs::write(home.join("etc/catalog/lake.properties"), catalog).unwrap();
            std::fs::write(home.join("etc/config.properties"), config).unwrap();
            let java = ["-Xmx2G", "-XX:TieredStopAtLevel=1", "-Djdk.attach.allowAttachSelf=true", "-Dconfig=etc/config.properties", "-cp", &format!("{trino}/lib/*"), "io.trino.server.TrinoServer"];
            start(Command::new("java").current_dir(&home).args(java), "KILL", &trino_client(port, "none"), is_up);
        }
        port
    })
}
