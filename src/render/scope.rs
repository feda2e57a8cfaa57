//! What a run searched. A proof or a guarantee says nothing about models outside it.

use itertools::Itertools;
use paretree_model::{Class, Count, Limits, Paths};

use crate::predicate::Cuts;
use crate::report::{ClassFront, Report};

/// What one model within the limits is called.
pub(crate) fn kind(limits: &Limits) -> String {
    let class = limits.class.name();
    if limits.ensemble > 1 { format!("vote of {class}s") } else { class.into() }
}

pub(crate) fn limits_in_words(limits: &Limits) -> String {
    let Limits {
        class,
        max_size,
        max_cost,
        max_depth,
        min_leaf,
        paths,
        max_rules,
        max_rule_length,
        count,
        ensemble,
    } = *limits;
    let limits = [
        (ensemble > 1).then(|| format!("at most {ensemble} members")),
        Some(format!("size at most {max_size}")),
        max_cost.map(|most| format!("cost at most {most}")),
        max_depth.map(|most| format!("depth at most {most}")),
        (class == Class::Tree && min_leaf > 1).then(|| format!("at least {min_leaf} samples a leaf")),
        (paths == Paths::ReadOnce).then(|| "read-once".into()),
        (paths == Paths::Ordered).then(|| "ordered".into()),
        max_rules.map(|most| format!("at most {most} rules")),
        max_rule_length.map(|most| format!("at most {most} literals a rule")),
        (count == Count::Rules && matches!(class, Class::List | Class::Set))
            .then(|| "the cost counts rules".into()),
    ];
    limits.into_iter().flatten().join(", ")
}

/// The limits and predicates of a front, if the report records them.
pub(super) fn scope(report: &Report, front: &ClassFront) -> Option<String> {
    let option = |name: &str| report.run.options.get(name);
    let cuts =
        option("cuts").map_or(Some(Cuts::default()), |cuts| serde_json::from_value(cuts.clone()).ok())?;
    let predicates = match cuts {
        _ if option("predicate").is_some() => "the declared predicates".into(),
        _ if option("refine").is_some() => "refined cuts".into(),
        Cuts::All => "every threshold".into(),
        Cuts::Quantiles(most) => format!("up to {} a column", super::counted(most as u64, "cut")),
    };
    let limits = match (front.limits.as_ref()?, report.smallest) {
        (limits, None) => limits_in_words(limits),
        (Limits { ensemble: 1, .. }, Some(_)) => "any size".into(),
        (Limits { ensemble, .. }, Some(_)) => format!("at most {ensemble} members, any size"),
    };
    Some(format!("{limits}, with {predicates}"))
}
