//! Automatic and declared predicates, and the cells that they make.

use itertools::Itertools;
use paretree::model::{Class, Label, Limits, PredicateId, Problem};
use paretree::predicate::{Cuts, Expression, Predicate, Test, Vocabulary, Wishes};
use paretree::spec::{Config, Spec};
use paretree::table::{Column, ColumnType, Samples, Table, Values};
use proptest::prelude::*;

use crate::fuzz::seeded;
use crate::{assert_refused, inputs};

fn all(vocabulary: &Vocabulary) -> Vec<Predicate> {
    let count: u64 = vocabulary.families().iter().map(|family| family.predicates).sum();
    (0..count as u32).map(|id| vocabulary.predicate(PredicateId(id))).collect()
}

fn chosen(spec: &str, table: &str) -> paretree::Result<Vec<Predicate>> {
    let config = Config::new(Spec::parse(spec)?)?;
    let (table, _) = paretree::table::parse("inputs", table.into(), &config.reading)?;
    Ok(all(&Vocabulary::choose(&table, &config.predicates)?))
}

fn cuts_of(values: Vec<f64>, cuts: Cuts) -> Vec<f64> {
    let table = Table { rows: values.len(), columns: vec![Column::new("x", Values::Numbers(values.into()))] };
    let mut wishes = Wishes::default();
    wishes.cuts = cuts;
    let cut =
        |predicate: Predicate| if let Test::Cuts(cuts) = predicate.test { cuts[0] } else { unreachable!() };
    all(&Vocabulary::choose(&table, &wishes).unwrap()).into_iter().map(cut).collect()
}

fn groups(groups: &[&[&str]]) -> Test {
    Test::Groups(groups.iter().map(|group| group.iter().map(|&value| value.to_owned()).collect()).collect())
}

#[test]
fn a_cut_is_the_shortest_decimal_in_its_gap() {
    let infinity = f64::INFINITY;
    let gaps = [
        (0.0, 1.0, 1.0),
        (1e-7, 2e-7, 2e-7),
        (1.9, 3.0, 2.0),
        (0.12, 0.19, 0.16),
        (0.0, 2174.0, 1000.0),
        (0.3, 0.1 + 0.2, 0.1 + 0.2),
        (-3.5, 7.0, 0.0),
        (-2.51, -2.49, -2.5),
        (1.23e300, 1.31e300, 1.3e300),
        (4.0, infinity, 7.0),
        (-infinity, -4.0, -7.0),
    ];
    for (low, high, cut) in gaps {
        assert_eq!(cuts_of(vec![low, high], Cuts::All), [cut], "between {low} and {high}");
    }
    assert!(cuts_of(vec![-0.0, 0.0], Cuts::All).is_empty());
}

#[test]
fn quantile_cuts_are_even_and_cope_with_ties() {
    let hundred = || (1..=100).map(f64::from);
    assert_eq!(cuts_of(hundred().collect(), Cuts::Quantiles(3)), [26.0, 51.0, 76.0]);
    let mostly = |value: f64| hundred().chain([value; 2000]).collect();
    assert_eq!(cuts_of(mostly(0.0), Cuts::Quantiles(4)), [1.0, 26.0, 51.0, 76.0]);
    assert_eq!(cuts_of(mostly(40.0), Cuts::Quantiles(3)), [40.0, 41.0, 52.0]);
}

#[test]
fn missing_numbers_go_to_either_side_or_alone() {
    let tests = chosen("", "x\n1\n2\nNA\n").unwrap().into_iter().map(|p| (p.test, p.otherwise)).collect_vec();
    assert_eq!(tests, [(Test::Cuts(vec![2.0]), 0), (Test::Cuts(vec![2.0]), 1), (Test::Cuts(vec![]), 1)]);
    assert_eq!(chosen("", "x\n1\n2\n2\n").unwrap()[0].otherwise, 1);
}

#[test]
fn categories_get_equality_tests_and_two_need_one() {
    assert_eq!(
        chosen("", "c,same\nb,k\na,k\nb,k\n").unwrap(),
        [Predicate::new("c", groups(&[&["a"], &["b"]]), 1)]
    );
    let tests = chosen("", "c\nb\na\nd\n").unwrap();
    assert_eq!(tests[1], Predicate::new("c", groups(&[&["a", "d"], &["b"]]), 0));
    let later = tests[1].branches(&inputs("c\nb\nnew\n?\na\n")).unwrap();
    assert_eq!((later.of_row, later.unseen, later.missing), (vec![1, 0, 0, 0], 1, 1));
}

