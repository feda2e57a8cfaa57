//! Controllers in the terminal.

use super::{Controllers, RECOMMENDATION_RULE};
use crate::render::figures::counted;
use crate::render::text::titled;
use crate::render::typeset::{paragraph, table};
use crate::render::{Style, Words, put, terminal};
use crate::report::Point;

/// The text of one controller lists at most so many starts.
const LISTED_STARTS: usize = 10;

impl Controllers<'_> {
    /// The table of the front, and the recommended controller in full, or all of them.
    pub(in crate::render) fn summary(self, style: Style, all_models: bool) -> String {
        let (out, (front, recommended)) = (&mut String::new(), self.report.recommended());
        let state = if front.complete { "proven complete" } else { "NOT proven complete" };
        let heading =
            format!("Best trees to {} from {}, {state}", self.aim(), counted(self.report.samples, "start"));
        put!(out, "{}\n{}\n", style.bold(&heading), style.dim(&format!("Searched: {}", self.scope())));
        let mut rows = self.front_table();
        let marks = front.points.iter().map(|point| if self.recommends(point) { "*" } else { "" });
        rows.iter_mut()
            .zip([""].into_iter().chain(marks))
            .for_each(|(row, mark)| row.insert(0, mark.to_owned()));
        put!(out, "{}\n", table(&rows, style));
        if let Some(warning) = self.warning() {
            paragraph(out, &warning);
            out.push('\n');
        }
        let others = front.points.iter().filter(|&point| all_models && !std::ptr::eq(point, recommended));
        others.for_each(|point| put!(out, "{}\n", titled(self.report, point, style)));
        if self.recommends(recommended) {
            paragraph(out, &format!("* Recommended: {RECOMMENDATION_RULE}."));
            out.push('\n');
        }
        put!(out, "{}\n", titled(self.report, recommended, style));
        paragraph(out, &self.report.claims.sentence());
        std::mem::take(out)
    }

    /// One controller in full, with what it does from its worst starts.
    pub(in crate::render) fn point_text(self, point: &Point, style: Style) -> String {
        let (out, starts) = (&mut titled(self.report, point, style), self.worst_first(point));
        put!(out, "\nIt is {}.\n", self.status(point));
        for (number, trajectory) in starts.iter().take(LISTED_STARTS) {
            put!(out, "From start {number} it {}.\n", Self::ending(trajectory));
        }
        if starts.len() > LISTED_STARTS {
            put!(out, "From the other starts it does no worse.\n");
        }
        for note in Words(self.report).notes(&point.model) {
            put!(out, "{}\n", style.dim(&terminal(&note)));
        }
        out.push('\n');
        paragraph(out, &self.report.claims.sentence());
        std::mem::take(out)
    }
}
