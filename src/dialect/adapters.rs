//! What dbt's adapter for each engine adds to the names that templates see.

use super::postgres::column_types;
use crate::sql::ColumnType;
use TargetDefault::{Flag, Nothing, Number, Required, Text};

/// Our versions of a package's adapter macros, where no script can follow its own.
#[derive(Debug)]
pub struct Substitutes {
    pub package: &'static str,
    /// The versions of the package that they were written for, in words.
    pub versions: &'static str,
    /// The macros. They reach each other as members of `__PACKAGE`, and have no bare names.
    pub source: &'static str,
    /// What the package's own macros dispatch to, and these do not.
    pub bypassed: &'static [&'static str],
}

/// Lists of names are separated by blank space.
#[derive(Debug)]
pub struct AdapterNames {
    /// Its macros, besides those that dbt has for every engine.
    pub macros: &'static str,
    /// Our versions of the macros that packages have for it.
    pub substitutes: &'static [Substitutes],
    /// Its further members of `adapter`, of a relation and of a column.
    pub adapter_members: &'static str,
    pub relation_members: &'static str,
    pub column_members: &'static str,
    /// The fields of the profile that `target` shows, besides the database and the schema.
    pub target: &'static [TargetField],
    /// Another name for `target.database`.
    pub database_alias: Option<&'static str>,
    /// What `api.Column.string_type` calls text of a varying length.
    pub string_type: &'static str,
    /// The `string_size()` of text with no stated length.
    pub unsized_string: i64,
    /// The standard's name for the type whose `data_type` is `character varying` with a size.
    pub widened_string: &'static str,
    /// What templates see in place of a stored type. `None` for a type that may be a user's.
    pub shown_type: fn(&ColumnType) -> Option<ColumnType>,
    /// What they see in place of a user's type, unless it is a domain over one of the engine's.
    pub user_type: &'static str,
    /// The first words of the types whose `dtype` leaves their size out.
    pub unsized_dtypes: &'static str,
    /// The `numeric_precision` and `numeric_scale` of types that state neither.
    pub precisions: &'static [(&'static str, i64, Option<i64>)],
}

#[derive(Debug)]
pub struct TargetField {
    pub name: &'static str,
    /// Another key under which the profile may give it.
    pub alias: Option<&'static str>,
    pub default: TargetDefault,
    /// Its value often holds a password, so templates see only the default.
    pub may_hold_secrets: bool,
}

