//! The declared distribution of one column.

use rand::distr::weighted::WeightedIndex;
use rand::distr::{Distribution as _, Uniform};
use rand_chacha::ChaCha8Rng;
use rand_distr::Normal;

use super::IN_MEMORY;
use crate::spec::sampling::Input;
use crate::table::{self, Column, ColumnType, Dialect, Reading, Table, Values, quoted};
use crate::{Error, Result};

/// Whole numbers up to this are exact as floats.
const LARGEST_INTEGER: u64 = 1 << 53;

pub(crate) struct Distribution {
    name: String,
    law: Law,
    /// Whether predicates take its numbers as categories.
    as_categories: bool,
}

enum Law {
    Integer(Uniform<i64>),
    Uniform(Uniform<f64>),
    Normal(Normal<f64>),
    /// The choices as a table of one column, so that they get their type as in any file.
    Choice(Table, WeightedIndex<f64>),
}

impl Distribution {
    pub fn new(input: &Input, reading: &Reading) -> Result<Self> {
        let kind = reading.types.get(&input.name).copied();
        let law = law(input, kind, &reading.dialect)
            .map_err(|fault| Error::Input(format!("the input {}: {fault}", quoted(&input.name))))?;
        Ok(Self { name: input.name.clone(), law, as_categories: kind == Some(ColumnType::Category) })
    }

    pub fn draw(&self, count: usize, random: &mut ChaCha8Rng) -> Column {
        let numbers: Vec<f64> = match &self.law {
            Law::Integer(law) => law.sample_iter(random).take(count).map(|number| number as f64).collect(),
            Law::Uniform(law) => law.sample_iter(random).take(count).collect(),
            Law::Normal(law) => law.sample_iter(random).take(count).collect(),
            Law::Choice(choices, law) => {
                let rows: Vec<usize> = law.sample_iter(random).take(count).collect();
                return choices.select(&rows).columns.remove(0);
            }
        };
        let values = if self.as_categories {
            let mut texts = table::Interner::default();
            numbers.iter().for_each(|number| texts.push(&number.to_string()));
            Values::Categories(texts.finish())
        } else {
            Values::Numbers(numbers.into())
        };
        Column::new(&self.name, values)
    }
}

fn law(input: &Input, kind: Option<ColumnType>, dialect: &Dialect) -> Result<Law, String> {
    if input.name.trim().is_empty() {
        return Err("it needs a name".into());
    }
    if input.choice.is_none() && input.weights.is_some() {
        return Err("`weights` needs `choice`".into());
    }
    match (input.integer, input.uniform, input.normal, &input.choice) {
        (Some([low, high]), None, None, None) => Uniform::new_inclusive(low, high)
            .ok()
            .filter(|_| low.unsigned_abs().max(high.unsigned_abs()) <= LARGEST_INTEGER)
            .map(Law::Integer)
            .ok_or("`integer` needs the lowest value and then the highest, both within ±2^53".into()),
        (None, Some([low, high]), None, None) => Uniform::new(low, high)
            .map(Law::Uniform)
            .map_err(|_| "`uniform` needs a finite number and then a higher one".into()),
        (None, None, Some(normal), None) => Normal::new(normal.mean, normal.sd)
            .ok()
            .filter(|_| normal.sd > 0.0 && (normal.mean.abs() + 100.0 * normal.sd).is_finite())
            .map(Law::Normal)
            .ok_or("`normal` needs a finite `mean` and a finite `sd` above 0".into()),
        (None, None, None, Some(choices)) if !choices.is_empty() => {
            let weights = input.weights.clone().unwrap_or_else(|| vec![1.0; choices.len()]);
            let fits = weights.len() == choices.len() && weights.iter().sum::<f64>().is_finite();
            let law = fits.then(|| WeightedIndex::new(weights).ok()).flatten();
            let law = law.ok_or("`weights` needs a number for each choice, none negative and not all 0")?;
            let texts: Vec<String> = choices.iter().map(ToString::to_string).collect();
            Ok(Law::Choice(
                typed(&input.name, &texts, kind, dialect).map_err(|error| error.to_string())?,
                law,
            ))
        }
        _ => Err("give one of `integer`, `uniform`, `normal` and `choice` (with at least one value)".into()),
    }
}

fn typed(name: &str, choices: &[String], kind: Option<ColumnType>, dialect: &Dialect) -> Result<Table> {
    // The second column keeps an empty choice from being a blank row.
    let mut writer = csv::Writer::from_writer(Vec::new());
    for value in ["value"].into_iter().chain(choices.iter().map(String::as_str)) {
        writer.write_record([value, "-"]).expect(IN_MEMORY);
    }
    let text = writer.into_inner().expect(IN_MEMORY);
    let parse = |kind: Option<ColumnType>| {
        let dialect =
            Dialect { delimiter: Some(",".into()), header_line: Some(1), encoding: None, ..dialect.clone() };
        let types = kind.map(|kind| ("value".to_owned(), kind)).into_iter().collect();
        let reading =
            Reading { dialect, types, without: Some("-".into()), keep_written: true, ..Reading::default() };
        table::parse("its choices", text.clone(), &reading)
    };
    // In a list that was typed by hand, a word among numbers is no slip.
    let (mut table, _) = parse(kind).or_else(|_| parse(kind.or(Some(ColumnType::Category))))?;
    let column = &mut table.columns[0];
    column.name = name.to_owned();
    column.written = None;
    if choices.iter().enumerate().any(|(row, choice)| column.field(row) != *choice) {
        column.written = Some(choices.iter().collect());
    }
    Ok(table)
}
