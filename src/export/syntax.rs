//! What the exported languages have in common: how checks and formulas are put together.

use itertools::Itertools;

use super::program::{Check, Comparison, Program};
use crate::predicate::{Binary, Expression, Unary};

/// How a language spells the parts.
pub(super) trait Syntax {
    const AND: &str;
    const OR: &str;
    const EQUALS: &str;
    const FALSE: &str;

    fn text(text: &str) -> String;
    fn present(variable: &str) -> String;
    fn one_of(variable: &str, texts: &str) -> String;
    /// Must hold where the check is unknown, as in SQL.
    fn not(check: &str) -> String;
    /// 1 where the check holds, else 0.
    fn count(check: &str) -> String;
    fn unary(operation: Unary, operand: &str) -> String;
    fn binary(operation: Binary, left: &str, right: &str) -> String;
    /// The value, or a missing one if it is not finite.
    fn finite(value: &str) -> String;

    fn texts(texts: &[String]) -> String {
        texts.iter().map(|text| Self::text(text)).join(", ")
    }

    fn check(check: &Check) -> String {
        let operand = |check: &Check| match simplest(check) {
            check @ (Check::All(_) | Check::Any(_)) => format!("({})", Self::check(check)),
            check => Self::check(check),
        };
        match simplest(check) {
            Check::Compare(variable, Comparison::Below, number) => format!("{variable} < {number:?}"),
            Check::Compare(variable, Comparison::AtLeast, number) => format!("{variable} >= {number:?}"),
            Check::Compare(variable, Comparison::Equal, number) => {
                format!("{variable} {} {number:?}", Self::EQUALS)
            }
            Check::Present(variable) => Self::present(variable),
            Check::OneOf(variable, texts) if texts.len() == 1 => {
                format!("{variable} {} {}", Self::EQUALS, Self::text(&texts[0]))
            }
            Check::OneOf(variable, texts) => Self::one_of(variable, &Self::texts(texts)),
            Check::Not(check) => Self::not(&Self::check(check)),
            Check::All(checks) => checks.iter().map(operand).join(Self::AND),
            Check::Any(checks) if checks.is_empty() => Self::FALSE.to_owned(),
            Check::Any(checks) => checks.iter().map(operand).join(Self::OR),
            Check::Several(checks) => {
                format!("{} > 1", checks.iter().map(|check| Self::count(&Self::check(check))).join(" + "))
            }
        }
    }

    fn formula(program: &Program, expression: &Expression) -> String {
        let inner = |operand| Self::formula(program, operand);
        match expression {
            Expression::Number(number) if number.is_sign_negative() => format!("({number:?})"),
            Expression::Number(number) => format!("{number:?}"),
            Expression::Column(column) => program.input(column).variable.clone(),
            Expression::Unary(operation, operand) => Self::finite(&Self::unary(*operation, &inner(operand))),
            Expression::Binary(operation, left, right) => {
                Self::finite(&Self::binary(*operation, &inner(left), &inner(right)))
            }
        }
    }
}

fn simplest(check: &Check) -> &Check {
    match check {
        Check::All(checks) | Check::Any(checks) if checks.len() == 1 => simplest(&checks[0]),
        _ => check,
    }
}

/// An operation as a sign between its operands, or as a call of one of the functions given.
pub(super) fn infix_or(operation: Binary, [min, max]: [&str; 2], left: &str, right: &str) -> String {
    match operation {
        Binary::Add => format!("{left} + {right}"),
        Binary::Subtract => format!("{left} - {right}"),
        Binary::Multiply => format!("{left} * {right}"),
        Binary::Divide => format!("{left} / {right}"),
        Binary::Min => format!("{min}({left}, {right})"),
        Binary::Max => format!("{max}({left}, {right})"),
    }
}
