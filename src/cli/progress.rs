//! Shows a run's events on standard error. Only a terminal gets a bar.

use std::io::{self, IsTerminal};
use std::sync::Mutex;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use itertools::Itertools;
use paretree_model::{Front, lock};

use super::{interrupt, tell};
use crate::explain::Event;

const ASKING: &str = "asking  {wide_bar} {pos}/{len}  {elapsed}, {eta} left";
const PROVING: &str = "proving {wide_bar} {pos}/{len} steps  {elapsed}";
const SOLVING: &str = "{spinner} {elapsed} {prefix}\n  {wide_msg}";
/// The line of the front shows at most so many points.
const SHOWN_POINTS: usize = 8;

pub struct Progress {
    quiet: bool,
    has_bar: bool,
    /// The bar, and the template that it shows.
    bar: Mutex<Option<(ProgressBar, &'static str)>>,
}

impl Progress {
    pub fn new(quiet: bool) -> Self {
        Self { quiet, has_bar: !quiet && io::stderr().is_terminal(), bar: Mutex::new(None) }
    }

    pub fn show(&self, event: Event) {
        match event {
            Event::Started => interrupt::catch(),
            Event::Warning(warning) => self.line("warning: ", warning),
            _ if self.quiet => {}
            Event::Note(note) => self.line("note: ", note),
            Event::Read(summary) => {
                self.line("", &summary.to_string());
                summary.notes.iter().for_each(|note| self.line("note: ", note));
            }
            _ if !self.has_bar => {}
            Event::Asking { answered, total } => self.count(ASKING, answered, total),
            Event::Proving { done, total } => self.count(PROVING, done, total),
            Event::Solving { class, samples, whole, front } => {
                let bar = self.bar(SOLVING);
                let proven = front.points().iter().filter(|point| front.is_optimal(point)).count();
                let (class, points) = (class.name(), front.points().len());
                let s = if samples == 1 { "" } else { "s" };
                bar.set_prefix(format!("{class}s on {samples} sample{s}: {points} found, {proven} proven"));
                bar.set_message(staircase(front, whole));
            }
        }
    }

    fn count(&self, template: &'static str, done: usize, total: usize) {
        let bar = self.bar(template);
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    }

    fn line(&self, kind: &str, text: &str) {
        match &*lock(&self.bar) {
            Some((bar, _)) => bar.suspend(|| tell(kind, text)),
            None => tell(kind, text),
        }
    }

    fn bar(&self, template: &'static str) -> ProgressBar {
        let mut current = lock(&self.bar);
        if let Some((bar, _)) = current.take_if(|(_, shown)| *shown != template) {
            bar.finish_and_clear();
        }
        let (bar, _) = current.get_or_insert_with(|| {
            let style = ProgressStyle::with_template(template).expect("the templates are valid");
            let bar = ProgressBar::no_length().with_style(style);
            bar.enable_steady_tick(Duration::from_millis(120));
            (bar, template)
        });
        bar.clone()
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Ok(Some((bar, _))) = self.bar.get_mut() {
            bar.finish_and_clear();
        }
    }
}

/// The cost and correctness of some points, the last among them. A `?` marks one that is not proven.
fn staircase(front: &Front, whole: f64) -> String {
    let points = front.points();
    let shown = points.iter().rev().step_by(points.len().div_ceil(SHOWN_POINTS)).rev().map(|point| {
        let percent = 100.0 - 100.0 * point.loss as f64 / whole.max(1.0);
        format!("{}:{percent:.1}%{}", point.cost, if front.is_optimal(point) { "" } else { "?" })
    });
    format!("cost {}", shown.format(" "))
}
