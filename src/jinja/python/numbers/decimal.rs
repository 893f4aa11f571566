//! Python's `Decimal`, which dbt gives for a number in a query's result that is not an integer.
//!
//! The rules are those of <https://speleotrove.com/decimal/decarith.html>, in Python's default
//! context: <https://docs.python.org/3/library/decimal.html>.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use minijinja::value::{DynObject, Object, ObjectRepr};
use minijinja::{ErrorKind, State, Value};
use num_bigint::{BigInt, BigUint, Sign};
use num_traits::Zero;

use super::{Number, division_by_zero, too_large};
use crate::jinja::{Args, Outcome, fail};
use crate::limits;

/// The significant digits that a result keeps.
const PRECISION: i64 = 28;

/// `coefficient` times ten to the power of `exponent`. Trailing zeros are kept, so 1.10 prints as
/// it was stored.
#[derive(Debug, Clone)]
pub struct Decimal {
    negative: bool,
    coefficient: BigUint,
    exponent: i64,
}

/// The sign of the exponent is ignored: the caller multiplies or divides.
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
    /// Reads a number such as `-1.50` or `15e-1`.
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
    pub fn from_float(number: f64) -> Option<Self> {
        Self::parse(&format!("{number:.767e}"))
    }

    pub fn to_float(&self) -> f64 {
        self.to_string().parse().unwrap_or(f64::NAN)
    }

    /// The number without its fraction.
    pub fn to_integer(&self) -> Outcome<i128> {
        i128::try_from(self.signed(0)).map_err(|_| too_large())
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

    /// As [`Self::scaled`], with the sign.
    fn signed(&self, exponent: i64) -> BigInt {
        let sign = if self.negative {
            Sign::Minus
        } else {
            Sign::Plus
        };
        BigInt::from_biguint(sign, self.scaled(exponent))
    }

    fn with_sign(&self, negative: bool) -> Self {
        Self {
            negative,
            ..self.clone()
        }
    }

    /// The same digits, with the point moved.
    fn with_exponent(&self, exponent: i64) -> Self {
        Self {
            exponent,
            ..self.clone()
        }
    }

    /// Rounded to a multiple of ten to the power of `exponent`. A tie goes to the even digit.
    pub fn rescaled(&self, exponent: i64) -> Self {
        let mut coefficient = self.scaled(exponent);
        if exponent > self.exponent {
            let unit = power_of_ten(exponent - self.exponent);
            let twice_the_rest = (&self.coefficient % &unit) * 2u8;
            let is_odd = coefficient.bit(0);
            if twice_the_rest > unit || (twice_the_rest == unit && is_odd) {
                coefficient += 1u8;
            }
        }
        Self {
            negative: self.negative,
            coefficient,
            exponent,
        }
    }

    /// As [`Self::rescaled`], but a result with too many digits is an error.
    pub fn quantized(&self, exponent: i64) -> Outcome<Self> {
        let result = self.rescaled(exponent);
        if result.digits() > PRECISION {
            return Err(fail(format!(
                "rounding {self} would need more than {PRECISION} digits"
            )));
        }
        Ok(result)
    }

    /// Rounds to [`PRECISION`] digits, which is the last step of every operation.
    fn rounded(mut self) -> Outcome<Self> {
        // Rounding up may add a digit, which the second turn drops.
        while self.digits() > PRECISION {
            self = self.rescaled(self.exponent + self.digits() - PRECISION);
        }
        if self.exponent.abs() > limits::DECIMAL_EXPONENT {
            return Err(too_large());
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

    pub fn compare(&self, other: &Self) -> Ordering {
        let exponent = self.exponent.min(other.exponent);
        self.signed(exponent).cmp(&other.signed(exponent))
    }

    pub fn absolute(&self) -> Outcome<Self> {
        self.with_sign(false).rounded()
    }

    pub fn negated(&self) -> Outcome<Self> {
        let is_positive = !self.negative && !self.coefficient.is_zero();
        self.with_sign(is_positive).rounded()
    }

    pub fn plus(&self, other: &Self) -> Outcome<Self> {
        let exponent = self.exponent.min(other.exponent);
        let (sign, coefficient) = (self.signed(exponent) + other.signed(exponent)).into_parts();
        // The sum of two negative zeros is a negative zero.
        let negative = sign == Sign::Minus || (self.negative && other.negative);
        let sum = Self {
            negative,
            coefficient,
            exponent,
        };
        sum.rounded()
    }

    pub fn minus(&self, other: &Self) -> Outcome<Self> {
        self.plus(&other.with_sign(!other.negative))
    }

    pub fn times(&self, other: &Self) -> Outcome<Self> {
        let product = Self {
            negative: self.negative != other.negative,
            coefficient: &self.coefficient * &other.coefficient,
            exponent: self.exponent + other.exponent,
        };
        product.rounded()
    }

    fn check_divisor(&self) -> Outcome<()> {
        if self.coefficient.is_zero() {
            Err(division_by_zero())
        } else {
            Ok(())
        }
    }

    pub fn divided(&self, divisor: &Self) -> Outcome<Self> {
        divisor.check_divisor()?;
        let ideal_exponent = self.exponent - divisor.exponent;

        // The shift gives the quotient more digits than will be kept.
        let shift = PRECISION + divisor.digits() + 1;
        let dividend = &self.coefficient * power_of_ten(shift);

        // A last digit of 1 stands for the remainder, so that an inexact quotient is never taken
        // for a tie.
        let is_inexact = !(&dividend % &divisor.coefficient).is_zero();
        let quotient = Self {
            negative: self.negative != divisor.negative,
            coefficient: dividend / &divisor.coefficient * 10u8 + u8::from(is_inexact),
            exponent: ideal_exponent - shift - 1,
        };
        quotient.shortened(ideal_exponent).rounded()
    }

    /// `//` and `%`. Unlike those of integers, they round towards zero.
    pub fn quotient_and_remainder(&self, divisor: &Self) -> Outcome<(Self, Self)> {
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

    pub fn raised(&self, power: &Self) -> Outcome<Self> {
        let whole = power.to_integer()?;
        if power.compare(&whole.into()).is_ne() {
            return Err(fail(
                "delsert raises a decimal only to a whole power: convert it with `| float`",
            ));
        }
        if whole == 0 && self.coefficient.is_zero() {
            return Err(fail("a decimal zero has no power of zero"));
        }

        // The exact power is computed first, so its size has to be bounded.
        let size = whole
            .unsigned_abs()
            .saturating_mul((self.digits() + self.exponent.abs()) as u128);
        if size > limits::DECIMAL_EXPONENT as u128 {
            return Err(too_large());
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

    pub fn as_percentage(&self) -> Self {
        self.with_exponent(self.exponent + 2)
    }

    /// The method `normalize`, which drops all trailing zeros.
    fn normalized(&self) -> Outcome<Self> {
        if self.coefficient.is_zero() {
            return Ok(self.with_exponent(0));
        }
        Ok(self.clone().rounded()?.shortened(i64::MAX))
    }

    /// The method `quantize`, which rounds to as many places as its argument has.
    fn quantized_like(&self, pattern: &Value) -> Outcome<Self> {
        match Number::of(pattern).and_then(|number| number.exact()) {
            Some(pattern) => self.quantized(pattern.exponent),
            None => Err(fail("`quantize` takes a decimal or an integer")),
        }
    }

    /// The number without an exponent, as the format `f` writes it.
    pub fn fixed_point(&self) -> String {
        let sign = if self.negative { "-" } else { "" };
        if self.exponent >= 0 {
            return format!("{sign}{}", self.scaled(0));
        }

        let places = self.exponent.unsigned_abs() as usize;
        let digits = self.coefficient.to_string();
        let leading_zeros = (places + 1).saturating_sub(digits.len());
        let digits = "0".repeat(leading_zeros) + &digits;
        let (whole, fraction) = digits.split_at(digits.len() - places);
        format!("{sign}{whole}.{fraction}")
    }
}

/// <https://speleotrove.com/decimal/daconvs.html#reftostr>
impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let magnitude = self.exponent + self.digits() - 1;
        if self.exponent <= 0 && magnitude >= -6 {
            return f.write_str(&self.fixed_point());
        }
        let mantissa = self.with_exponent(1 - self.digits());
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
            ("normalize", []) => self.normalized()?,
            ("to_integral_value" | "to_integral", []) => self.rescaled(self.exponent.max(0)),
            ("quantize", [_]) => self.quantized_like(&Args::new(args).need(0, "exp")?)?,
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