/// The value of a field that the profile leaves out.
#[derive(Debug, Clone, Copy)]
pub enum TargetDefault {
    Required,
    Nothing,
    Flag(bool),
    Number(i64),
    Text(&'static str),
    EmptyDict,
}

const fn field(name: &'static str, default: TargetDefault) -> TargetField {
    TargetField {
        name,
        alias: None,
        default,
        may_hold_secrets: false,
    }
}

const fn aliased(name: &'static str, alias: &'static str) -> TargetField {
    TargetField {
        alias: Some(alias),
        ..field(name, Required)
    }
}

const fn secret(name: &'static str, default: TargetDefault) -> TargetField {
    TargetField {
        may_hold_secrets: true,
        ..field(name, default)
    }
}

const BASE: AdapterNames = AdapterNames {
    macros: "",
    substitutes: &[],
    adapter_members: "",
    relation_members: "",
    column_members: "",
    target: &[],
    database_alias: None,
    string_type: "character varying",
    unsized_string: 256,
    widened_string: "character",
    shown_type: |stored| Some(stored.clone()),
    user_type: "",
    unsized_dtypes: "",
    precisions: &[],
};

pub(super) const POSTGRES: AdapterNames = AdapterNames {
    macros: include_str!("postgres/dbt_names.txt"),
    substitutes: &[Substitutes {
        package: "dbt_constraints",
        versions: "1.0.x",
        source: include_str!("postgres/dbt_constraints.sql"),
        bypassed: &[
            "unique_constraint_exists",
            "foreign_key_exists",
            "have_ownership_priv",
            "have_references_priv",
        ],
    }],
    adapter_members: "parse_index verify_database",
    relation_members: "get_materialized_view_config_change_collection relation_max_name_length",
    target: &[
        field("host", Required),
        field("port", Required),
        field("user", Required),
        field("connect_timeout", Number(10)),
        field("role", Nothing),
        field("search_path", Nothing),
        field("keepalives_idle", Number(0)),
        field("sslmode", Nothing),
        field("sslcert", Nothing),
        field("sslkey", Nothing),
        field("sslrootcert", Nothing),
        field("application_name", Text("dbt")),
        field("autocommit", Flag(false)),
        field("retries", Number(1)),
    ],
    database_alias: Some("dbname"),
    shown_type: column_types::shown,
    user_type: column_types::USER_DEFINED,
    unsized_dtypes: "character numeric bit",
    precisions: column_types::PRECISIONS,
    ..BASE
};

pub(super) const DUCKDB: AdapterNames = AdapterNames {
    macros: include_str!("duckdb/dbt_names.txt"),
    adapter_members: "\
        batch_id_for_model catalog_rebuilds_indexes_on_alter catalog_supports_drop_cascade \
        catalog_supports_foreign_keys catalog_supports_native_partitioned_by catalog_supports_rename \
        catalog_supports_transactions convert_datetimes_to_strs disable_transactions ensure_transaction \
        escape_sql_string existing_key_constraint_types external_csv_null_string external_csv_read_defaults \
        external_csv_read_names external_read_location external_root external_write_options \
        foreign_key_dependents get_binding_char get_seed_file_path get_temp_relation_path is_ducklake \
        is_motherduck location_exists parse_index store_relation use_ducklake_table_workarounds \
        uses_remote_temp_schema valid_incremental_strategies warn_once",
    relation_members: "create_from_source external",
    column_members: "fields flatten is_struct",
    widened_string: "character varying",
    target: &[
        field("path", Text(":memory:")),
        field("extensions", Nothing),
        field("extension_repositories", Nothing),
        field("external_root", Text(".")),
        field("use_credential_provider", Nothing),
        field("disable_transactions", Flag(false)),
        secret("config_options", Nothing),
        secret("settings", TargetDefault::EmptyDict),
        secret("attach", Nothing),
        secret("filesystems", Nothing),
        secret("plugins", Nothing),
    ],
    ..BASE
};

pub(super) const SQLITE: AdapterNames = AdapterNames {
    macros: include_str!("sqlite/dbt_names.txt"),
    target: &[
        field("schemas_and_paths", Required),
        field("schema_directory", Required),
    ],
    ..BASE
};

pub(super) const MYSQL: AdapterNames = AdapterNames {
    macros: include_str!("mysql/dbt_names.txt"),
    target: &[
        aliased("server", "host"),
        aliased("host", "server"),
        aliased("username", "user"),
        aliased("user", "username"),
        field("port", Nothing),
        field("unix_socket", Nothing),
    ],
    ..BASE
};

pub(super) const TRINO: AdapterNames = AdapterNames {
    macros: include_str!("trino/dbt_names.txt"),
    adapter_members: "persist_starburst_docs sync_row_columns",
    target: &[
        field("method", Text("none")),
        field("host", Required),
        field("port", Required),
        field("user", Required),
        field("cert", Nothing),
        field("prepared_statements_enabled", Flag(true)),
        field("starburst_url", Nothing),
        field(
            "starburst_metadata_failure_strategy",
            Text("continue_on_error"),
        ),
        field("starburst_max_column_batch_size", Number(100)),
    ],
    database_alias: Some("catalog"),
    string_type: "varchar",
    unsized_string: 2_147_483_646,
    unsized_dtypes: "varchar char decimal",
    ..BASE
};
