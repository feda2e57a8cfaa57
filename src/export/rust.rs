//! A model as a Rust module.

use super::program::{Input, Outcome, Program};
use super::syntax::{Syntax, infix_or};
use crate::predicate::{Binary, Unary};
use crate::render::{put, terminal};
use crate::table::ColumnType;

const NUMBER: &str = r#"
fn number(text: &str) -> Result<f64, String> {
    let text = text.trim();
    if MISSING.contains(&text) { Ok(f64::NAN) } else { text.parse().map_err(|_| format!("{text:?} is no number")) }
}
"#;

const DATE: &str = r#"
fn date(text: &str) -> Result<f64, String> {
    match text.trim().get(..10).map(|day| (day, day.as_bytes())) {
        _ if MISSING.contains(&text.trim()) => Ok(f64::NAN),
        Some((day, [_, _, _, _, b'-', _, _, b'-', _, _])) => number(&day.replace('-', "")),
        _ => Err(format!("{text:?} is no ISO date")),
    }
}
"#;

const ARITHMETIC: &str = r#"
fn finite(x: f64) -> f64 {
    if x.is_finite() { x } else { f64::NAN }
}

#[allow(dead_code)]
fn least(x: f64, y: f64) -> f64 {
    if x.is_nan() || y.is_nan() { f64::NAN } else { x.min(y) }
}

#[allow(dead_code)]
fn greatest(x: f64, y: f64) -> f64 {
    -least(-x, -y)
}
"#;

pub(super) fn module(program: &Program) -> String {
    let out = &mut format!("// {}\n\n", program.title);
    input_type(out, program);
    out.push_str("\n/// The model's answer for an input.\n#[allow(unused_variables, clippy::all)]\n");
    let answer = if program.is_numeric { "f64" } else { "&'static str" };
    put!(out, "pub fn predict(input: &Input) -> {answer} {{\n");
    for Input { variable, kind, .. } in &program.inputs {
        let reading = match kind {
            ColumnType::Number | ColumnType::Date => "",
            ColumnType::Category => ".trim()",
            ColumnType::Boolean => ".trim().to_lowercase()",
        };
        put!(out, "    let {variable} = input.{variable}{reading};\n");
    }
    for (variable, expression) in &program.derived {
        put!(out, "    let {variable} = {};\n", Rust::formula(program, expression));
    }
    for (name, step) in &program.steps {
        // Without `dyn`, a step's type would hold those of all paths below it, and rustc would crawl.
        put!(out, "    let {name}: &dyn Fn() -> {answer} = &|| {{\n");
        outcome(out, step, 8);
        out.push_str("    };\n");
    }
    outcome(out, &program.body, 4);
    out.push_str("}\n");
    if program.reads(ColumnType::Number) || program.reads(ColumnType::Date) {
        put!(out, "\nconst MISSING: &[&str] = &[{}];\n{NUMBER}", Rust::texts(&program.missing));
    }
    out.push_str(if program.reads(ColumnType::Date) { DATE } else { "" });
    let computes =
        program.derived.iter().any(|derived| Rust::formula(program, derived.1).starts_with("finite"));
    out.push_str(if computes { ARITHMETIC } else { "" });
    std::mem::take(out)
}

fn input_type(out: &mut String, program: &Program) {
    out.push_str("/// The values that the model tests.\n#[derive(Clone, Debug)]\npub struct Input {\n");
    for Input { column, variable, kind } in &program.inputs {
        let (kind, meaning) = match kind {
            ColumnType::Number => ("f64", "NaN is missing"),
            ColumnType::Date => ("f64", "a date as the number YYYYMMDD; NaN is missing"),
            ColumnType::Category | ColumnType::Boolean => ("String", "an empty text is missing"),
        };
        put!(
            out,
            "    // The column {}: {meaning}.\n    pub {variable}: {kind},\n",
            terminal(&Rust::text(column))
        );
    }
    out.push_str(
        "}\n\nimpl Input {\n    /// Reads a row, given the text of the field in each named column.\n",
    );
    out.push_str("    #[allow(dead_code, unused_variables)]\n");
    out.push_str("    pub fn parse<'a>(field: impl Fn(&str) -> &'a str) -> Result<Self, String> {\n        Ok(Self {\n");
    for Input { column, variable, kind } in &program.inputs {
        let field = format!("field({})", Rust::text(column));
        match kind {
            ColumnType::Number => put!(out, "            {variable}: number({field})?,\n"),
            ColumnType::Date => put!(out, "            {variable}: date({field})?,\n"),
            ColumnType::Category | ColumnType::Boolean => {
                put!(out, "            {variable}: {field}.to_owned(),\n")
            }
        }
    }
    out.push_str("        })\n    }\n}\n");
}

fn outcome(out: &mut String, part: &Outcome, indent: usize) {
    match part {
        Outcome::Label(label) => put!(out, "{:indent$}{}\n", "", Rust::text(label)),
        Outcome::Number(number) => put!(out, "{:indent$}{number}\n", ""),
        Outcome::Step(name) => put!(out, "{:indent$}{name}()\n", ""),
        Outcome::Vote(members, ties) => {
            let lines = [
                &format!("let votes = [{}()];", members.join("(), ")),
                "let against = |label: &&str| votes.iter().filter(|vote| *vote != label).count();",
                "// Of labels with equal votes, the first wins.",
                &format!("[{}].iter().copied().min_by_key(against).unwrap_or_default()", Rust::texts(ties)),
            ];
            lines.iter().for_each(|line| put!(out, "{:indent$}{line}\n", ""));
        }
        Outcome::First(cases, otherwise) => {
            put!(out, "{:indent$}", "");
            for (check, then) in cases {
                put!(out, "if {} {{\n", Rust::check(check));
                outcome(out, then, indent + 4);
                put!(out, "{:indent$}}} else ", "");
            }
            out.push_str("{\n");
            outcome(out, otherwise, indent + 4);
            put!(out, "{:indent$}}}\n", "");
        }
    }
}

struct Rust;

impl Syntax for Rust {
    const AND: &str = " && ";
    const OR: &str = " || ";
    const EQUALS: &str = "==";
    const FALSE: &str = "false";

    fn text(text: &str) -> String {
        format!("{text:?}")
    }

    fn present(variable: &str) -> String {
        format!("!{variable}.is_nan()")
    }

    fn one_of(variable: &str, texts: &str) -> String {
        format!("[{texts}].contains(&&*{variable})")
    }

    fn not(check: &str) -> String {
        format!("!({check})")
    }

    fn count(check: &str) -> String {
        format!("u32::from({check})")
    }

    fn unary(operation: Unary, operand: &str) -> String {
        match operation {
            Unary::Negate => format!("-{operand}"),
            Unary::Abs => format!("f64::abs({operand})"),
            Unary::Sqrt => format!("f64::sqrt({operand})"),
        }
    }

    fn binary(operation: Binary, left: &str, right: &str) -> String {
        infix_or(operation, ["least", "greatest"], left, right)
    }

    fn finite(value: &str) -> String {
        format!("finite({value})")
    }
}
