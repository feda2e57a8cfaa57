//! What each column is taken to hold.

use paretree::table::{self, ColumnType, Decimal, Dialect, Reading};

use crate::{assert_refused, inputs, load, rows, samples};

/// A table whose one input has these fields.
fn file(fields: &[&str]) -> String {
    fields.iter().fold("x,y\n".to_owned(), |text, field| text + "\"" + field + "\",a\n")
}

fn read(fields: &[&str], reading: &Reading) -> paretree::Result<(ColumnType, Vec<String>)> {
    let (samples, _) = load(file(fields), reading)?;
    Ok((
        samples.inputs.columns[0].values.kind(),
        rows(&samples).into_iter().map(|mut row| row.remove(0)).collect(),
    ))
}

#[track_caller]
fn assert_reads(fields: &[&str], reading: &Reading, kind: ColumnType, expected: &[&str]) {
    let (found, values) = read(fields, reading).unwrap();
    assert_eq!((found, values.iter().map(String::as_str).collect::<Vec<_>>()), (kind, expected.to_vec()));
}

fn typed(column: &str, kind: ColumnType) -> Reading {
    Reading { types: [(column.to_owned(), kind)].into(), ..Reading::default() }
}

#[test]
fn types_are_recognised() {
    use ColumnType::*;
    let cases: [(&[&str], _, &[&str]); 15] = [
        (&["27/03/2020", "1/2/2020"], Date, &["2020-03-27", "2020-02-01"]),
        (&["3/27/2020", "1/2/2020"], Date, &["2020-03-27", "2020-01-02"]),
        (&["1 May 2020"], Date, &["2020-05-01"]),
        (&["1", "-2.50", "+3e2", ".5", "inf"], Number, &["1", "-2.5", "300", "0.5", "inf"]),
        (&["1", "", "NA", "NaN", "?", "#N/A"], Number, &["1", "", "", "", "", ""]),
        (&["1,234.5", "−7", "(3)", "2-", "1 000"], Number, &["1234.5", "-7", "-3", "-2", "1000"]),
        (&["1.234,5", "1.000"], Number, &["1234.5", "1000"]),
        (&["12%", "0", "7.5 %"], Number, &["12", "0", "7.5"]),
        (&["2024-02-29", "1969-12-31T23:59:00Z", ""], Date, &["2024-02-29", "1969-12-31", ""]),
        (&["TRUE", "false", "TRUE", "true", "NA"], Boolean, &["TRUE", "false", "TRUE", "TRUE", ""]),
        (&["yes", "no"], Boolean, &["yes", "no"]),
        (&["007", "NY", "042", "?"], Category, &["007", "NY", "042", ""]),
        (&["2", "3", "5more", "4", "5more"], Category, &["2", "3", "5more", "4", "5more"]),
        (&["null", "None", "Nan", "x"], Category, &["null", "None", "Nan", "x"]),
        (&["1.2.3", "10.0.19"], Category, &["1.2.3", "10.0.19"]),
    ];
    for (fields, kind, expected) in cases {
        assert_reads(fields, &Reading::default(), kind, expected);
    }
}

#[test]
fn a_doubtful_cell_is_named_and_not_guessed() {
    let cases: [(&[&str], &[&str]); 10] = [
        (&["1.5", "refused", "3.2", "refused", "4.1"], &["line 3", "\"refused\""]),
        (&["1", "unknown", "2", "unknown", "-"], &["line 3", "\"unknown\""]),
        (&["1", "#DIV/0!", "2", "#DIV/0!"], &["line 3", "--missing"]),
        (&["kg", "1", "2", "3"], &["line 2", "--header-line"]),
        (&["1", "2", "twelve", "4"], &["line 4", "column \"x\"", "\"twelve\"", "--missing", "x=category"]),
        (&["1.5", "2.5", "3,5"], &["line 4", "\"3,5\""]),
        (&["0.1", "0.2", "5%"], &["line 4", "\"5%\""]),
        (&["999", "1,234"], &["line 3", "--decimal"]),
        (&["2024-01-01", "2024-01-02", "2024-02-30"], &["line 4", "ISO date"]),
        (&["01/02/2024", "03/04/2024"], &["line 2", "--date-format"]),
    ];
    for (fields, parts) in cases {
        assert_refused(read(fields, &Reading::default()), parts);
    }
}

#[test]
fn points_among_semicolons_may_separate_thousands() {
    assert_refused(load("x;y\n45.000;a\n950;b\n", &Reading::default()), &["line 2", "--decimal"]);
    assert_eq!(rows(&samples("x;z;y\n45.000;0,5;a\n"))[0][0], "45000");
    assert_eq!(rows(&samples("x;z;y\n45.000;0.5;a\n"))[0][0], "45");
    assert_eq!(rows(&samples("x,y\n45.000,a\n"))[0][0], "45");
}

