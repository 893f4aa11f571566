//! How a flag reads its `DBT_*` variable.
//!
//! <https://docs.getdbt.com/reference/global-configs/about-global-configs>

use crate::settings::variables;

/// The name of the variable that clap is to read for a setting such as `"TARGET"`. It is a macro
/// because clap takes only names that last as long as the program.
macro_rules! variable {
    ($setting:literal) => {
        $crate::cli::environment::variable_name(
            $setting,
            concat!("DBT_ENGINE_", $setting),
            concat!("DBT_", $setting),
        )
    };
}
pub(super) use variable;

/// dbt has two names for each variable, and clap reads only one, so this picks the one in force.
pub(super) fn variable_name(
    setting: &str,
    preferred: &'static str,
    plain: &'static str,
) -> Option<&'static str> {
    match variables::find(setting) {
        Some((name, _)) if name == preferred => Some(preferred),
        // The variable is empty, which dbt takes for unset and clap would take for a value.
        None if std::env::var_os(plain).is_some() => None,
        _ => Some(plain),
    }
}

/// The parser of a setting that is on or off.
pub(super) fn switch(setting: &'static str) -> impl Fn(&str) -> Result<bool, String> + Clone {
    move |text| variables::switch(setting, text)
}
