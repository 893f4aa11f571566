//! dbt's flags, each from the first place that sets it: the command line, its variable, or `flags:`.
//!
//! <https://docs.getdbt.com/reference/global-configs/about-global-configs>

use clap::ValueEnum;
use minijinja::value::ValueKind;

use super::{Package, profiles_file, warning_options};
use crate::diagnostic::{Diagnostic, Diagnostics, Location, Result, WarningPolicy};
use crate::jinja::{Fields, Render, Value};
use crate::options::{Indirect, Options};
use crate::settings::variables;

/// The event by which dbt reports a test that warns.
const TEST_RESULT: &str = "LogTestResult";

#[derive(Debug)]
pub struct Flags {
    /// What the project says, for the flags that have no field here.
    pub written: WrittenFlags,
    pub indirect_selection: Indirect,
    pub warnings: WarningPolicy,
    /// What `warnings` would be without the command line and the variables.
    project_warnings: WarningPolicy,
    pub version_check: bool,
    /// `enable_truthy_nulls_equals_macro`
    pub nulls_are_equal: bool,
    /// `require_ref_searches_node_package_before_root`
    pub ref_prefers_own_package: bool,
    /// `require_explicit_package_overrides_for_builtin_materializations` is off.
    pub packages_override_materializations: bool,
    /// `require_generic_test_arguments_property`
    pub tests_nest_arguments: bool,
    /// The project itself turns on `require_resource_names_without_spaces`.
    pub refuses_spaces_in_names: bool,
    /// The project itself turns off `skip_nodes_if_on_run_start_fails`, in a run that stops at its
    /// first failure.
    pub asks_to_outlive_failed_hooks: bool,
    /// It turns that on.
    pub skips_nodes_after_failed_hook: bool,
}

/// The mapping under `flags:`, rendered.
#[derive(Debug)]
pub struct WrittenFlags {
    pub values: Value,
    pub place: Location,
}

impl Flags {
    pub(super) fn load(
        options: &Options,
        root: &Package,
        render: &Render,
        diagnostics: &Diagnostics,
    ) -> Result<Self> {
        let written = WrittenFlags::find(options, root, render, diagnostics)?;

        let mut project_warnings = match written.values.field("warn_error_options") {
            Some(given) => {
                warning_options::read(&given, &written.place.find("warn_error_options"))?
            }
            None => WarningPolicy::default(),
        };
        project_warnings.raises_all = written.switch("warn_error")? == Some(true);

        let mut warnings =
            warning_options::of_invocation(options)?.unwrap_or_else(|| project_warnings.clone());
        warnings.raises_all =
            options.warn_error || written.resolved_switch("warn_error")? == Some(true);

        let indirect_selection = match options.criteria.indirect {
            Some(given) => given,
            None => written.indirect_selection()?,
        };
        let is_on = |name| {
            written
                .resolved_switch(name)
                .map(|given| given == Some(true))
        };
        let is_off = |name| {
            written
                .resolved_switch(name)
                .map(|given| given == Some(false))
        };

        Ok(Self {
            indirect_selection,
            warnings,
            project_warnings,
            version_check: !is_off("version_check")?,
            nulls_are_equal: is_on("enable_truthy_nulls_equals_macro")?,
            ref_prefers_own_package: is_on("require_ref_searches_node_package_before_root")?,
            packages_override_materializations: is_off(
                "require_explicit_package_overrides_for_builtin_materializations",
            )?,
            tests_nest_arguments: !is_off("require_generic_test_arguments_property")?,
            refuses_spaces_in_names: is_on("require_resource_names_without_spaces")?,
            asks_to_outlive_failed_hooks: is_off("skip_nodes_if_on_run_start_fails")?
                && !options.keep_going,
            skips_nodes_after_failed_hook: is_on("skip_nodes_if_on_run_start_fails")?,
            written,
        })
    }

    /// Scripts that are to be compared follow the project alone, so that `diff --warn-error` shows no change.
    pub fn fails_warning_tests(&self, options: &Options) -> bool {
        let policy = if options.for_review {
            &self.project_warnings
        } else {
            &self.warnings
        };
        policy.raises(TEST_RESULT)
    }
}

impl WrittenFlags {
    /// Older projects have their flags in profiles.yml, under `config:`.
    fn find(
        options: &Options,
        root: &Package,
        render: &Render,
        diagnostics: &Diagnostics,
    ) -> Result<Self> {
        let own = Self {
            values: root.setting("flags", render)?.unwrap_or_default(),
            place: root.place_of("flags"),
        };
        if !matches!(own.values.kind(), ValueKind::Map | ValueKind::Undefined) {
            return Err(Diagnostic::error("`flags` must be a mapping").at(own.place));
        }

        let Some((values, place)) = profiles_file::older_flags(options)? else {
            return Ok(own);
        };
        if own.values.is_true() {
            let warning =
                Diagnostic::warning("this `config` is not read, since dbt_project.yml has `flags`");
            diagnostics.push(
                warning
                    .at(place)
                    .help("move it there: dbt refuses a project with both"),
            );
            return Ok(own);
        }
        Ok(Self { values, place })
    }

    /// A flag that is on or off, from its variable if it has one that is set, or else from the project.
    pub fn resolved_switch(&self, name: &str) -> Result<Option<bool>> {
        let setting = name.to_uppercase();
        if variables::VARIABLES.has(&setting)
            && let Some((_, text)) = variables::find(&setting)
        {
            return variables::switch(&setting, &text)
                .map(Some)
                .map_err(Diagnostic::fatal);
        }
        self.switch(name)
    }

    fn switch(&self, name: &str) -> Result<Option<bool>> {
        match self.values.field(name) {
            Some(given) if given.kind() == ValueKind::Bool => Ok(Some(given.is_true())),
            Some(_) => Err(self.invalid(name, "`true` or `false`")),
            None => Ok(None),
        }
    }

    fn indirect_selection(&self) -> Result<Indirect> {
        let name = "indirect_selection";
        let Some(given) = self.values.text(name) else {
            return Ok(Indirect::default());
        };
        Indirect::from_str(&given, true)
            .map_err(|_| self.invalid(name, "`eager`, `buildable`, `cautious` or `empty`"))
    }

    fn invalid(&self, name: &str, allowed: &str) -> Diagnostic {
        Diagnostic::error(format!("the flag `{name}` must be {allowed}")).at(self.place.find(name))
    }
}
