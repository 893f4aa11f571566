//! Python's `Decimal`, which dbt gives for every cell of a query's result that is a number but not an integer.
//!
//! The rules are those of <https://speleotrove.com/decimal/decarith.html>, in Python's default context.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use minijinja::value::{DynObject, Object, ObjectRepr};
use minijinja::{ErrorKind, State, Value};
use num_bigint::{BigInt, BigUint, Sign};
use num_traits::Zero;

use crate::jinja::{Args, Outcome, fail};
use crate::limits;

/// The significant digits that a result keeps.
const PRECISION: i64 = 28;

/// `coefficient` times ten to the power of `exponent`. Trailing zeros are kept, so 1.10 prints as it was stored.
#[derive(Debug, Clone)]
pub struct Decimal {
    negative: bool,
    coefficient: BigUint,
    exponent: i64,
}

fn power_of_ten(exponent: i64) -> BigUint {
    BigUint::from(10u8).pow(exponent.unsigned_abs() as u32)
}

impl From<i128> for Decimal {
    fn from(number: i128) -> Self {
        Self {
            negative: number < 0,
            coefficient: number.unsigned_abs().into(),
            exponent: 0,
        }
    }
}

impl From<Decimal> for Value {
    fn from(decimal: Decimal) -> Self {
        Value::from_object(decimal)
    }
}

impl Decimal {
    pub fn parse(text: &str) -> Option<Self> {
        let (digits, power) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let unsigned = digits.strip_prefix('-').unwrap_or(digits);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        let exponent = i64::from(power.parse::<i32>().ok()?) - fraction.len() as i64;
        if exponent.abs() > limits::DECIMAL_EXPONENT {
            return None;
        }
        let coefficient = [whole, fraction].concat().parse().ok()?;
        Some(Self {
            negative: digits.starts_with('-'),
            coefficient,
            exponent,
        })
    }

    /// The exact value of a finite float, which has at most 767 significant digits.
    pub(super) fn from_float(number: f64) -> Option<Self> {
        Self::parse(&format!("{number:.767e}"))
    }

    pub(super) fn to_float(&self) -> f64 {
        self.to_string().parse().unwrap_or(f64::NAN)
    }

    /// Without its fraction.
    pub(super) fn to_integer(&self) -> Outcome<i128> {
        let whole = Self {
            coefficient: self.scaled(0),
            exponent: 0,
            ..*self
        };
        i128::try_from(whole.signed(0)).map_err(|_| super::arithmetic::too_large())
    }

    fn digits(&self) -> i64 {
        self.coefficient.to_string().len() as i64
    }

    /// The coefficient that goes with another exponent. Digits below that are cut off.
    fn scaled(&self, exponent: i64) -> BigUint {
        let factor = power_of_ten(self.exponent - exponent);
        if exponent <= self.exponent {
            &self.coefficient * factor
        } else {
            &self.coefficient / factor
        }
    }

    fn signed(&self, exponent: i64) -> BigInt {
        BigInt::from_biguint(
            if self.negative {
                Sign::Minus
            } else {
                Sign::Plus
            },
            self.scaled(exponent),
        )
    }

    /// Rounded to a multiple of ten to the power of `exponent`. A tie goes to the even digit.
    pub(super) fn rescaled(&self, exponent: i64) -> Self {
        let mut coefficient = self.scaled(exponent);
        if exponent > self.exponent {
            let unit = power_of_ten(exponent - self.exponent);
            let twice_the_rest = (&self.coefficient % &unit) * 2u8;
            if twice_the_rest > unit || twice_the_rest == unit && coefficient.bit(0) {
                coefficient += 1u8;
            }
        }
        Self {
            negative: self.negative,
            coefficient,
            exponent,
        }
    }

    pub(super) fn quantized(&self, exponent: i64) -> Outcome<Self> {
        let result = self.rescaled(exponent);
        if result.digits() > PRECISION {
            return Err(fail(format!(
                "rounding {self} would need more than {PRECISION} digits"
            )));
        }
        Ok(result)
    }

    /// As the result of an operation, which keeps only so many digits.
    fn rounded(mut self) -> Outcome<Self> {
        // Rounding up may add a digit, which the second turn drops.
        while self.digits() > PRECISION {
            self = self.rescaled(self.exponent + self.digits() - PRECISION);
        }
        if self.exponent.abs() > limits::DECIMAL_EXPONENT {
            return Err(super::arithmetic::too_large());
        }
        Ok(self)
    }

    /// Drops trailing zeros until the exponent reaches `exponent`.
    fn shortened(mut self, exponent: i64) -> Self {
        while self.exponent < exponent && (&self.coefficient % 10u8).is_zero() {
            self.coefficient /= 10u8;
            self.exponent += 1;
        }
        self
    }

    pub(super) fn compare(&self, other: &Self) -> Ordering {
        let exponent = self.exponent.min(other.exponent);
        self.signed(exponent).cmp(&other.signed(exponent))
    }

    pub(super) fn absolute(&self) -> Outcome<Self> {
        Self {
            negative: false,
            ..self.clone()
        }
        .rounded()
    }

    pub(super) fn negated(&self) -> Outcome<Self> {
        Self {
            negative: !self.negative && !self.coefficient.is_zero(),
            ..self.clone()
        }
        .rounded()
    }

    pub(super) fn plus(&self, other: &Self) -> Outcome<Self> {
        let exponent = self.exponent.min(other.exponent);
        let (sign, coefficient) = (self.signed(exponent) + other.signed(exponent)).into_parts();
        Self {
            negative: sign == Sign::Minus || self.negative && other.negative,
            coefficient,
            exponent,
        }
        .rounded()
    }

