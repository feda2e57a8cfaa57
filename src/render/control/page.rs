//! The parts of `report.html` for controllers.

use super::{Controllers, RECOMMENDATION_RULE, trajectory_plot};
use crate::Result;
use crate::render::escape::Xml;
use crate::render::figures::{Count, counted};
use crate::render::page::id;
use crate::render::{Palette, Words, put};
use crate::report::{Goal, Point};

/// A controller's section lists at most so many starts.
const LISTED_STARTS: usize = 20;

impl Controllers<'_> {
    pub(in crate::render) fn title(self) -> String {
        format!("Small controllers that {}", self.aim())
    }

    pub(in crate::render) fn lead(self, out: &mut String) {
        let (front, point) = self.report.recommended();
        let name = Words::title(point).to_lowercase();
        put!(
            out,
            "<p class=\"lead\">A <a href=\"#{}\" id=\"recommended\">{name}</a> <b>{}</b>.",
            id(point),
            self.score(point)
        );
        if let Some(best) = front.points.last().filter(|best| best.cost > point.cost) {
            put!(out, " The best, with {}, {}.", counted(best.size.into(), "test"), self.score(best));
        }
        put!(out, "</p><p class=\"guarantee\">{}</p>", Xml(&self.report.claims.sentence()));
        self.warning().iter().for_each(|warning| put!(out, "<p class=\"warning\">{warning}</p>"));
    }

    pub(in crate::render) fn introduction(self) -> &'static str {
        "Each point is the best controller found for its size, judged by its worst start. "
    }

    pub(in crate::render) fn points_table(self, out: &mut String) {
        let front = &self.report.first;
        put!(
            out,
            "<div class=\"points\"><table><thead><tr><th>Controller<th class=\"n figure\">{}<th>Status</thead><tbody>",
            self.steps_heading()
        );
        for point in &front.points {
            let star = if self.recommends(point) { " <span title=\"recommended\">★</span>" } else { "" };
            put!(out, "<tr><td><a href=\"#{}\">{}</a>{star}", id(point), counted(point.size.into(), "test"));
            put!(
                out,
                "<td class=\"n\">{}<td class=\"{}\">{}\n",
                Self::steps_figure(point),
                class(point),
                self.status(point)
            );
        }
        out.push_str("</tbody></table></div>");
    }

    /// The terms of "How far to trust this".
    pub(in crate::render) fn glossary(self) -> Vec<(&'static str, String)> {
        let steps = match self.system.goal {
            Goal::Reach => {
                "The steps that a controller takes to the target. It misses the target if it fails on the way \
                 or is not there by the horizon."
            }
            Goal::Safe => "The steps that a controller takes without a failure, up to the horizon.",
        };
        let proven = "No tree within the run’s limits is as small and better, or smaller and as good.";
        vec![
            ("Guarantee", self.report.claims.sentence()),
            ("What was searched", format!("Each tree: {}.", self.scope())),
            ("Steps", format!("{steps} Each controller shown was run again from scratch.")),
            ("Proven best", proven.to_owned()),
            ("★ Recommended", format!("It is {RECOMMENDATION_RULE}.")),
        ]
    }

    pub(in crate::render) fn section(self, point: &Point, picture: Option<&str>) -> Result<String> {
        let out = &mut format!("<section class=\"model\" id=\"{}\"><h2>{}", id(point), Words::title(point));
        if self.recommends(point) {
            out.push_str(" <span class=\"badge\">★ recommended</span>");
        }
        put!(out, " <span class=\"badge {}\">{}</span></h2>", class(point), self.status(point));
        put!(out, "<p>It <b>{}</b>.", self.score(point));
        if let Some(picture) = picture {
            put!(
                out,
                "<figure class=\"picture\"><div class=\"scroll\">{picture}</div><figcaption>At each step the tree \
                 chooses the action. A leaf shows how many steps it decided.</figcaption></figure>"
            );
        }
        if let Some(plot) = trajectory_plot(self.report, point)? {
            put!(
                out,
                "<h3>Trajectories</h3><figure class=\"picture\"><div class=\"scroll\">{plot}</div></figure>"
            );
        }
        self.leaves(out, point);
        self.starts(out, point);
        out.push_str("</section>\n");
        Ok(std::mem::take(out))
    }

    fn leaves(self, out: &mut String, point: &Point) {
        out.push_str(
            "<h3>Each leaf</h3><div class=\"scroll\"><table class=\"leaves\"><thead><tr><th>When<th>Action\
             <th class=\"n\">Steps</thead>",
        );
        let palette = Palette::new(self.report);
        for (leaf, condition) in point.leaves.iter().zip(Words(self.report).leaves(&point.model)) {
            put!(
                out,
                "<tr><td>{}<td><span class=\"answer\" style=\"background:{}\">{}</span><td class=\"n\">{}\n",
                Xml(&condition),
                palette.colour(&leaf.label).tint,
                Xml(&leaf.label),
                Count(leaf.samples)
            );
        }
        out.push_str("</table></div>");
    }

    fn starts(self, out: &mut String, point: &Point) {
        let starts = self.worst_first(point);
        let heading = if starts.len() > LISTED_STARTS { "The worst starts" } else { "Each start" };
        put!(out, "<h3>{heading}</h3><table><thead><tr><th class=\"n\">Start<th>The controller</thead>");
        for (number, trajectory) in starts.iter().take(LISTED_STARTS) {
            put!(out, "<tr><td class=\"n\">{number}<td>{}\n", Self::ending(trajectory));
        }
        out.push_str("</table>");
    }
}

fn class(point: &Point) -> &'static str {
    if point.optimal { "proven" } else { "unproven" }
}
