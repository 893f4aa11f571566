//! The size of an exact number, for the engines that carry it through expressions.

use crate::sql::ColumnType;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Decimal {
    pub precision: u32,
    pub scale: u32,
}

impl Decimal {
    pub const fn new(precision: u32, scale: u32) -> Self {
        Self { precision, scale }
    }

    /// From what stands in a type's brackets: `10, 2`, or `10` for whole numbers.
    pub fn of_size(size: &str) -> Option<Self> {
        let (precision, scale) = size.split_once(',').unwrap_or((size, "0"));
        let precision: u8 = precision.trim().parse().ok()?;
        let scale: u8 = scale.trim().parse().ok()?;
        (scale <= precision).then(|| Self::new(precision.into(), scale.into()))
    }

    /// From a type that the catalog prints as `name(10,2)`.
    pub fn of_type(name: &str, data_type: &str) -> Option<Self> {
        let brackets = data_type.strip_prefix(name)?;
        Self::of_size(brackets.strip_prefix('(')?.strip_suffix(')')?)
    }

    /// The number of digits before the point.
    pub fn whole_digits(self) -> u32 {
        self.precision.saturating_sub(self.scale)
    }

    /// The smallest size that holds the values of both.
    pub fn holding(self, other: Self) -> Self {
        let scale = self.scale.max(other.scale);
        Self::new(self.whole_digits().max(other.whole_digits()) + scale, scale)
    }

    pub fn at_most(self, precision: u32) -> Self {
        Self::new(self.precision.min(precision), self.scale)
    }

    pub fn named(self, name: &str) -> ColumnType {
        format!("{name}({},{})", self.precision, self.scale).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_is_read_only_if_it_is_valid() {
        assert_eq!(Decimal::of_size("10, 2"), Some(Decimal::new(10, 2)));
        assert_eq!(Decimal::of_size("10"), Some(Decimal::new(10, 0)));
        assert_eq!(Decimal::of_size("2,10"), None);
        assert_eq!(Decimal::of_type("DECIMAL", "DECIMAL(4,1)[]"), None);
    }
}
