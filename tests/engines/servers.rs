//! Starts each throwaway server when a test first needs it, and stops them all at the end.

use std::fs::{self, File, Permissions};
use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, OnceLock};
use std::time::Duration;
use std::{env, thread};

use tempfile::TempDir;

use crate::workspace::{Outcome, repository, run};

/// The user that servers run as under root, because PostgreSQL refuses to run as root.
const NOBODY: u32 = 65534;

static SERVERS: Mutex<Vec<Server>> = Mutex::new(vec![]);
static FOLDERS: Mutex<Vec<TempDir>> = Mutex::new(vec![]);

struct Server {
    process: Child,
    /// The signal that stops it at once.
    signal: &'static str,
}

pub fn stop_all() {
    for mut server in SERVERS.lock().unwrap().drain(..).rev() {
        let kill = format!("kill -{} {}", server.signal, server.process.id());
        Command::new("sh").args(["-c", &kill]).status().unwrap();
        server.process.wait().unwrap();
    }
    FOLDERS.lock().unwrap().clear();
}

/// Pipes `sql` into the client with this command line.
pub fn send(client: &[String], sql: &str) -> Outcome {
    run(Command::new(&client[0]).args(&client[1..]), sql)
}

/// A folder for a server's files, which any user may write to.
fn folder() -> PathBuf {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().to_owned();
    fs::set_permissions(&path, Permissions::from_mode(0o777)).unwrap();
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
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.local_addr().unwrap().port()
}

/// Starts a server, and waits until `client` can run `query`.
fn start(command: &mut Command, signal: &'static str, client: &[String], query: &str) {
    let log_path = folder().join("log");
    let log = File::create(&log_path).unwrap();
    command
        .stdin(Stdio::null())
        .stdout(log.try_clone().unwrap())
        .stderr(log);

    match command.spawn() {
        Ok(process) => SERVERS.lock().unwrap().push(Server { process, signal }),
        Err(error) => {
            let program = command.get_program().display();
            panic!("cannot start {program}: {error}; tests/run installs the engines");
        }
    }

    for _ in 0..300 {
        if send(client, query).status == 0 {
            return;
        }
        thread::sleep(Duration::from_millis(200));
    }
    panic!(
        "no answer from the server: {}",
        fs::read_to_string(log_path).unwrap()
    );
}

pub fn psql(port: u16, database: &str) -> Vec<String> {
    shlex::split(&format!(
        "psql -X -h 127.0.0.1 -p {port} -U postgres -d {database}"
    ))
    .unwrap()
}

pub fn postgres_port() -> u16 {
    static PORT: OnceLock<u16> = OnceLock::new();
    *PORT.get_or_init(start_postgres)
}

fn start_postgres() -> u16 {
    let home = folder();
    let mut initdb = unprivileged("initdb", &home);
    initdb.args(["-D", "data", "-U", "postgres", "-A", "trust"]);
    initdb.args(["-E", "UTF8", "--locale=C.UTF-8", "--no-sync"]);
    run(&mut initdb, "").succeeds();

    // `-k ''` leaves out the Unix socket, and `-F` turns off fsync.
    let port = free_port();
    let mut server = unprivileged("postgres", &home);
    server.args(["-D", "data", "-k", "", "-F"]);
    server.args(["-h", "127.0.0.1", "-p", &port.to_string()]);
    start(&mut server, "QUIT", &psql(port, "postgres"), "select 1");
    port
}

/// The client of a PgBouncer in transaction mode, with one server connection for all its clients.
pub fn pooler(database: &str) -> Vec<String> {
    let home = folder();
    let server_port = postgres_port();
    let port = free_port();
    let settings = format!(
        "[databases]\n\
         {database} = host=127.0.0.1 port={server_port} user=postgres\n\
         [pgbouncer]\n\
         listen_addr = 127.0.0.1\n\
         listen_port = {port}\n\
         unix_socket_dir =\n\
         auth_type = any\n\
         pool_mode = transaction\n\
         default_pool_size = 1\n"
    );
    fs::write(home.join("pooler.ini"), settings).unwrap();

    let client = psql(port, database);
    let mut server = unprivileged("pgbouncer", &home);
    start(server.arg("pooler.ini"), "KILL", &client, "select 1");
    client
}

/// The programs of MariaDB, or of MySQL itself if `MYSQL_BIN` names their folder.
struct MySqlPrograms {
    installer: String,
    installer_flag: &'static str,
    server: String,
    server_flags: &'static [&'static str],
    client: String,
}

impl MySqlPrograms {
    fn find() -> Self {
        match env::var("MYSQL_BIN") {
            Ok(bin) => Self {
                installer: format!("{bin}/mysqld"),
                installer_flag: "--initialize-insecure",
                server: format!("{bin}/mysqld"),
                server_flags: &["--mysqlx=OFF", "--skip-log-bin"],
                client: format!("{bin}/mysql"),
            },
            Err(_) => Self {
                installer: "mariadb-install-db".into(),
                installer_flag: "--auth-root-authentication-method=normal",
                server: "mariadbd".into(),
                server_flags: &[],
                client: "mariadb".into(),
            },
        }
    }
}