    pub(super) fn minus(&self, other: &Self) -> Outcome<Self> {
        self.plus(&Self {
            negative: !other.negative,
            ..other.clone()
        })
    }

    pub(super) fn times(&self, other: &Self) -> Outcome<Self> {
        let coefficient = &self.coefficient * &other.coefficient;
        let exponent = self.exponent + other.exponent;
        Self {
            negative: self.negative != other.negative,
            coefficient,
            exponent,
        }
        .rounded()
    }

    fn check_divisor(&self) -> Outcome<()> {
        if self.coefficient.is_zero() {
            Err(super::arithmetic::division_by_zero())
        } else {
            Ok(())
        }
    }

    pub(super) fn divided(&self, divisor: &Self) -> Outcome<Self> {
        divisor.check_divisor()?;
        let ideal_exponent = self.exponent - divisor.exponent;
        let shift = PRECISION + divisor.digits() + 1;
        let dividend = &self.coefficient * power_of_ten(shift);

        // A last digit of 1 stands for the remainder, so that an inexact quotient is never taken for a tie.
        let is_inexact = !(&dividend % &divisor.coefficient).is_zero();
        let coefficient = dividend / &divisor.coefficient * 10u8 + u8::from(is_inexact);
        let exponent = ideal_exponent - shift - 1;
        Self {
            negative: self.negative != divisor.negative,
            coefficient,
            exponent,
        }
        .shortened(ideal_exponent)
        .rounded()
    }

    /// `//` and `%`. Unlike those of integers, they round towards zero.
    pub(super) fn quotient_and_remainder(&self, divisor: &Self) -> Outcome<(Self, Self)> {
        divisor.check_divisor()?;
        let exponent = self.exponent.min(divisor.exponent);
        let dividend = self.scaled(exponent);
        let unit = divisor.scaled(exponent);

        let quotient = Self {
            negative: self.negative != divisor.negative,
            coefficient: &dividend / &unit,
            exponent: 0,
        };
        let remainder = Self {
            negative: self.negative,
            coefficient: dividend % unit,
            exponent,
        };
        Ok((quotient.quantized(0)?, remainder.rounded()?))
    }

    pub(super) fn raised(&self, power: &Self) -> Outcome<Self> {
        let whole = power.to_integer()?;
        if power.compare(&whole.into()).is_ne() {
            return Err(fail(
                "delsert raises a decimal only to a whole power: convert it with `| float`",
            ));
        }
        if whole == 0 && self.coefficient.is_zero() {
            return Err(fail("a decimal zero has no power of zero"));
        }
        let size = whole
            .unsigned_abs()
            .saturating_mul((self.digits() + self.exponent.abs()) as u128);
        if size > limits::DECIMAL_EXPONENT as u128 {
            return Err(super::arithmetic::too_large());
        }

        let count = whole.unsigned_abs() as u32;
        let product = Self {
            negative: self.negative && count % 2 == 1,
            coefficient: self.coefficient.pow(count),
            exponent: self.exponent * i64::from(count),
        };
        if whole < 0 {
            Self::from(1).divided(&product)
        } else {
            product.rounded()
        }
    }

    pub(super) fn as_percentage(&self) -> Self {
        Self {
            exponent: self.exponent + 2,
            ..self.clone()
        }
    }

    /// Without an exponent, as the format `f` writes it.
    pub(super) fn fixed_point(&self) -> String {
        let sign = if self.negative { "-" } else { "" };
        if self.exponent >= 0 {
            return format!("{sign}{}", self.scaled(0));
        }
        let places = self.exponent.unsigned_abs() as usize;
        let digits = self.coefficient.to_string();
        let digits = "0".repeat((places + 1).saturating_sub(digits.len())) + &digits;
        let (whole, fraction) = digits.split_at(digits.len() - places);
        format!("{sign}{whole}.{fraction}")
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let magnitude = self.exponent + self.digits() - 1;
        if self.exponent <= 0 && magnitude >= -6 {
            return f.write_str(&self.fixed_point());
        }
        let mantissa = Self {
            exponent: 1 - self.digits(),
            ..self.clone()
        };
        write!(f, "{}E{magnitude:+}", mantissa.fixed_point())
    }
}

impl Object for Decimal {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn is_true(self: &Arc<Self>) -> bool {
        !self.coefficient.is_zero()
    }

    fn call_method(self: &Arc<Self>, _: &mut State, method: &str, args: &[Value]) -> Outcome {
        let result = match (method, args) {
            ("normalize", []) if self.coefficient.is_zero() => Self {
                exponent: 0,
                ..(**self).clone()
            },
            ("normalize", []) => (**self).clone().rounded()?.shortened(i64::MAX),
            ("to_integral_value" | "to_integral", []) => self.rescaled(self.exponent.max(0)),
            ("quantize", [_]) => {
                let pattern = super::number::Number::of(&Args::new(args).need(0, "exp")?)
                    .and_then(|it| it.exact());
                self.quantized(
                    pattern
                        .ok_or_else(|| fail("`quantize` takes a decimal or an integer"))?
                        .exponent,
                )?
            }
            _ => return Err(ErrorKind::UnknownMethod.into()),
        };
        Ok(result.into())
    }

    fn custom_cmp(self: &Arc<Self>, other: &DynObject) -> Option<Ordering> {
        Some(self.compare(other.downcast_ref()?))
    }

    fn render(self: &Arc<Self>, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{self}")
    }
}