#[test]
fn the_user_can_settle_each_doubt() {
    use ColumnType::*;
    let with = |dialect| Reading { dialect, ..Reading::default() };
    let mark = |mark| with(Dialect { decimal: Some(mark), ..Dialect::default() });
    assert_reads(&["1,234"], &mark(Decimal::Point), Number, &["1234"]);
    assert_reads(&["1,234"], &mark(Decimal::Comma), Number, &["1.234"]);
    let missing = with(Dialect { missing: vec!["-9".into(), "gone".into()], ..Dialect::default() });
    assert_reads(&["1", "-9", "gone"], &missing, Number, &["1", "", ""]);
    let days_first = with(Dialect { date_format: Some("%d/%m/%Y".into()), ..Dialect::default() });
    assert_reads(&["01/02/2024"], &days_first, Date, &["2024-02-01"]);
    assert_reads(&["01", "1", "2"], &typed("x", Category), Category, &["01", "1", "2"]);
    assert_refused(read(&["a", "b"], &typed("x", Number)), &["line 2", "not a number"]);
    assert_refused(read(&["1"], &typed("z", Number)), &["no column \"z\"", "the columns are \"x\""]);
}

fn labelled(labels: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    labels.into_iter().fold("x,y\n".to_owned(), |text, label| format!("{text}0,{label}\n"))
}

#[test]
fn spellings_of_a_label_are_one_label_and_the_user_is_told() {
    let text = labelled(["Big cat", "big  cat ", "Big cat", "10", "1.0", "1", "1e0", "9"]);
    let (read, summary) = load(text, &Reading::default()).unwrap();
    assert_eq!(read.labels.names, ["1", "9", "10", "Big cat"]);
    assert_eq!(read.labels.codes, [3, 3, 3, 2, 0, 0, 0, 1]);
    assert_eq!(summary.notes.len(), 2);
    let accents = samples(labelled(["refusé", "refuse\u{301}", "refusé", "refusé\u{200b}", "refuse"]));
    assert_eq!(accents.labels.names, ["refuse", "refusé"]);
    assert_eq!(samples(labelled(["9007199254740992", "9007199254740993"])).labels.names.len(), 2);
}

#[test]
fn labels_that_are_no_classes_are_refused() {
    let scores = labelled((0..40).map(|row| f64::from(row) / 41.0));
    assert_refused(load(&scores, &Reading::default()), &["looks continuous", "y=category"]);
    assert_eq!(load(&scores, &typed("y", ColumnType::Category)).unwrap().0.labels.names.len(), 40);
    assert_refused(load(labelled((0..40).map(|row| row * 991)), &Reading::default()), &["looks continuous"]);
    assert_eq!(samples(labelled(0..300)).labels.names.len(), 300);
    assert_refused(load(labelled(["a", ""]), &Reading::default()), &["line 3", "label is missing"]);
    assert_eq!(samples("x,y\n1,y\n2,n\n").labels.names, ["n", "y"]);
    assert_refused(load("x,y\np,a\nq,b\nr,c\nx,y\n", &Reading::default()), &["line 5", "header is repeated"]);
}

#[test]
fn keys_of_text_are_left_out_but_numbers_never() {
    let text: String = (0..60).map(|row| format!("k{row},{row},oops{},a\n", row % 2)).collect();
    let reading = Reading { ignore: vec!["note".into()], ..Reading::default() };
    let summary = load(format!("key,id,note,y\n{text}"), &reading).unwrap().1.to_string();
    assert!(
        summary.contains("1 input (1 numeric); left out \"note\" (ignored); left out \"key\" (text"),
        "{summary}"
    );
}

#[test]
fn a_pool_keeps_its_fields_as_written() {
    let reading = Reading {
        keep_written: true,
        ignore: vec!["z".into()],
        without: Some("y".into()),
        ..Reading::default()
    };
    let (pool, _) =
        table::parse("pool", "id;x;z;y\n007;1,50;1;a\n8;NA;oops;b\n9;2;2;b\n".into(), &reading).unwrap();
    let mut drawn = pool.select(&[1]);
    drawn.append(&pool.select(&[0])).unwrap();
    let fields = |row| drawn.columns.iter().map(|column| column.field(row)).collect::<Vec<_>>();
    assert_eq!([fields(0), fields(1)], [["8", "NA", "oops"], ["007", "1.50", "1"]]);
}

#[test]
fn a_lone_column_can_have_a_missing_value() {
    assert_eq!(inputs(",x\n0,1\n1,\n2,3\n"), inputs("x\n1\nNA\n3\n"));
    assert_eq!(inputs("x\n1\n\"\"\n3\n"), inputs("x\n1\nNA\n3\n\n"));
}

#[test]
fn categories_of_any_length_that_differ_in_one_byte_stay_apart() {
    let with_b = |length, at| (0..length).map(|place| if place == at { 'b' } else { 'a' }).collect();
    let of_length = |length| (0..=length).map(move |at| with_b(length, at));
    let names: Vec<String> = (1..20).chain(255..257).flat_map(of_length).collect();
    let twice = || names.iter().chain(&names);
    let read = samples(twice().fold("x,y\n".to_owned(), |text, name| text + name + ",p\n"));
    assert!(rows(&read).iter().map(|row| &row[0]).eq(twice()));
    let paretree::table::Values::Categories(texts) = &read.inputs.columns[0].values else { panic!() };
    assert_eq!(texts.names, names);
}
