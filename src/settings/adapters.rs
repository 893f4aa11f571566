//! What each of dbt's adapters reads: in the profile, in a node's config and under `flags:`.
//!
//! The keys that say where a server is and who connects have no effect, since the engine's client
//! makes the connection.

use super::Scope::{Files, Materialized, Tables};
use super::{List, honoured, no_effect, refused};

#[derive(Debug)]
pub struct Adapter {
    /// The profile's `type`.
    pub name: &'static str,
    pub profile: List,
    pub config: List,
    pub flags: List,
}

const NONE: List = List(&[]);

/// <https://docs.getdbt.com/docs/core/connect-data-platform/postgres-setup>
const POSTGRES: Adapter = Adapter {
    name: "postgres",
    profile: List(&[
        honoured("type database dbname schema role search_path"),
        no_effect("threads host port user pass password sslmode sslcert sslkey sslrootcert"),
        no_effect("application_name connect_timeout keepalives_idle retries autocommit"),
    ]),
    config: List(&[honoured("unlogged")]),
    flags: NONE,
};

/// <https://github.com/duckdb/dbt-duckdb#readme>
const DUCKDB: Adapter = Adapter {
    name: "duckdb",
    profile: List(&[
        honoured(
            "type database schema path settings config_options attach extensions external_root",
        ),
        no_effect(
            "threads retries keep_open disable_transactions secrets motherduck_token use_credential_provider",
        ),
        // These serve only Python models and plugins, which are refused.
        no_effect("flights module_paths"),
        refused(
            "extension_repositories",
            "trust other sources of extensions",
        ),
        refused(
            "plugins filesystems",
            "run Python code inside the connection",
        ),
        refused(
            "is_ducklake capabilities",
            "write other SQL for a lakehouse catalog",
        ),
    ]),
    config: List(&[
        no_effect("fast merge_returning_columns"),
        // dbt passes over these in a database of DuckDB's own.
        no_effect("partition_by partitioned_by sort_by sorted_by"),
        honoured("merge_clauses merge_on_using_columns merge_update_set_expressions"),
        honoured("merge_insert_condition merge_update_condition external_location formatter"),
        honoured("location format options csv_read_options json_read_options parquet_read_options"),
        // Only a plugin reads these.
        no_effect("partition_columns glue_database"),
        refused("plugin", "read or register a file through Python code").on(Files),
        refused("glue_register", "register a file with AWS Glue").on(Materialized("external")),
        refused("parameters", "build a table function").on(Materialized("table_function")),
        refused("table_properties", "make a table with options").on(Tables),
    ]),
    flags: List(&[refused(
        "duckdb_float_as_double",
        "read the type `float` as `double`",
    )]),
};

/// <https://docs.getdbt.com/docs/core/connect-data-platform/sqlite-setup>
const SQLITE: Adapter = Adapter {
    name: "sqlite",
    profile: List(&[
        honoured("type database schema schemas_and_paths schema_directory"),
        // A library is the client's to load. A script that lacks one of its functions fails by that name.
        no_effect("threads extensions"),
    ]),
    config: NONE,
    flags: NONE,
};

/// <https://docs.getdbt.com/docs/core/connect-data-platform/mysql-setup>
const MYSQL: Adapter = Adapter {
    name: "mysql",
    profile: List(&[
        honoured("type database schema charset collation"),
        no_effect("threads server host port unix_socket username user UID password PWD"),
    ]),
    config: NONE,
    flags: NONE,
};

/// <https://docs.getdbt.com/reference/resource-configs/trino-configs>
const TRINO: Adapter = Adapter {
    name: "trino",
    profile: List(&[
        honoured("type database catalog schema timezone roles session_properties"),
        no_effect(
            "threads host port http_scheme http_headers client_tags retries prepared_statements_enabled",
        ),
        no_effect("method user impersonation_user password jwt_token"),
        no_effect("cert client_certificate client_private_key suppress_cert_warning"),
        // Kerberos
        no_effect(
            "principal keytab krb5_config service_name hostname_override delegate force_preemptive",
        ),
        no_effect("mutual_authentication sanitize_mutual_error_response"),
    ]),
    config: List(&[
        no_effect("client_tags http_headers views_enabled"),
        honoured("properties file_format table_format on_table_exists view_security"),
        refused("grace_period", "let a materialized view go stale")
            .on(Materialized("materialized_view")),
        refused("sync_nested_columns", "change the fields inside a column")
            .on(Materialized("incremental")),
    ]),
    flags: List(&[no_effect("require_certificate_validation")]),
};

impl Adapter {
    pub const ALL: [&'static Self; 5] = [&POSTGRES, &DUCKDB, &SQLITE, &MYSQL, &TRINO];

    /// The adapter of the dialect with this name. One that dbt does not have reads nothing.
    pub fn named(name: &str) -> &'static Self {
        const UNKNOWN: Adapter = Adapter {
            name: "",
            profile: NONE,
            config: NONE,
            flags: NONE,
        };
        Self::ALL
            .into_iter()
            .find(|adapter| adapter.name == name)
            .unwrap_or(&UNKNOWN)
    }
}
