//! The page's section on correctness against disparity.

use crate::Result;
use crate::render::escape::Xml;
use crate::render::figures::{Percent, counted};
use crate::render::{Style, Words, fairness_plot, model_text, put};
use crate::report::Report;

pub(super) fn section(out: &mut String, report: &Report) -> Result<()> {
    let Some(fairness) = &report.fairness else { return Ok(()) };
    put!(
        out,
        "<section><h2>Correctness against disparity</h2><p>Each point is the most correct tree found for its disparity, \
         whatever its cost. {} To use one, give <code>--max-disparity</code> to <code>predict</code> or \
         <code>export</code>.</p><div class=\"trade-off\"><figure class=\"plot\">{}</figure><div class=\"fair\">",
        if fairness.complete {
            "The front is proven complete."
        } else {
            "Hollow points are unproven: better trees may exist."
        },
        fairness_plot(report, fairness)?
    );
    for point in &fairness.points {
        let heading = format!(
            "Disparity {}: {}, with {}",
            Percent::fine(point.disparity.unwrap_or(0.0)),
            Words(report).score(point),
            counted(point.size.into(), "test")
        );
        put!(out, "<details><summary>{}</summary><pre>", Xml(&heading));
        model_text(report, point, Style::Plain).lines().for_each(|line| put!(out, "{}\n", Xml(line)));
        out.push_str("</pre></details>");
    }
    out.push_str("</div></div></section>\n");
    Ok(())
}
