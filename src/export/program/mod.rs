//! A model as variables and nested choices, which each language only has to spell.

mod builder;

use itertools::Itertools;

use self::builder::Builder;
use crate::predicate::{self, Expression};
use crate::render::{Words, terminal};
use crate::report::{Point, Report};
use crate::table::{ColumnType, Dialect, MISSING_NUMBER_WORDS, MISSING_WORDS};

pub(super) struct Program<'a> {
    /// What the model is, in a line that is safe in a comment.
    pub title: String,
    pub inputs: Vec<Input>,
    /// The variable and formula of each derived feature.
    pub derived: Vec<(String, &'a Expression)>,
    /// The texts that mean a missing number or date.
    pub missing: Vec<String>,
    /// Named parts, each of which uses only earlier ones.
    pub steps: Vec<(String, Outcome<'a>)>,
    pub body: Outcome<'a>,
    /// Whether it answers with numbers.
    pub is_numeric: bool,
}

/// A column. A date's variable holds the number YYYYMMDD, and a boolean's its text in lower case.
pub(super) struct Input {
    pub column: String,
    pub variable: String,
    pub kind: ColumnType,
}

pub(super) enum Outcome<'a> {
    Label(&'a str),
    /// Arithmetic that reads alike in every language.
    Number(String),
    Step(String),
    /// The outcome of the first check that holds, or else the last.
    First(Vec<(Check, Outcome<'a>)>, Box<Outcome<'a>>),
    /// The commonest answer of these steps. Of equally common ones, the first among the labels.
    Vote(Vec<String>, &'a [String]),
}

pub(super) enum Check {
    /// A variable, a comparison and a number.
    Compare(String, Comparison, f64),
    Present(String),
    /// There is at least one text.
    OneOf(String, Vec<String>),
    Not(Box<Check>),
    All(Vec<Check>),
    Any(Vec<Check>),
    /// More than one holds.
    Several(Vec<Check>),
}

#[derive(Clone, Copy)]
pub(super) enum Comparison {
    Below,
    AtLeast,
    Equal,
}

impl<'a> Program<'a> {
    pub fn new(report: &'a Report, point: &'a Point) -> Self {
        let tested = report.needs(point);
        let reading = predicate::reading(&tested, Dialect::default());
        let mut names = Vec::new();
        let input = |(column, &kind): (&String, _)| Input {
            column: column.clone(),
            variable: variable(column, &mut names),
            kind,
        };
        let inputs = reading.types.iter().map(input).collect();
        let mut derived: Vec<(String, &Expression)> = Vec::new();
        for predicate in point.model.tests().into_iter().map(|id| &report.predicates[id.index()]) {
            if let Some(formula) =
                predicate.expression.as_ref().filter(|&new| derived.iter().all(|old| old.1 != new))
            {
                derived.push((variable(&predicate.column, &mut names), formula));
            }
        }
        let usual = MISSING_WORDS.into_iter().chain(MISSING_NUMBER_WORDS).map(String::from);
        let basis =
            if report.control.is_some() { String::new() } else { format!(" on {} samples", report.samples) };
        let title = format!("{}: {}{basis}", Words::title(point), Words(report).score(point));
        let mut program = Self {
            title: terminal(&format!("{title}. Written by paretree {}.", env!("CARGO_PKG_VERSION")))
                .into_owned(),
            inputs,
            derived,
            missing: usual.chain(reading.dialect.missing.iter().cloned()).unique().collect(),
            steps: Vec::new(),
            body: Outcome::Label(""),
            is_numeric: report.measure.is_numeric(),
        };
        let builder = Builder {
            program: &program,
            point,
            predicates: &report.predicates,
            missing: &reading.dialect.missing,
        };
        (program.steps, program.body) = builder.model(&point.model, "");
        program
    }

    /// The input that reads a column which the model needs.
    pub fn input(&self, column: &str) -> &Input {
        self.inputs
            .iter()
            .find(|input| input.column == column)
            .expect("every column that is tested is an input")
    }

    pub fn reads(&self, kind: ColumnType) -> bool {
        self.inputs.iter().any(|input| input.kind == kind)
    }
}

/// A new name that is valid in every language and is no keyword.
fn variable(column: &str, taken: &mut Vec<String>) -> String {
    let words = column.split(|char: char| !char.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let stem = std::iter::once("x").chain(words).join("_").to_ascii_lowercase();
    let mut name = stem.clone();
    for number in 2.. {
        if !taken.contains(&name) {
            break;
        }
        name = format!("{stem}_{number}");
    }
    taken.push(name.clone());
    name
}
