//! Derived features: arithmetic on columns, small enough for every export to reproduce bit for bit.
//!
//! Values are 64-bit floats. An operation with a missing operand, or whose result is not finite, gives a
//! missing value: so do `x / 0` and `sqrt(-1)`.

use std::fmt;
use std::str::FromStr;

use cel::common::ast::{Expr, LiteralValue, operators};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::table::{Table, Values, quoted};
use crate::{Error, Result, limits};

/// How a derived feature is computed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Expression {
    /// A constant.
    Number(f64),
    /// A numeric column.
    Column(String),
    /// An operation on one value.
    Unary(Unary, Box<Expression>),
    /// An operation on two values.
    Binary(Binary, Box<Expression>, Box<Expression>),
}

/// An operation on one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Unary {
    Negate,
    Abs,
    Sqrt,
}

/// An operation on two values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Min,
    Max,
}

const ALLOWED: &str = "use numbers, columns, + - * /, abs(x), sqrt(x), min(x, y) and max(x, y); write a column \
                       whose name is not one word as column('its name')";

impl Expression {
    /// The columns that it reads, with repeats.
    pub fn columns(&self) -> Vec<&str> {
        match self {
            Self::Number(_) => Vec::new(),
            Self::Column(name) => vec![name],
            Self::Unary(_, operand) => operand.columns(),
            Self::Binary(_, left, right) => [left.columns(), right.columns()].concat(),
        }
    }

    /// Its value in each row; NaN is missing.
    pub fn evaluate(&self, table: &Table) -> Result<Vec<f64>> {
        let finite = |value: f64| if value.is_finite() { value } else { f64::NAN };
        Ok(match self {
            Self::Number(number) => vec![*number; table.rows],
            Self::Column(name) => match &table.column(name)?.values {
                Values::Numbers(numbers) => numbers.iter().collect(),
                other => {
                    let (name, held) = (quoted(name), other.kind().plural());
                    return Err(Error::Input(format!(
                        "a derived feature needs numbers, but {name} holds {held}"
                    )));
                }
            },
            Self::Unary(operation, operand) => {
                operand.evaluate(table)?.into_iter().map(|value| finite(operation.apply(value))).collect()
            }
            Self::Binary(operation, left, right) => {
                let pairs = left.evaluate(table)?.into_iter().zip(right.evaluate(table)?);
                pairs.map(|(left, right)| finite(operation.apply(left, right))).collect()
            }
        })
    }

    fn parse(text: &str) -> Result<Self, String> {
        if text.len() > limits::EXPRESSION_BYTES {
            return Err(format!("it is longer than the limit of {} bytes", limits::EXPRESSION_BYTES));
        }
        let parser = cel::parser::Parser::new().max_recursion_depth(limits::EXPRESSION_DEPTH as u16);
        let syntax = parser.parse(text).map_err(|found| {
            let place =
                found.errors.first().map_or(String::new(), |first| format!(" at character {}", first.pos.1));
            format!("it cannot be read{place}; {ALLOWED}")
        })?;
        Self::from_syntax(&syntax.expr, 0)
    }

    fn from_syntax(syntax: &Expr, depth: usize) -> Result<Self, String> {
        if depth > limits::EXPRESSION_DEPTH {
            return Err(format!("it is deeper than the limit of {} operations", limits::EXPRESSION_DEPTH));
        }
        let call = match syntax {
            Expr::Ident(name) => return Ok(Self::Column(name.clone())),
            Expr::Literal(LiteralValue::Int(number)) => return Ok(Self::Number(*number.inner() as f64)),
            Expr::Literal(LiteralValue::Double(number)) if number.inner().is_finite() => {
                return Ok(Self::Number(*number.inner()));
            }
            Expr::Call(call) if call.target.is_none() => call,
            _ => return Err(ALLOWED.into()),
        };
        let operand = |at: usize| Self::from_syntax(&call.args[at].expr, depth + 1).map(Box::new);
        let unary = |operation| Ok(Self::Unary(operation, operand(0)?));
        let binary = |operation| Ok(Self::Binary(operation, operand(0)?, operand(1)?));
        match (call.func_name.as_str(), call.args.len()) {
            ("column", 1) => match &call.args[0].expr {
                Expr::Literal(LiteralValue::String(name)) => Ok(Self::Column(name.inner().to_owned())),
                _ => Err(ALLOWED.into()),
            },
            (operators::NEGATE, 1) => unary(Unary::Negate),
            ("abs", 1) => unary(Unary::Abs),
            ("sqrt", 1) => unary(Unary::Sqrt),
            (operators::ADD, 2) => binary(Binary::Add),
            (operators::SUBSTRACT, 2) => binary(Binary::Subtract),
            (operators::MULTIPLY, 2) => binary(Binary::Multiply),
            (operators::DIVIDE, 2) => binary(Binary::Divide),
            ("min", 2) => binary(Binary::Min),
            ("max", 2) => binary(Binary::Max),
            _ => Err(ALLOWED.into()),
        }
    }

