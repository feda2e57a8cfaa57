//! Follows a run with its certificate, within the one time limit.

use super::{Context, Event, Outcome};
use crate::spec::Config;
use crate::{Result, certificate};

/// Solving leaves the proofs at least one of so many parts of the time limit.
const TIME_PARTS: u32 = 4;

pub(crate) fn after(context: Context, explain: impl FnOnce(Context) -> Result<Outcome>) -> Result<Outcome> {
    let Context { config, budget, observer, .. } = context;
    if !config.output.certify {
        return explain(context);
    }
    let out = certificate::check(config)?;
    let kept = config.time_limit / TIME_PARTS;
    let hurried = Config { time_limit: config.time_limit - kept, ..config.clone() };
    let outcome = explain(Context { config: &hurried, ..context })?;
    let proving = budget.within(kept + outcome.round.time_left);
    let steps = certificate::certify(&outcome, out, &proving, observer)?;
    let open = steps.uncertified().map(|step| format!("\n  {step}")).collect::<String>();
    if !open.is_empty() {
        let remedy =
            "fewer --cuts, --ignore, a smaller model or a longer --time-limit bring a proof within reach";
        observer(Event::Warning(&format!("some steps have no proof; {remedy}{open}")));
    }
    if outcome.report.fronts().any(|front| !front.complete) {
        observer(Event::Warning("the front is not complete, so a certificate covers only its lower bounds"));
    }
    Ok(Outcome { certified: Some(steps), interrupted: budget.is_interrupted(), ..outcome })
}
