//! Pictures are well formed, and nothing in them overlaps.

use paretree::render;
use paretree::report::Report;
use resvg::usvg::roxmltree::Document;

use crate::{all_classes, applicants, explain, many_labels, votes};

fn assert_boxes_apart(report: &Report) {
    for point in report.fronts().flat_map(|front| &front.points) {
        let svg = render::picture(report, point);
        let document = Document::parse(&svg).unwrap();
        let rectangles = document.descendants().filter(|node| node.has_tag_name("rect"));
        // The panel of a member lies under its boxes, and has no stroke.
        let rectangles = rectangles.filter(|node| node.has_attribute("stroke") || !node.has_attribute("rx"));
        let edges = |node: resvg::usvg::roxmltree::Node| {
            let [x, y, width, height] =
                ["x", "y", "width", "height"].map(|key| node.attribute(key).unwrap().parse::<i32>().unwrap());
            let shift =
                node.parent().and_then(|group| group.attribute("transform")).unwrap_or("translate(0 0)");
            let (right, down) = shift["translate(".len()..shift.len() - 1].split_once(' ').unwrap();
            let (x, y) = (x + right.parse::<i32>().unwrap(), y + down.parse::<i32>().unwrap());
            [x, y, x + width, y + height]
        };
        let boxes: Vec<_> = rectangles.map(edges).collect();
        let (page, boxes) = boxes.split_first().unwrap();
        assert!(boxes.len() >= point.leaves.len());
        for (index, a) in boxes.iter().enumerate() {
            assert!(page[0] < a[0] && page[1] < a[1] && a[2] < page[2] && a[3] < page[3], "{svg}");
            assert!(
                boxes[..index].iter().all(|b| a[2] < b[0] || b[2] < a[0] || a[3] < b[1] || b[3] < a[1]),
                "{svg}"
            );
        }
    }
}

#[test]
fn boxes_stay_apart_and_on_the_page() {
    assert_boxes_apart(&all_classes());
    assert_boxes_apart(&many_labels());
    assert_boxes_apart(&votes().0);
    let long = applicants(3, 600)
        .replace("approve", &"approve after a second look ".repeat(4))
        .replace("age", &"age_".repeat(20));
    assert_boxes_apart(&explain("max_size = 15\nmax_depth = 4\ncuts = 4", &long));
}

#[test]
fn users_text_is_text_in_svg() {
    let report = explain("", "\"R&D <b>\"\"é\"\"\",y\n1,</text><script>\n2,\u{1}'\n");
    let svg = render::picture(&report, report.first.points.last().unwrap());
    let document = Document::parse(&svg).unwrap();
    let texts: Vec<_> =
        document.descendants().filter(|node| node.is_text()).filter_map(|node| node.text()).collect();
    assert!(
        ["R&D <b>\"é\" < 2", "</text><script>", "\\u{1}'"].iter().all(|text| texts.contains(text)),
        "{texts:?}"
    );
}

#[test]
fn the_plot_names_every_class_and_the_floor() {
    let svg = render::plot(&all_classes()).unwrap();
    Document::parse(&svg).unwrap();
    for words in
        ["best tree", "best diagram", "best list", "best set", "recommended", "limit of these predicates"]
    {
        assert!(svg.contains(words), "{words}");
    }
}

#[test]
fn one_label_is_drawn_too() {
    let report = explain("", "x,y\n1,same\n2,same\n");
    assert_eq!(report.first.points[0].correctness, 1.0);
    Document::parse(&render::plot(&report).unwrap()).unwrap();
    assert!(render::png(&render::picture(&report, &report.first.points[0])).unwrap().starts_with(b"\x89PNG"));
}