/// The client's command line, which names no database.
pub fn mysql_client() -> Vec<String> {
    static CLIENT: OnceLock<Vec<String>> = OnceLock::new();
    CLIENT.get_or_init(|| start_mysql(&[])).clone()
}

/// The same for a server that stores the names of tables in lower case, as on Windows and in some clouds.
pub fn lower_case_mysql_client() -> Vec<String> {
    static CLIENT: OnceLock<Vec<String>> = OnceLock::new();
    let start = || start_mysql(&["--lower-case-table-names=1"]);
    CLIENT.get_or_init(start).clone()
}

/// The installer gets the `flags` too.
fn start_mysql(flags: &[&str]) -> Vec<String> {
    let programs = MySqlPrograms::find();
    let home = folder();
    let socket = format!("--socket={}/socket", home.display());

    let mut locations = vec![
        "--no-defaults".to_owned(),
        format!("--datadir={}/data", home.display()),
        // A server that starts deletes every temporary table in this folder, even another server's.
        format!("--tmpdir={}", home.display()),
    ];
    if let Ok(base) = env::var("MARIADB_BASE") {
        locations.push(format!("--basedir={base}"));
    }

    let mut installer = unprivileged(&programs.installer, &home);
    installer
        .args(&locations)
        .args(flags)
        .arg(programs.installer_flag);
    run(&mut installer, "").succeeds();

    let mut server = unprivileged(&programs.server, &home);
    server
        .args(&locations)
        .args(flags)
        .args(programs.server_flags);
    server.args([
        &socket,
        "--skip-networking",
        "--character-set-server=utf8mb4",
    ]);
    server.arg("--innodb-flush-log-at-trx-commit=0");

    let client = vec![
        programs.client,
        "--no-defaults".into(),
        "--default-character-set=utf8mb4".into(),
        "-uroot".into(),
        socket,
    ];
    start(&mut server, "KILL", &client, "select 1");
    client
}

pub fn trino_client(port: u16, schema: &str) -> Vec<String> {
    let script = repository().join("tests/trino_client.py");
    vec![
        "python3".into(),
        script.display().to_string(),
        port.to_string(),
        schema.into(),
    ]
}

pub fn trino_port() -> u16 {
    static PORT: OnceLock<u16> = OnceLock::new();
    *PORT.get_or_init(start_trino)
}

/// Starts a coordinator that does no work itself, and one worker.
fn start_trino() -> u16 {
    let cluster = TrinoCluster {
        installation: env::var("TRINO_HOME").expect("tests/run trino sets TRINO_HOME"),
        shared: folder(),
        port: free_port(),
    };

    // The nodes start sooner with only the plugins that they need.
    let plugins = cluster.shared.join("plugin");
    fs::create_dir(&plugins).unwrap();
    for name in ["iceberg", "memory"] {
        let plugin = format!("{}/plugin/{name}", cluster.installation);
        symlink(plugin, plugins.join(name)).unwrap();
    }

    // Without a worker the coordinator answers nothing, so only the pair is waited for.
    let coordinator = "coordinator=true\n\
                       node-scheduler.include-coordinator=false\n\
                       query-manager.required-workers-max-wait=1s";
    let both_are_up = "select if(count(*) = 2, 1, fail('waiting')) \
                       from system.runtime.nodes where state = 'active'";
    cluster.start_node(cluster.port, coordinator, "");
    cluster.start_node(free_port(), "coordinator=false", both_are_up);
    cluster.port
}

struct TrinoCluster {
    /// The folder that holds `lib` and `plugin`.
    installation: String,
    /// The folder of the plugins and tables that both nodes use.
    shared: PathBuf,
    /// The coordinator's port.
    port: u16,
}

impl TrinoCluster {
    fn start_node(&self, node_port: u16, role: &str, wait_for: &str) {
        let shared = self.shared.display();
        let coordinator_port = self.port;
        let catalog = format!(
            "connector.name=iceberg\n\
             iceberg.catalog.type=TESTING_FILE_METASTORE\n\
             hive.metastore.catalog.dir=file://{shared}/lake\n"
        );
        let config = format!(
            "{role}\n\
             http-server.http.port={node_port}\n\
             discovery.uri=http://127.0.0.1:{coordinator_port}\n\
             node.environment=test\n\
             node.bind-ip=127.0.0.1\n\
             node.internal-address=127.0.0.1\n\
             plugin.dir={shared}/plugin\n"
        );

        let home = folder();
        fs::create_dir_all(home.join("etc/catalog")).unwrap();
        fs::write(home.join("etc/catalog/lake.properties"), catalog).unwrap();
        // Iceberg stores no functions.
        fs::write(
            home.join("etc/catalog/memory.properties"),
            "connector.name=memory",
        )
        .unwrap();
        fs::write(home.join("etc/config.properties"), config).unwrap();

        let mut java = Command::new("java");
        java.current_dir(&home);
        java.args(["-Xmx2G", "-XX:TieredStopAtLevel=1"]);
        java.args([
            "-Djdk.attach.allowAttachSelf=true",
            "-Dconfig=etc/config.properties",
        ]);
        java.args(["-cp", &format!("{}/lib/*", self.installation)]);
        java.arg("io.trino.server.TrinoServer");
        start(
            &mut java,
            "KILL",
            &trino_client(self.port, "none"),
            wait_for,
        );
    }
}
