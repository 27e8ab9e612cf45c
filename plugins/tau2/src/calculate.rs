//! The tool `calculate`: arithmetic by Python's rules, with integers of any size.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, ToPrimitive, Zero};
use soundstage_api::prelude::*;

use crate::python::{float_text, round2};

/// Python's own limits.
const MAX_DEPTH: usize = 200;
const MAX_DIGITS: usize = 4300;
/// Of any integer on the way, so that no expression takes long.
const MAX_BITS: u64 = 1 << 18;

const BY_ZERO: &str = "it divides by zero";
const TOO_LARGE: &str = "a number in it is too large";

pub fn calculate(expression: &str) -> Result<String> {
    ensure!(
        expression.chars().all(|it| "0123456789+-*/(). ".contains(it)),
        "the expression may hold only digits, spaces and + - * / ( ) ."
    );
    let mut parser = Parser { rest: expression, depth: 0 };
    let value = parser.sum()?;
    ensure!(
        parser.rest.trim().is_empty(),
        "an operator is missing before `{}`",
        parser.rest.trim()
    );
    Ok(float_text(round2(value.float()?)))
}

enum Number {
    Int(BigInt),
    Float(f64),
}

use Number::{Float, Int};

struct Parser<'a> {
    rest: &'a str,
    depth: usize,
}

