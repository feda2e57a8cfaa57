//! Demographic parity: how much more often one of two groups gets a label than the other.

use itertools::Itertools;
use paretree_engines::measures::Groups;
use paretree_model::Branch;

use crate::predicate::{Predicate, Test};
use crate::spec::MeasureOptions;
use crate::table::{ColumnType, Table, quoted};
use crate::{Error, Result};

/// The predicate that tells the groups apart, if there are groups.
pub(super) fn group(options: &MeasureOptions, table: &Table) -> Result<Option<Predicate>> {
    let Some(name) = &options.group else { return Ok(None) };
    let column = table.column(name)?;
    let values = (0..table.rows).map(|row| column.field(row)).unique().take(3).collect_vec();
    let value = match (&options.group_value, values.iter().filter(|value| !value.is_empty()).min()) {
        (Some(value), _) => value.to_string().trim().to_owned(),
        (None, Some(first)) if values.len() <= 2 => first.trim().to_owned(),
        _ => {
            return Err(Error::Input(format!(
                "{} does not have just two values; name one with --group-value, to compare it with all others",
                quoted(name)
            )));
        }
    };
    let kind = Some(column.values.kind()).filter(|&kind| kind != ColumnType::Category);
    Ok(Some(Predicate { kind, ..Predicate::new(name, Test::Groups(vec![vec![value]]), 1) }))
}

/// The group of each row. Neither may be empty.
pub(super) fn members(group: &Predicate, table: &Table) -> Result<Vec<Branch>> {
    let of_row = group.branches(table)?.of_row;
    let fault = match [0, 1].map(|group| of_row.contains(&group)) {
        [true, true] => return Ok(of_row),
        [false, _] => "no row",
        _ => "every row",
    };
    Err(Error::Input(format!("disparity needs two groups, but {fault} has {}", name(group))))
}

/// The first group, in words.
pub(crate) fn name(group: &Predicate) -> String {
    let value =
        if let Test::Groups(groups) = &group.test { groups.concat().join(", ") } else { String::new() };
    format!("{} = {value}", group.column)
}

pub(super) fn by_cell(members: &[Branch], cell_of_row: &[u32], cells: usize) -> Groups {
    let mut counts = vec![[0; 2]; cells];
    cell_of_row.iter().zip(members).for_each(|(&cell, &group)| counts[cell as usize][group as usize] += 1);
    Groups::new(&counts)
}

pub(super) fn disparity(members: &[Branch], answers: &[u32]) -> f64 {
    let (chosen, all) = counts(members, answers);
    (chosen[0] * all[1]).abs_diff(chosen[1] * all[0]) as f64 / (all[0] * all[1]) as f64
}

/// The share of each group that gets label 1.
pub(super) fn rates(members: &[Branch], answers: &[u32]) -> [f64; 2] {
    let (chosen, all) = counts(members, answers);
    [0, 1].map(|group| chosen[group] as f64 / all[group] as f64)
}

/// In each group, the samples that get label 1, and all.
fn counts(members: &[Branch], answers: &[u32]) -> ([u64; 2], [u64; 2]) {
    let (mut all, mut chosen) = ([0u64; 2], [0u64; 2]);
    for (&group, &answer) in members.iter().zip(answers) {
        all[usize::from(group > 0)] += 1;
        chosen[usize::from(group > 0)] += u64::from(answer == 1);
    }
    (chosen, all)
}
