//! What a run says of its own claims.

use crate::fixture::{Folder, INPUTS, STEP, explain};

#[test]
fn a_class_below_the_wanted_correctness_does_not_widen_epsilon() {
    // One test cannot beat the constant's 80%, and two make no error.
    let corner = |input: &[f64]| (input[0] < 40.0 && input[1] < 0.5).into();
    let cuts = "[[predicate]]\ncolumn = 'x'\ncuts = [40]\n[[predicate]]\ncolumn = 'y'\ncuts = [0.5]\n";
    let claim = |limit: &str| {
        let options = "class = ['tree', 'list']\nmax_size = 2\nmin_correctness = 0.95";
        explain(&format!("{options}\n{limit}\n{INPUTS}{cuts}"), corner).claims.guarantee.unwrap()
    };
    let lists_only = claim("max_depth = 1");
    assert!(lists_only.epsilon <= 0.05 && lists_only.from_cost == Some(2), "{lists_only:?}");
    assert!(lists_only.sentence().contains("leaves out each class"));
    assert!(!claim("").only_reaching_classes);
}

#[test]
fn one_query_is_singular() {
    let ended = Folder::with_hook(STEP).explain("--max-queries 1").is(0, "making 1 query;");
    assert!(ended.stdout.contains("1 sample is too few") && !ended.stdout.contains("1 samples"));
}
