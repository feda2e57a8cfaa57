//! How many samples to draw, and the guarantee that they give. docs/guarantees.md has the arguments.
//!
//! Every bound here holds at all sample counts at once, given only what [`Plan`] fixes before the first
//! label is seen. So the count may depend on the data in any way, and a stop at any moment is sound.

use std::f64::consts::LN_2;

use super::evidence::{Evidence, Naming, Step};
use super::{Guarantee, GuaranteeKind, Universe};

/// The samples that suffice for any black box: ⌈2 ln(2|E|/δ) / ε²⌉.
pub fn agnostic_samples(ln_class_size: f64, epsilon: f64, delta: f64) -> f64 {
    (2.0 * (ln_class_size + LN_2 - delta.ln()) / (epsilon * epsilon)).ceil()
}

/// The samples that suffice for a model that makes no error on them: ⌈ln(|E|/δ) / ε⌉.
pub fn realizable_samples(ln_class_size: f64, epsilon: f64, delta: f64) -> f64 {
    ((ln_class_size - delta.ln()) / epsilon).ceil()
}

/// Which bound decides the number of samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    /// [`agnostic_samples`].
    Agnostic,
    /// [`realizable_samples`].
    Realizable,
    /// As few as establish the claim.
    Sequential,
}

/// What is asked of a run.
#[derive(Clone, Copy, Debug)]
pub struct Goal {
    /// Which bound decides the number of samples.
    pub bound: Bound,
    /// The ε to reach, or `None` to use all the samples that are allowed.
    pub epsilon: Option<f64>,
    /// The chance of failure.
    pub delta: f64,
    /// The most samples that may be drawn.
    pub max_samples: u64,
}

/// All that must be settled before the first label is seen.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The models that might be returned.
    pub universe: Universe,
    goal: Goal,
    /// The number of labels that is expected.
    labels: usize,
    /// The part of δ that the bound for any black box gets.
    fixed_delta: f64,
}

impl Plan {
    /// A plan for a black box that is expected to have this many labels. More may turn up.
    pub fn new(universe: Universe, goal: Goal, labels: usize) -> Self {
        // Sequential sampling keeps as little of δ for its last resort as 1.1 times the samples allow.
        let surprise = universe.ln_size(labels) + LN_2 - goal.delta.ln();
        let kept = if goal.bound == Bound::Sequential { (-0.09 * surprise).exp().max(0.1) } else { 1.0 };
        Self { universe, goal, labels, fixed_delta: goal.delta * kept }
    }

    /// Whether drawing may stop before [`Self::most_samples`].
    pub fn may_stop_early(&self) -> bool {
        self.goal.bound == Bound::Sequential && self.goal.epsilon.is_some()
    }

    /// Whether more labels than expected would raise [`Self::most_samples`].
    pub fn depends_on_labels(&self) -> bool {
        self.most_samples(self.labels + 1) > self.most_samples(self.labels)
    }

    /// The samples that the bound asks for with this many labels, whatever may be drawn.
    pub fn samples_needed(&self, labels: usize) -> f64 {
        self.needed(self.ln_size(labels), 0.0, self.fixed_delta)
    }

    /// The samples that will be drawn at most, with this many labels.
    pub fn most_samples(&self, labels: usize) -> u64 {
        (self.samples_needed(labels.max(self.labels)) as u64).min(self.goal.max_samples)
    }

    /// The samples of the first round: for sequential sampling, about what a model without errors needs.
    pub fn first_round(&self) -> u64 {
        let most = self.most_samples(self.labels);
        match self.goal.epsilon {
            Some(epsilon) if self.may_stop_early() => {
                let surprise = self.ln_size(self.labels) + 20.0 - self.goal.delta.ln();
                ((surprise / epsilon) as u64).min(most)
            }
            _ => most,
        }
    }

    /// The samples of the next round, those so far included, or `None` if it is time to stop.
    pub fn next_round(&self, evidence: &Evidence) -> Option<u64> {
        let (epsilon, drawn) = (self.goal.epsilon?, evidence.samples);
        let next = if self.goal.bound == Bound::Sequential {
            // Samples cannot make up for a search that left much unproven.
            let gap = evidence.gap();
            let target = if gap < epsilon / 2.0 { epsilon } else { epsilon + gap };
            let steps = evidence.steps(&self.universe);
            let suffice = |samples: u64| self.sequential_epsilon(&steps, samples, evidence) <= target;
            if suffice(drawn) {
                return None;
            }
            let most = self.most_samples(evidence.label_count()).min(drawn.saturating_mul(16));
            let mut counts = std::iter::successors(Some(drawn), |count| Some(count + count / 32 + 1));
            // One count further than seems enough makes a further round unlikely.
            let enough = counts.find(|&count| count >= most || suffice(count));
            enough.and(counts.next()).map_or(most, |count| count.min(most))
        } else {
            let naming = self.rare_naming(evidence);
            let ln_size = self.ln_size(evidence.label_count()) + naming.surprise;
            (self.needed(ln_size, naming.rows, self.fixed_delta) as u64).min(self.goal.max_samples)
        };
        (next > drawn).then_some(next)
    }

