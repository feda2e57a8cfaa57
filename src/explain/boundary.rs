//! Finds where a black box changes its answer, between a sample and the nearest one with another label.
//!
//! A path leads from one to the other by changing one numeric column after another, and last all the rest.
//! Bisection first finds a column whose change flips the answer, and then the value at which it does.
//! Invariant: the near end of a probe has the label of its start, and the far end has another.

use itertools::Itertools;

use crate::Result;
use crate::blackbox::Batch;
use crate::predicate::shortest_decimal;
use crate::table::{Column, Numbers, Samples, Table, Texts, Values, label_key};

/// A value is halved at most so often, which finds it to about a millionth of the distance.
const HALVINGS: u32 = 20;

/// A threshold on a column.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Cut {
    pub column: String,
    pub at: f64,
}

/// Samples, with the columns along which to look.
pub(super) struct Space<'a> {
    samples: &'a Samples,
    axes: Vec<Axis<'a>>,
}

struct Axis<'a> {
    column: &'a Column,
    numbers: &'a Numbers,
    range: f64,
    /// A black box that has only seen whole numbers may take no others.
    is_whole: bool,
}

struct Probe {
    start: usize,
    goal: usize,
    /// How many axes have the goal's value, at the near and the far end.
    changed: [usize; 2],
    /// The values of the axis in between, once it is the only one.
    values: Option<[f64; 2]>,
    halvings: u32,
}

/// An input on a probe's path.
#[derive(Clone, Copy)]
struct Place {
    changed: usize,
    /// The value of the next axis, if it is on its way.
    value: Option<f64>,
}

impl<'a> Space<'a> {
    pub fn new(samples: &'a Samples, columns: &[&str]) -> Result<Self> {
        let mut axes = Vec::new();
        for name in columns {
            let column = samples.inputs.column(name)?;
            if let Values::Numbers(numbers) = &column.values {
                let present = || numbers.iter().filter(|number| number.is_finite());
                let range = present().minmax().into_option().map_or(0.0, |(low, high)| high - low);
                axes.push(Axis {
                    column,
                    numbers,
                    range,
                    is_whole: present().all(|number| number.fract() == 0.0),
                });
            }
        }
        Ok(Self { samples, axes })
    }

    /// The most queries of one probe.
    pub fn most_queries(columns: usize) -> u64 {
        (columns.ilog2() + 1 + HALVINGS).into()
    }

    /// Probes from each of these samples. They advance together, so that each step is one batch.
    pub fn find_cuts(
        &self,
        starts: &[usize],
        mut ask: impl FnMut(Batch) -> Result<Texts>,
    ) -> Result<Vec<Cut>> {
        let mut probes = starts.iter().filter_map(|&start| self.probe(start)).collect_vec();
        loop {
            let mut steps =
                probes.iter_mut().filter_map(|probe| Some((self.middle(probe)?, probe))).collect_vec();
            if steps.is_empty() {
                return Ok(probes.iter().filter_map(|probe| self.cut(probe)).collect());
            }
            let rows = (0..steps.len()).collect_vec();
            let answers = ask(Batch { table: &self.inputs(&steps), rows: &rows, from_pool: false })?;
            for (row, (place, probe)) in steps.iter_mut().enumerate() {
                let is_far =
                    answers.get(row).map(label_key) != self.samples.labels.get(probe.start).map(label_key);
                match (&mut probe.values, place.value) {
                    (Some(values), Some(value)) => values[usize::from(is_far)] = value,
                    _ => probe.changed[usize::from(is_far)] = place.changed,
                }
            }
        }
    }

    fn probe(&self, start: usize) -> Option<Probe> {
        let codes = &self.samples.labels.codes;
        let distance = |row: usize| -> f64 {
            let apart =
                |axis: &Axis| ((axis.numbers.get(row) - axis.numbers.get(start)).abs() / axis.range).min(1.0);
            self.axes.iter().map(apart).sum()
        };
        let others =
            (0..codes.len()).filter(|&row| codes[row] != codes[start]).map(|row| (row, distance(row)));
        let (goal, _) = others.min_by(|first, second| first.1.total_cmp(&second.1))?;
        Some(Probe { start, goal, changed: [0, self.axes.len() + 1], values: None, halvings: 0 })
    }

    /// The next input to ask, unless the probe has ended.
    fn middle(&self, probe: &mut Probe) -> Option<Place> {
        let [near, far] = probe.changed;
        if far - near > 1 {
            return Some(Place { changed: near.midpoint(far), value: None });
        }
        let axis = self.axes.get(near)?;
        let [from, to] =
            *probe.values.get_or_insert([probe.start, probe.goal].map(|row| axis.numbers.get(row)));
        let middle = if axis.is_whole { from.midpoint(to).floor() } else { from.midpoint(to) };
        let goes_on = probe.halvings < HALVINGS && from.min(to) < middle && middle < from.max(to);
        probe.halvings += u32::from(goes_on);
        goes_on.then_some(Place { changed: near, value: Some(middle) })
    }

    fn cut(&self, probe: &Probe) -> Option<Cut> {
        let [from, to] = probe.values.filter(|[from, to]| from != to && (from - to).is_finite())?;
        let column = self.axes[probe.changed[0]].column.name.clone();
        Some(Cut { column, at: shortest_decimal(from.min(to), from.max(to))? })
    }

    /// Every value that comes from a sample keeps its spelling.
    fn inputs(&self, steps: &[(Place, &mut Probe)]) -> Table {
        let mut table = self.samples.inputs.select(&steps.iter().map(|step| step.1.start).collect_vec());
        for (position, axis) in self.axes.iter().enumerate() {
            let field = |(place, probe): &(Place, &mut Probe)| {
                let row = if position < place.changed { probe.goal } else { probe.start };
                match place.value.filter(|_| position == place.changed) {
                    Some(value) => (value, value.to_string()),
                    None => (axis.numbers.get(row), axis.column.field(row).into_owned()),
                }
            };
            let (numbers, written): (Vec<_>, Vec<_>) = steps.iter().map(field).unzip();
            if let Some(column) = table.columns.iter_mut().find(|column| column.name == axis.column.name) {
                (column.values, column.written) =
                    (Values::Numbers(numbers.into()), Some(written.iter().collect()));
            }
        }
        table
    }
}
