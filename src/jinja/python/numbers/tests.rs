//! Numbers and decimals, against what Python gives.

use super::*;

fn decimal(text: &str) -> Decimal {
    Decimal::parse(text).unwrap()
}

#[test]
fn an_integer_differs_from_its_nearest_float() {
    let odd = Number::Integer((1 << 53) + 1);
    assert_eq!(
        odd.compare(&Number::Float(odd.to_float())),
        Some(Ordering::Greater)
    );
    assert_eq!(odd.compare(&Number::Float(f64::NAN)), None);
}

#[test]
fn rounding_goes_by_the_exact_value_and_then_to_even() {
    assert_eq!(Number::Float(2.5).rounded(0).unwrap().to_float(), 2.0);
    assert_eq!(Number::Float(2.675).rounded(2).unwrap().to_float(), 2.67);
    assert_eq!(Number::Integer(35).rounded(-1).unwrap().to_float(), 40.0);
}

#[test]
fn floor_and_ceiling_do_not_round_towards_zero() {
    assert_eq!(Number::Float(-1.5).floor().unwrap(), -2);
    assert_eq!(Number::Float(-1.5).ceiling().unwrap(), -1);
}

#[test]
fn a_decimal_keeps_its_trailing_zeros() {
    assert_eq!(
        decimal("1.10").plus(&decimal("2")).unwrap().to_string(),
        "3.10"
    );
    assert_eq!(
        decimal("1.10").times(&decimal("2.0")).unwrap().to_string(),
        "2.200"
    );
}

#[test]
fn a_quotient_has_at_most_28_digits() {
    let two_thirds = decimal("2").divided(&decimal("3")).unwrap();
    assert_eq!(two_thirds.to_string(), "0.6666666666666666666666666667");
    assert_eq!(
        decimal("1.00").divided(&decimal("2")).unwrap().to_string(),
        "0.50"
    );
}

#[test]
fn a_small_or_rounded_decimal_prints_with_an_exponent() {
    assert_eq!(decimal("0.000001").to_string(), "0.000001");
    assert_eq!(decimal("0.00000012").to_string(), "1.2E-7");
    assert_eq!(decimal("12e1").to_string(), "1.2E+2");
}