    /// What the samples establish, or why they establish nothing.
    pub fn guarantee(&self, evidence: &Evidence) -> Result<Guarantee, String> {
        let (samples, delta) = (evidence.samples as f64, self.goal.delta);
        let naming = self.rare_naming(evidence);
        let ln_class_size = self.ln_size(evidence.label_count()) + naming.surprise;
        let agnostic = self.agnostic_epsilon(ln_class_size, samples)
            + 2.0 * self.universe.slack()
            + naming.rows / samples
            + evidence.gap();
        let mut claim = Guarantee { ln_class_size, delta, ..exact_guarantee(evidence)? };
        (claim.kind, claim.epsilon) = match self.goal.bound {
            Bound::Sequential => {
                let early =
                    self.sequential_epsilon(&evidence.steps(&self.universe), evidence.samples, evidence);
                claim.ln_class_size = self.ln_size(evidence.label_count());
                (GuaranteeKind::Sequential, early.min(agnostic))
            }
            _ => (GuaranteeKind::Agnostic, agnostic),
        };
        if self.universe.is_infinite() {
            claim.kind = GuaranteeKind::Growth;
        }
        if self.goal.bound == Bound::Realizable {
            claim.delta = (2.0 * delta).min(1.0);
            if evidence.points().any(|point| point.loss == 0) {
                let epsilon =
                    (ln_class_size - delta.ln()) / (samples - naming.rows).max(0.0) + self.universe.slack();
                claim.epsilon = epsilon.max(self.goal.epsilon.unwrap_or(0.0));
                (claim.kind, claim.agnostic_epsilon) = (GuaranteeKind::Realizable, Some(agnostic.min(1.0)));
            }
        }
        if claim.epsilon < 1.0 {
            Ok(claim)
        } else {
            let samples = if evidence.samples == 1 { "sample is" } else { "samples are" };
            Err(format!("{} {samples} too few for so large a class of models", evidence.samples))
        }
    }

    /// ln |E|, and ln 2 more where rivals depend on the samples and so need a union of their own.
    pub fn ln_size(&self, labels: usize) -> f64 {
        self.universe.ln_size(labels) + if self.universe.has_fixed_rivals() { 0.0 } else { LN_2 }
    }

    fn needed(&self, ln_size: f64, named_rows: f64, delta: f64) -> f64 {
        let Some(epsilon) = self.goal.epsilon else { return self.goal.max_samples as f64 };
        if self.goal.bound == Bound::Realizable {
            realizable_samples(ln_size, epsilon - self.universe.slack(), delta) + named_rows
        } else {
            let epsilon = epsilon - 2.0 * self.universe.slack();
            agnostic_samples(ln_size, epsilon, delta) + (2.0 * named_rows / epsilon).ceil()
        }
    }

    /// Hoeffding's bound with Ville's inequality. It holds at every count for a `tuning` that is fixed
    /// in advance, and is √(2 surprise / samples) at the count for which it is tuned.
    fn agnostic_epsilon(&self, ln_size: f64, samples: f64) -> f64 {
        let surprise = |ln_size: f64| ln_size + LN_2 - self.fixed_delta.ln();
        let tuning = match self.goal.epsilon {
            None if samples == self.goal.max_samples as f64 => {
                return (2.0 * surprise(ln_size) / samples).sqrt();
            }
            // Only an interrupt leaves fewer samples than were planned, and no part of δ is set aside for it.
            None => return 1.0,
            Some(epsilon) => {
                let planned =
                    2.0 * surprise(self.ln_size(self.labels)) / self.most_samples(self.labels) as f64;
                planned.sqrt().max(epsilon - 2.0 * self.universe.slack())
            }
        };
        surprise(ln_size) / (samples * tuning) + tuning / 2.0
    }

    /// Half of the rest of δ goes to the returned models, and half to their rivals.
    fn sequential_epsilon(&self, steps: &[Step], samples: u64, evidence: &Evidence) -> f64 {
        let surprise = LN_2 - (self.goal.delta - self.fixed_delta).ln();
        let rivals = self.universe.ln_rivals(evidence.label_count());
        let worst =
            steps.iter().map(|step| step.regret(samples as f64, surprise, rivals)).fold(0.0, f64::max);
        worst + 2.0 * self.universe.slack()
    }

    /// What the fixed bounds pay for labels that were not known in advance.
    ///
    /// Labels with a true share of `sure / planned` or more form a fixed set. All of them occur among the
    /// planned samples, and no other reaches three times that share, so models that use only frequent
    /// labels are counted already. The rest are named by rows, for an eighth of δ. The bounds have that to
    /// spare: they allow for |E| rivals, where at most half of all models can be the best of their cost.
    fn rare_naming(&self, evidence: &Evidence) -> Naming {
        let sure = 20.0 - self.fixed_delta.ln();
        let planned = self.most_samples(self.labels);
        let share = if evidence.samples < planned { f64::INFINITY } else { 3.0 * sure / planned as f64 };
        let rare = evidence.points().filter(|point| evidence.uses_rare_label(&point.model, share));
        rare.map(|point| evidence.naming(&point.model)).fold(Naming::default(), |most, naming| Naming {
            surprise: most.surprise.max(naming.surprise + 3.0 * LN_2),
            rows: most.rows.max(naming.rows),
        })
    }
}

/// The guarantee when the samples are all the inputs there are: only the search can fall short.
pub fn exact_guarantee(evidence: &Evidence) -> Result<Guarantee, String> {
    let from =
        evidence.first_wanted_cost().ok_or("no model with the correctness that was asked for was found")?;
    Ok(Guarantee {
        kind: GuaranteeKind::ExactForPool,
        epsilon: evidence.gap(),
        delta: 0.0,
        ln_class_size: 0.0,
        agnostic_epsilon: None,
        from_cost: (from > 0).then_some(from),
        only_reaching_classes: evidence.has_class_without_wanted(),
        assumes_independent_rows: false,
    })
}