#[test]
fn otherwise_is_named_or_extra_or_the_largest_branch() {
    let otherwise = |more: &str, table| {
        chosen(&format!("[[predicate]]\ncolumn = 'x'\n{more}"), table).unwrap()[0].otherwise
    };
    assert_eq!(otherwise("cuts = [2, 4]", "x\n1\n2\n3\n"), 1);
    assert_eq!(otherwise("cuts = [2, 4]", "x\n1\n2\nNA\n"), 3);
    assert_eq!(otherwise("cuts = [2, 4]\notherwise = 0", "x\n1\n2\nNA\n"), 0);
    assert_eq!(otherwise("groups = [[1], [2, 3]]", "x\n1\n2\n3\n"), 1);
    assert_eq!(otherwise("groups = ['a', 'b']", "x\na\nc\n"), 2);
}

#[test]
fn dates_and_booleans_can_be_declared() {
    let spec = "[[predicate]]\ncolumn = 'day'\ncuts = [1970-01-03]\n[[predicate]]\ncolumn = 'on'\ngroups = [false, true]";
    let table = "day,on\n1970-01-02,TRUE\n1970-01-03,False\n";
    let [day, on] = &chosen(spec, table).unwrap()[..] else { panic!() };
    assert_eq!((&day.test, day.kind), (&Test::Cuts(vec![2.0]), Some(ColumnType::Date)));
    assert_eq!([day, on].map(|p| p.branches(&inputs(table)).unwrap().of_row), [[0, 1], [1, 0]]);
}

#[test]
fn a_predicate_that_does_not_fit_the_table_is_refused() {
    let declare = |rest: &str| chosen(&format!("[[predicate]]\n{rest}"), "age,town\n1,Bern\n");
    assert_refused(declare("column = 'agee'\ncuts = [1]"), &["no column \"agee\"", "did you mean \"age\""]);
    assert_refused(declare("column = 'town'\ncuts = [1]"), &["line 2", "\"Bern\" is not a number"]);
    assert_refused(declare("column = 'town'\ngroups = ['bern', 'basel']"), &["no row is in any group"]);
    assert_refused(chosen("derived = { age = 'town' }", "age,town\n1,2\n"), &["has a column's name"]);
}

#[test]
fn derived_features_follow_the_stated_arithmetic() {
    let table = inputs("a,b c\n6,4\n1,0\nNA,2\n-9,1\n");
    let cases = [
        ("a / column('b c')", "1.5 NaN NaN -9"),
        ("min(a / column('b c'), 1)", "1 NaN NaN -9"),
        ("max(a, 2) - -abs(a) * 0.5", "9 2.5 NaN 6.5"),
        ("sqrt(a + 3) - (1 - 7 / 2)", "5.5 4.5 NaN NaN"),
    ];
    for (text, expected) in cases {
        let expression: Expression = text.parse().unwrap();
        assert_eq!(expression.evaluate(&table).unwrap().iter().join(" "), expected);
        assert_eq!(expression.to_string().parse::<Expression>().unwrap(), expression);
    }
    for text in ["a % 2", "log(a)", "a > 1", "a +", "a.b", "'a'", "", &"(".repeat(900), &["a"; 499].join("+")]
    {
        assert_refused(text.parse::<Expression>(), &["the expression"]);
    }
}

#[test]
fn a_derived_feature_can_replace_its_columns() {
    let tests = chosen("ignore = ['a', 'b']\n[derived]\nratio = 'a / b'", "a,b\n1,2\n6,2\n").unwrap();
    assert_eq!(
        tests.iter().map(|p| (&p.column[..], &p.test)).collect_vec(),
        [("ratio", &Test::Cuts(vec![2.0]))]
    );
}

fn table() -> impl Strategy<Value = Table> {
    let number = prop_oneof![1 => Just(f64::NAN), 9 => (-20..20).prop_map(|n| f64::from(n) / 4.0)];
    let row =
        (number, 0..3u8, prop::sample::select(&["?", "a", "b", "c", "d"]), prop::sample::select(&["u", "v"]));
    prop::collection::vec(row, 1..25).prop_map(|rows| {
        let text = rows.iter().map(|(x, digit, c, pair)| format!("{x},{digit},{c},{pair}\n")).join("");
        let types = [("c".to_owned(), ColumnType::Category)].into();
        let reading = paretree::table::Reading { types, ..Default::default() };
        paretree::table::parse("inputs", format!("x,digit,c,pair\n{text}").into(), &reading).unwrap().0
    })
}

