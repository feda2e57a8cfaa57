//! Draws a list or set: a row for each rule, with its conditions, an arrow and its answer.

use paretree_model::{Model, Rules};

use super::picture::{BODY, BRANCH, Canvas, Card, Pair, STRONG};
use super::{Words, put};
use crate::report::Point;

const WIDEST_CONDITIONS: i32 = 520;
const GAP: i32 = 6;
const ROW_GAP: i32 = 16;
const ARROW: i32 = 44;

/// One rule: its opening word, its conditions in lines, and its answer.
struct Row {
    opening: Card,
    lines: Vec<Vec<Card>>,
    answer: Card,
}

fn line_size(line: &[Card]) -> Pair {
    let height = line.iter().map(|card| card.size.1).max().unwrap_or(0);
    (line.iter().map(|card| card.size.0 + GAP).sum(), height)
}

/// Returns the picture's size.
pub(super) fn draw(canvas: &mut Canvas, point: &Point, rules: &Rules<String>) -> Pair {
    let rows: Vec<_> = (0..=rules.rules.len()).map(|index| row(canvas, point, rules, index)).collect();
    let widest = |width: fn(&Row) -> i32| rows.iter().map(width).max().unwrap_or(0);
    let left = widest(|row| row.opening.size.0) + GAP;
    let right =
        left + ARROW + widest(|row| row.lines.iter().map(|line| line_size(line).0).max().unwrap_or(0));
    let answer_width = widest(|row| row.answer.size.0);
    let mut top = 0;
    for mut row in rows {
        let conditions = row.lines.iter().map(|line| line_size(line).1 + GAP).sum::<i32>() - GAP;
        let height = conditions.max(row.answer.size.1);
        let (mut y, mut end) = (top + (height - conditions) / 2, left);
        let first_middle = y + line_size(&row.lines[0]).1 / 2;
        canvas.card(&row.opening, (left - GAP - row.opening.size.0, first_middle - row.opening.size.1 / 2));
        for line in &row.lines {
            let (mut x, line_height) = (left, line_size(line).1);
            for card in line {
                canvas.card(card, (x, y + (line_height - card.size.1) / 2));
                x += card.size.0 + GAP;
            }
            (y, end) = (y + line_height + GAP, end.max(x));
        }
        if row.lines.len() > 1 {
            put!(&mut canvas.lines, "M{end} {}h5v{conditions}h-5", top + (height - conditions) / 2);
            end += 5;
        }
        put!(&mut canvas.lines, "M{end} {}H{}", top + height / 2, right - 1);
        canvas.arrowhead(true);
        row.answer.size.0 = answer_width;
        canvas.card(&row.answer, (right, top + (height - row.answer.size.1) / 2));
        top += height + ROW_GAP;
    }
    (right + answer_width, top - ROW_GAP)
}

fn row(canvas: &Canvas, point: &Point, rules: &Rules<String>, index: usize) -> Row {
    let ordered = matches!(point.model, Model::List(_));
    let mut lines = vec![Vec::new()];
    let opening = match rules.rules.get(index) {
        Some(rule) => {
            for (position, condition) in canvas.words.conditions(rule).iter().enumerate() {
                let link = (position > 0).then(|| Card::plain("and", BRANCH, WIDEST_CONDITIONS));
                let test = Card::test(&condition.to_string(), WIDEST_CONDITIONS - 60);
                let cards: Vec<_> = link.into_iter().chain([test]).collect();
                match lines.last_mut() {
                    Some(line) if line_size(line).0 + line_size(&cards).0 <= WIDEST_CONDITIONS => {
                        line.extend(cards)
                    }
                    _ => lines.push(cards),
                }
            }
            if ordered && index > 0 { "else if" } else { "if" }
        }
        None if ordered => "else",
        None => {
            lines[0].push(Card::plain(Words::default(&point.model), BODY, WIDEST_CONDITIONS));
            "if"
        }
    };
    Row {
        opening: Card::plain(opening, STRONG, WIDEST_CONDITIONS),
        lines,
        answer: canvas.leaf(&point.leaves[index]),
    }
}