impl Parser<'_> {
    fn take(&mut self, signs: &[&'static str]) -> Option<&'static str> {
        self.rest = self.rest.trim_start();
        let sign = signs.iter().find(|sign| self.rest.starts_with(**sign))?;
        self.rest = &self.rest[sign.len()..];
        Some(sign)
    }

    fn sum(&mut self) -> Result<Number> {
        let mut value = self.product()?;
        while let Some(sign) = self.take(&["+", "-"]) {
            value = apply(value, sign, self.product()?)?;
        }
        Ok(value)
    }

    fn product(&mut self) -> Result<Number> {
        let mut value = self.signed()?;
        while let Some(sign) = self.take(&["//", "/", "*"]) {
            value = apply(value, sign, self.signed()?)?;
        }
        Ok(value)
    }

    fn signed(&mut self) -> Result<Number> {
        self.depth += 1;
        ensure!(self.depth <= MAX_DEPTH + 1, "it is nested deeper than the limit of {MAX_DEPTH}");
        let value = match self.take(&["+", "-"]) {
            Some("+") => self.signed()?,
            Some(_) => match self.signed()? {
                Int(value) => Int(-value),
                Float(value) => Float(-value),
            },
            None => match (self.atom()?, self.take(&["**"])) {
                (base, Some(sign)) => apply(base, sign, self.signed()?)?,
                (value, None) => value,
            },
        };
        self.depth -= 1;
        Ok(value)
    }

    fn atom(&mut self) -> Result<Number> {
        if self.take(&["("]).is_some() {
            let value = self.sum()?;
            return self.take(&[")"]).map(|_| value).context("a bracket is not closed");
        }
        let end =
            self.rest.find(|it: char| !it.is_ascii_digit() && it != '.').unwrap_or(self.rest.len());
        let (digits, rest) = self.rest.split_at(end);
        self.rest = rest;
        ensure!(!digits.is_empty(), "a number is missing");
        let value = match digits.contains('.') {
            true => digits.parse().ok().map(Float),
            false if digits.len() > MAX_DIGITS => None,
            false => digits
                .parse()
                .ok()
                .filter(|it: &BigInt| it.is_zero() || !digits.starts_with('0'))
                .map(Int),
        };
        value.with_context(|| format!("`{digits:.40}` is not a number"))
    }
}

impl Number {
    fn float(&self) -> Result<f64> {
        match self {
            Int(value) => value.to_f64().filter(|it| it.is_finite()).context(TOO_LARGE),
            Float(value) => Ok(*value),
        }
    }
}

fn apply(left: Number, sign: &str, right: Number) -> Result<Number> {
    let value = match (&left, sign, &right) {
        (Int(a), "+", Int(b)) => a + b,
        (Int(a), "-", Int(b)) => a - b,
        (Int(a), "*", Int(b)) => a * b,
        (Int(_), "/" | "//", Int(b)) if b.is_zero() => bail!(BY_ZERO),
        (Int(a), "//", Int(b)) => a.div_floor(b),
        (Int(a), "/", Int(b)) => return divide(a, b).map(Float),
        (Int(a), "**", Int(b)) if !b.is_negative() => power(a, b)?,
        _ => return apply_to_floats(left.float()?, sign, right.float()?).map(Float),
    };
    ensure!(value.bits() <= MAX_BITS, TOO_LARGE);
    Ok(Int(value))
}

fn power(base: &BigInt, exponent: &BigInt) -> Result<BigInt> {
    // The powers of 0, 1 and -1 repeat.
    let small = (base.bits() <= 1 && !exponent.is_zero()).then(|| 2 - u32::from(exponent.is_odd()));
    let exponent =
        small.or(exponent.to_u32()).filter(|it| base.bits() * u64::from(*it) <= 2 * MAX_BITS);
    Ok(base.pow(exponent.context(TOO_LARGE)?))
}

/// Rounded once, however large both are.
fn divide(a: &BigInt, b: &BigInt) -> Result<f64> {
    let shift = 66 + b.bits() as i64 - a.bits() as i64;
    let (quotient, rest) = (a.abs() << shift.max(0)).div_rem(&(b.abs() << (-shift).max(0)));
    let scaled = Int(quotient | BigInt::from(!rest.is_zero())).float()?;
    let half = (-shift).clamp(-2000, 2000) as i32 / 2;
    let size = scaled * 2f64.powi(half) * 2f64.powi((-shift).clamp(-2000, 2000) as i32 - half);
    ensure!(size.is_finite(), TOO_LARGE);
    Ok(if a.is_negative() == b.is_negative() { size } else { -size })
}

fn apply_to_floats(a: f64, sign: &str, b: f64) -> Result<f64> {
    Ok(match sign {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "/" | "//" if b == 0.0 => bail!(BY_ZERO),
        "/" => a / b,
        "//" => {
            let rest = a % b;
            let quotient = (a - rest) / b - f64::from(rest != 0.0 && (b < 0.0) != (rest < 0.0));
            if quotient == 0.0 { 0f64.copysign(a / b) } else { quotient.round() }
        }
        _ => {
            let value = a.powf(b);
            let is_lost = !value.is_finite() && a.is_finite() && b.is_finite();
            ensure!(!is_lost, "a power in it is not a real number, or is too large");
            value
        }
    })
}

#[cfg(test)]
mod tests {
    use super::calculate;

    #[test]
    fn it_gives_what_python_gives() {
        let cases = [
            ("2.675", "2.67"),
            ("0.125", "0.12"),
            ("-2**2", "-4.0"),
            ("2**-1", "0.5"),
            ("2**3**2", "512.0"),
            ("-7//2", "-4.0"),
            ("-7.5//2", "-4.0"),
            ("-0.001", "-0.0"),
            ("0/-5", "-0.0"),
            ("00 + 01.5 + .5 + 1.", "3.0"),
            ("10**16", "1e+16"),
            ("10**400 / 10**398", "100.0"),
            ("10**30 + 1 - 10**30", "1.0"),
            ("(-1)**(10**30 + 1)", "-1.0"),
            ("10.0**308 * 10", "inf"),
        ];
        for (expression, result) in cases {
            assert_eq!(calculate(expression).unwrap(), result, "{expression}");
        }
    }

    #[test]
    fn it_refuses_what_python_refuses_and_what_would_take_long() {
        let deep = format!("{}1{}", "(".repeat(100_000), ")".repeat(100_000));
        let cases =
            ["", "01", "1 2", "2(3)", "()", "(1", "1)", "1/0", "0**-1", "(-8)**0.5", "1* *2"];
        for expression in cases.into_iter().chain(["10**400", "1.5**2000", "9**9**9", "1e3", &deep])
        {
            assert!(calculate(expression).is_err(), "{expression:.20}");
        }
    }
}