proptest! {
    #![proptest_config(seeded(150))]

    /// Also for rows that the vocabulary has not seen.
    #[test]
    fn cells_agree_with_the_named_predicates(seen in table(), inputs in table(), cuts in 1..12u32) {
        let mut wishes = Wishes::default();
        wishes.cuts = Cuts::Quantiles(cuts);
        wishes.derive("share", "x / digit").unwrap();
        let vocabulary = Vocabulary::choose(&seen, &wishes).unwrap();
        let labels = (0..inputs.rows).map(|row| ["p", "q", "r"][row % 3]).collect();
        let samples = Samples { inputs, labels };
        let merged = vocabulary.merge(&samples).unwrap();
        let problem = Problem::new(merged.features, merged.cells, Limits::new(Class::Tree, 1));

        let predicates = all(&vocabulary);
        prop_assert_eq!(predicates.len(), problem.predicates().len());
        let mut answers = vec![Vec::new(); samples.inputs.rows];
        for (id, predicate) in (0..).map(PredicateId).zip(&predicates) {
            predicate.check().unwrap();
            prop_assert_eq!(predicate.arity(), problem.predicate(id).arity);
            for (row, branch) in predicate.branches(&samples.inputs).unwrap().of_row.into_iter().enumerate() {
                prop_assert_eq!(branch, problem.branch(id, merged.cell_of_row[row] as usize));
                answers[row].push(branch);
            }
        }
        prop_assert_eq!(answers.iter().unique().count(), problem.cells.len());
        let counts = merged.cell_of_row.iter().zip(&samples.labels.codes).counts();
        for ((&cell, &label), count) in counts {
            prop_assert!(problem.cells.votes(cell as usize).contains(&(Label(label), count as u64)));
        }
    }

    #[test]
    fn every_gap_gets_one_cut(values in prop::collection::vec(any::<f64>(), 2..20)) {
        let distinct = values.iter().copied().sorted_by(f64::total_cmp).dedup().collect_vec();
        let cuts = cuts_of(values, Cuts::All);
        prop_assert_eq!(cuts.len() + 1, distinct.len());
        prop_assert!(cuts.iter().zip(distinct.windows(2)).all(|(&cut, gap)| gap[0] < cut && cut <= gap[1]));
    }

    #[test]
    fn no_cut_has_a_shorter_rival(low in 0..100_000u32, width in 1..3_000u32) {
        let value = |thousandths: u32| f64::from(thousandths) / 1000.0;
        let digits = |number: f64| format!("{number:e}").split('e').next().unwrap().len();
        let cut = cuts_of(vec![value(low), value(low + width)], Cuts::All)[0];
        prop_assert_eq!(Some(digits(cut)), (low + 1..=low + width).map(|n| digits(value(n))).min());
    }

    #[test]
    fn ties_cost_no_cuts(counts in prop::collection::vec(prop_oneof![1..4usize, 1..60usize], 2..30), wanted in 1..30u32) {
        let values = counts.iter().zip(0..).flat_map(|(&count, value)| vec![f64::from(value); count]).collect();
        prop_assert_eq!(cuts_of(values, Cuts::Quantiles(wanted)).len(), (wanted as usize).min(counts.len() - 1));
    }
}

#[test]
fn groups_of_numbers_match_by_value_in_later_tables_too() {
    let predicates = chosen("[[predicate]]\ncolumn = 'x'\ngroups = [[1], [2, 3]]", "x\n1\n2\n3\n").unwrap();
    let reading = paretree::predicate::reading(&predicates, Default::default());
    let (later, _) = paretree::table::parse("later", "x\n1.0\n3e0\n".into(), &reading).unwrap();
    assert_eq!(predicates[0].branches(&later).unwrap().of_row, [0, 1]);
}

#[test]
fn added_thresholds_keep_every_earlier_predicate() {
    let table = inputs("x,whole,c\n1,1,a\n5,5,b\nNA,5,a\n");
    let mut vocabulary = Vocabulary::choose(&table, &Wishes::default()).unwrap();
    let before = all(&vocabulary);
    assert_eq!(vocabulary.numeric_columns(), ["x", "whole"]);
    for column in ["x", "whole", "c"] {
        vocabulary.add_thresholds(column, &[4.5, 1.5, 4.5]);
    }
    let after = all(&vocabulary);
    assert!(before.iter().all(|predicate| after.contains(predicate)));
    assert_eq!(after.len(), before.len() + 2 * 2 + 2);
}