    /// How tightly it binds as an operand.
    fn precedence(&self) -> u8 {
        match self {
            Self::Binary(Binary::Add | Binary::Subtract, ..) => 0,
            Self::Binary(Binary::Multiply | Binary::Divide, ..) => 1,
            Self::Unary(Unary::Negate, _) => 2,
            Self::Number(number) if number.is_sign_negative() => 2,
            _ => 3,
        }
    }

    fn operand(&self, least: u8) -> String {
        if self.precedence() < least { format!("({self})") } else { self.to_string() }
    }
}

impl Unary {
    fn apply(self, value: f64) -> f64 {
        match self {
            Self::Negate => -value,
            Self::Abs => value.abs(),
            Self::Sqrt => value.sqrt(),
        }
    }
}

impl Binary {
    fn apply(self, left: f64, right: f64) -> f64 {
        match self {
            Self::Add => left + right,
            Self::Subtract => left - right,
            Self::Multiply => left * right,
            Self::Divide => left / right,
            _ if left.is_nan() || right.is_nan() => f64::NAN,
            Self::Min => left.min(right),
            Self::Max => left.max(right),
        }
    }
}

impl FromStr for Expression {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        // The parser recurses with large frames, and the caller's stack may be small.
        let parsed = std::thread::scope(|scope| {
            let parser =
                std::thread::Builder::new().stack_size(64 << 20).spawn_scoped(scope, || Self::parse(text));
            parser.map(|parser| parser.join().unwrap_or_else(|_| Err(ALLOWED.into())))
        });
        let parsed = parsed.map_err(|error| Error::System(format!("cannot start a thread: {error}")))?;
        parsed.map_err(|cause| Error::Input(format!("the expression {}: {cause}", quoted(text))))
    }
}

/// As a spec would have it.
impl fmt::Display for Expression {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_word = |name: &str| {
            name.starts_with(|first: char| !first.is_ascii_digit())
                && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
        };
        let (sign, left, right) = match self {
            Self::Number(number) if number.abs() < 1e15 => return write!(out, "{number}"),
            Self::Number(number) => return write!(out, "{number:e}"),
            Self::Column(name) if is_word(name) => return write!(out, "{name}"),
            Self::Column(name) => return write!(out, "column({name:?})"),
            Self::Unary(Unary::Negate, operand) => return write!(out, "-{}", operand.operand(3)),
            Self::Unary(Unary::Abs, operand) => return write!(out, "abs({operand})"),
            Self::Unary(Unary::Sqrt, operand) => return write!(out, "sqrt({operand})"),
            Self::Binary(Binary::Min, left, right) => return write!(out, "min({left}, {right})"),
            Self::Binary(Binary::Max, left, right) => return write!(out, "max({left}, {right})"),
            Self::Binary(Binary::Add, left, right) => ('+', left, right),
            Self::Binary(Binary::Subtract, left, right) => ('-', left, right),
            Self::Binary(Binary::Multiply, left, right) => ('*', left, right),
            Self::Binary(Binary::Divide, left, right) => ('/', left, right),
        };
        write!(out, "{} {sign} {}", left.operand(self.precedence()), right.operand(self.precedence() + 1))
    }
}
