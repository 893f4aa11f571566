//! Whether a `require-dbt-version` lets in dbt 1.11, whose behaviour we follow.
//!
//! <https://docs.getdbt.com/reference/project-configs/require-dbt-version>

use std::cmp::Ordering;

use super::Package;
use crate::diagnostic::{Diagnostic, Result};
use crate::jinja::{Fields, Render};

const KEY: &str = "require-dbt-version";
const MAJOR: u64 = 1;
const MINOR: u64 = 11;

/// One condition, such as `>=1.3.0`.
struct Bound {
    /// How a version may compare with this one.
    allowed: &'static [Ordering],
    numbers: [u64; 3],
    is_prerelease: bool,
}

/// The warning for a package that is not written for dbt 1.11.
pub(super) fn check(package: &Package, render: &Render) -> Result<Option<Diagnostic>> {
    let Some(given) = package.setting(KEY, render)? else {
        return Ok(None);
    };
    let parts: Vec<String> = given.items().iter().map(ToString::to_string).collect();
    let range = parts.join(", ");

    let message = match admits_ours(&range) {
        Some(true) => return Ok(None),
        Some(false) => format!(
            "`{}` requires dbt {range}, but delsert follows dbt {MAJOR}.{MINOR}",
            package.name
        ),
        None => format!("`{range}` is not a range of versions, such as `>=1.3.0, <2.0.0`"),
    };
    let warning = Diagnostic::warning(message).at(package.place_of(KEY));
    Ok(Some(warning.help(
        "to go without this check, set `version_check: false` under `flags:`",
    )))
}

/// Whether some release of dbt 1.11 is in the range. `None` if the range cannot be read.
fn admits_ours(range: &str) -> Option<bool> {
    let conditions = range.split(',').filter(|part| !part.trim().is_empty());
    let bounds: Vec<Bound> = conditions.map(Bound::parse).collect::<Option<_>>()?;

    // The lower bounds decide which release is the earliest that could do.
    let mut patch = 0;
    for bound in &bounds {
        if let [MAJOR, MINOR, own] = bound.numbers
            && !bound.allowed.contains(&Ordering::Less)
        {
            let is_in = bound.admits([MAJOR, MINOR, own]);
            patch = patch.max(if is_in { own } else { own.saturating_add(1) });
        }
    }
    Some(
        bounds
            .iter()
            .all(|bound| bound.admits([MAJOR, MINOR, patch])),
    )
}

impl Bound {
    fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let (operator, version) = text.split_at(text.find(|c: char| c.is_ascii_digit())?);
        let allowed: &[Ordering] = match operator.trim() {
            ">=" => &[Ordering::Greater, Ordering::Equal],
            ">" => &[Ordering::Greater],
            "<=" => &[Ordering::Less, Ordering::Equal],
            "<" => &[Ordering::Less],
            "=" | "" => &[Ordering::Equal],
            _ => return None,
        };

        let end = version.find(|c: char| !c.is_ascii_digit() && c != '.');
        let (digits, suffix) = version.split_at(end.unwrap_or(version.len()));
        let numbers: Vec<u64> = digits
            .split('.')
            .map(|part| part.parse().ok())
            .collect::<Option<_>>()?;
        Some(Self {
            allowed,
            numbers: numbers.try_into().ok()?,
            is_prerelease: !suffix.is_empty() && !suffix.starts_with('+'),
        })
    }

    fn admits(&self, release: [u64; 3]) -> bool {
        let order = match release.cmp(&self.numbers) {
            Ordering::Equal if self.is_prerelease => Ordering::Greater,
            order => order,
        };
        self.allowed.contains(&order)
    }
}

#[cfg(test)]
mod tests {
    use super::admits_ours;

    #[test]
    fn any_release_of_our_version_will_do() {
        for range in [
            ">=1.3.0, <2.0.0",
            "1.11.4",
            ">1.11.2,<1.11.4",
            ">=1.11.0-b1",
            "<=1.11.0",
            "",
        ] {
            assert_eq!(admits_ours(range), Some(true), "{range}");
        }
        for range in [
            "<1.11.0",
            ">=1.12.0",
            "1.9.0",
            ">1.11.2,<1.11.3",
            "<=1.11.0rc1",
        ] {
            assert_eq!(admits_ours(range), Some(false), "{range}");
        }
        for range in ["1.11", "~>1.0.0", "new"] {
            assert_eq!(admits_ours(range), None, "{range}");
        }
    }
}
