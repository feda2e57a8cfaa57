//! The ways in which one table gets saved.

use std::io::Write;

use itertools::Itertools;
use paretree::limits;
use paretree::table::{Dialect, Reading};

use crate::{assert_refused, load, rows, samples};

const CLEAN: &str =
    "age,income,region,decision\n35,1200.5,north,deny\n60,0.25,Zürich,approve\n18,,north,deny\n";

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
}

fn each_line(edit: impl Fn(usize, &str) -> String) -> String {
    CLEAN.lines().enumerate().map(|(number, line)| edit(number, line) + "\n").collect()
}

fn with(dialect: Dialect) -> Reading {
    Reading { dialect, ..Reading::default() }
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let european = CLEAN.replace(',', ";").replace('.', ",");
    let index = |name: &'static str| {
        each_line(move |n, line| if n == 0 { format!("{name},{line}") } else { format!("{n},{line}") })
    };
    let texts = [
        CLEAN.replace(',', ";"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', "|"),
        european.replace("1200", "1.200"),
        format!("sep=;\n{european}"),
        CLEAN.replace("1200.5", "\"1200,5\"").replace("0.25", "\"0,25\""),
        CLEAN.replace("1200.5", "\"$1,200.50\"").replace("0.25", "$0.25"),
        format!("\u{feff}{CLEAN}"),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.trim_end().to_owned(),
        CLEAN.replace(',', " , "),
        CLEAN.replace(',', ",\t"),
        european.replace(';', ";\t"),
        "# a comment\n".repeat(12) + &european + &"\n  \n".repeat(3),
        CLEAN.replace('\n', "\n\n,,,\n  \n"),
        CLEAN.replace('\n', ",,\n"),
        format!("Loans\n\n{CLEAN}"),
        format!("Loans,,,\nExported,2024-03-01,,\n,,,\n{CLEAN}"),
        format!("Loans, all regions, March\n{CLEAN}"),
        format!("\"Loans; March\"\n# by hand\n{european}"),
        format!("Loans, March\nSource: bank, 2024\n\n{european}"),
        each_line(|_, line| line.split(',').map(|field| format!("\"{field}\"")).join(",")),
        each_line(|_, line| line.split(',').map(|field| format!("\"{field}\"")).join(", ")),
        index(""),
        index("Unnamed: 0"),
        european,
    ];
    let encoded = [
        utf16(CLEAN, u16::to_le_bytes),
        utf16(&CLEAN.replace(',', "\t"), u16::to_be_bytes),
        gzip(CLEAN.as_bytes()),
        gzip(&utf16(CLEAN, u16::to_le_bytes)),
    ];
    let clean = samples(CLEAN);
    assert_eq!(rows(&clean)[1], ["60", "0.25", "Zürich", "approve"]);
    for bytes in texts.map(String::into_bytes).into_iter().chain(encoded) {
        let read = load(&bytes, &Reading::default()).map(|(samples, _)| samples).map_err(|e| e.to_string());
        assert_eq!(read.as_ref(), Ok(&clean), "{:?}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn quoted_fields_hold_delimiters_quotes_and_line_ends() {
    let read = samples("note,y\n\"a,b;c\",p\n\"say \"\"hi\"\"\",q\n\"two\nlines\",p\n5\" pipe,q\n");
    assert_eq!(
        rows(&read).iter().map(|row| &row[0]).collect_vec(),
        ["a,b;c", "say \"hi\"", "two\nlines", "5\" pipe"]
    );
    let prose = "one, two\nthree, four, five\nsix, seven";
    assert_eq!(rows(&samples(format!("x,note,y\n1,\"{prose}\",p\n"))), [["1", prose, "p"]]);
    let long = ["a, b"; 40].join("\n");
    assert_eq!(rows(&samples(format!("x;note;y\n1;\"{long}\";p\n"))), [["1", &long, "p"]]);
}

#[test]
fn other_delimiters_inside_the_fields_do_not_mislead() {
    let titles = ["", "Loans\n\n", "Loans, March\n", "\"Loans; March\"\n# by hand\n"];
    let notes = ["1,5", "Doe, Jane", "a;b", "x; y", "a|b|c", "two\nlines"];
    for (delimiter, title, note, width, count) in
        itertools::iproduct!(*b",;\t|", titles, notes, [3, 9], [3, 40])
    {
        let save = |delimiter, style, title: &str| {
            let mut builder = csv::WriterBuilder::new();
            let mut writer = builder.delimiter(delimiter).quote_style(style).from_writer(Vec::from(title));
            writer.write_record((0..width).map(|column| format!("c{column}"))).unwrap();
            for row in 0..count {
                let numbers = (1..width).map(|column| (row * column % 3).to_string());
                writer.write_record([note.to_owned()].into_iter().chain(numbers)).unwrap();
            }
            String::from_utf8(writer.into_inner().unwrap()).unwrap()
        };
        let text = save(delimiter, csv::QuoteStyle::Necessary, title);
        let read = load(&text, &Reading::default()).map(|(samples, _)| samples).map_err(|e| e.to_string());
        assert_eq!(read, Ok(samples(save(b',', csv::QuoteStyle::Always, ""))), "{text:?}");
    }
}

#[test]
fn commas_in_names_and_titles_do_not_split_a_table_with_decimal_commas() {
    let headers = ["age, years;mass;y", "age;mass, kg;y", "age, years;mass, kg;y"];
    for (title, header, delimiter) in itertools::iproduct!(["", "Dogs, 2024\n"], headers, [";", "\t"]) {
        let text = format!("{title}{header}\n6;1,6;a\n1;5,3;b\n7;5,25;a\n").replace(';', delimiter);
        assert_eq!(
            rows(&samples(&text)),
            [["6", "1.6", "a"], ["1", "5.3", "b"], ["7", "5.25", "a"]],
            "{text:?}"
        );
    }
}

#[test]
fn semicolons_in_the_last_rows_do_not_split_a_table_with_commas() {
    for notes in [["a", "a", "a", "a;b"], ["a;b", "a; b; c", "a;b", "a; b; c"]] {
        let read = rows(&samples(format!("note,y\n{}", notes.map(|note| format!("{note},p\n")).concat())));
        assert_eq!(read, notes.map(|note| [note, "p"]));
    }
}

#[test]
fn a_gap_sets_a_title_apart_from_a_table_of_text() {
    let table = "colour,shape,kind\nred,round,a\nblue,flat,b\n";
    assert_eq!(samples(format!("Survey, 2024\n\n{table}")), samples(table));
}

#[test]
fn the_delimiter_of_a_wide_table_is_found() {
    let header = (0..9_000).map(|column| format!("c{column}")).join(";");
    let read = samples(format!("Title\n{header}\n{}", ("0,25;".repeat(8_999) + "a\n").repeat(9)));
    assert_eq!((read.inputs.rows, read.inputs.columns.len()), (9, 8_999));
}

#[test]
fn the_summary_says_what_was_understood() {
    let text = "Title\n;x;on;day;y\n0;1,5;yes;2024-01-01;a\n;;;;\n1;?;no;2024-01-02;b\n";
    let summary = load(text, &Reading::default()).unwrap().1.to_string();
    assert_eq!(
        summary.split_once(": ").unwrap().1,
        "2 rows, 3 inputs (1 numeric, 1 boolean, 1 date); 1 missing value; left out an unnamed index column; \
         label \"y\" (\"a\", \"b\"); delimiter ';'; decimal commas; 1 title row skipped; 1 blank row skipped"
    );
}

#[test]
fn a_broken_file_is_refused_with_the_place_and_the_remedy() {
    let cases: [(&[u8], &[&str]); 18] = [
        (b"a\tb\tc\ty\n1\t\"big\t3\tp\n2\ts\t3\tq\n4\t\"big\t3\tp\n", &["line 2", "closes in a later"]),
        (b"a,b,y\r\n1,2,\"\r\n3,4,p\r\n5,6,\"\r\n7,8,p\r\n", &["line 2", "closes in a later"]),
        (b"5.1,3.5,a\n4.9,3.0,b\n", &["not names", "--header-line"]),
        (b"\x28\xb5\x2f\xfd", &["compressed"]),
        (b"[{\"x\":1,\"y\":2},\n{\"x\":2,\"y\":3}]", &["JSON"]),
        (b"a;b,y\n1;5,a\n2;5,b\n", &["';'", "--delimiter"]),
        (b"x\n1,5\n7,25\n", &["decimal commas", "--delimiter ';'"]),
        (b"", &["no header"]),
        (b"x,y\n", &["no row"]),
        (b"x,y\r\n1,a\r\n\r\n2\r\n3,b\r\n4,b\r\n", &["line 4", "2 fields", "has 1"]),
        (b"x,y\n1,a\n2,b,c\n3,a\n4,a\n", &["line 3", "has 3"]),
        (b"x,y\n1,a\n2,\"b\n3,a\n", &["line 3", "never closed"]),
        (b"x,x,y\n1,2,a\n", &["columns 1 and 2", "\"x\""]),
        (b"5.1,3.5,a\n4.9,3.0,a\n", &["not names", "--header-line"]),
        (b"x,y\nBern,a\nZ\xfcrich,b\n", &["line 3", "--encoding"]),
        (b"x\0,\0y\0\n\x001\0,\0a\0", &["--encoding"]),
        (b"PK\x03\x04", &["workbook"]),
        (b"x y\n1 a\n", &["one column", "--delimiter"]),
    ];
    for (bytes, parts) in cases {
        assert_refused(load(bytes, &Reading::default()), parts);
    }
    let cut_short = gzip(long_table(|row| (row * row).to_string()).as_bytes());
    assert_refused(load(&cut_short[..cut_short.len() - 9], &Reading::default()), &["cannot read further"]);
}

#[test]
fn options_settle_what_the_file_cannot() {
    let read = |bytes: &[u8], dialect| rows(&load(bytes, &with(dialect)).unwrap().0);
    let plain = Dialect::default;
    assert_eq!(
        read(b"x,y\nZ\xfcrich,b\n", Dialect { encoding: Some("latin1".into()), ..plain() }),
        [["Zürich", "b"]]
    );
    assert_eq!(read(b"x y\n1 a\n", Dialect { delimiter: Some(" ".into()), ..plain() }), [["1", "a"]]);
    assert_eq!(read(b"a,b\r\n\r\n7,8\r\n1,a\r\n", Dialect { header_line: Some(3), ..plain() }), [["1", "a"]]);
}

/// Many batches long.
fn long_table(field: impl Fn(usize) -> String) -> String {
    "x,y\n".to_owned() + &(0..30_000).map(|row| format!("{},{}\n", field(row), row % 2)).collect::<String>()
}

#[test]
fn what_comes_late_in_a_long_file_is_read_like_what_comes_early() {
    let late = |text: &'static str| {
        long_table(move |row| if row == 29_000 { text.into() } else { (row % 9).to_string() })
    };
    for (text, expected) in [("2.5", "2.5"), ("\"7\"", "7"), ("\"2,5\"", "2.5"), ("NA", "")] {
        let read = rows(&samples(late(text)));
        assert_eq!((read.len(), &read[28_999][0][..], &read[29_000][0][..]), (30_000, "1", expected));
    }
    assert_refused(load(late("oops"), &Reading::default()), &["line 29002", "\"oops\""]);

    let codes = rows(&samples(long_table(|row| if row < 20_000 { "007" } else { "NY" }.into())));
    assert_eq!([&codes[0][0], &codes[29_999][0]], ["007", "NY"]);
}

#[test]
fn line_ends_inside_quotes_may_fall_anywhere_in_a_long_file() {
    let note = |row: usize| match row % 3 {
        _ if row < 9_000 => "5\" pipe".to_owned(),
        0 => format!("two\r\nlines {}", row % 7),
        _ => "\n".repeat(row % 40) + "end",
    };
    let field = |row| if row < 9_000 { note(row) } else { format!("\"{}\"", note(row)) };
    let text = long_table(field);
    let read = rows(&samples(&text));
    assert!(read.len() == 30_000 && read.iter().enumerate().all(|(at, row)| row[0] == note(at).trim()));
    let line = format!("line {}:", text.matches('\n').count() + 1);
    assert_refused(load(text.clone() + "short\n", &Reading::default()), &[&line, "has 1"]);
    assert_refused(load(text + "\"open,1\n", &Reading::default()), &[&line, "never closed"]);
}

#[test]
fn a_title_as_wide_as_a_table_of_text_is_never_taken_for_its_header() {
    let table = "colour,shape,kind\n".to_owned() + &"red,round,a\nblue,flat,b\nred,flat,a\n".repeat(5);
    let short = "colour,shape,kind\nred,round,a\nblue,flat,b\n";
    let cases = [
        (format!("Survey,spring,draft\n{table}"), &table[..], 2),
        (format!("Survey,spring,draft\r\nby,the,office\r\n{table}"), &table[..], 3),
        (format!("Survey, spring, draft\n{short}"), short, 2),
        (format!("Survey,spring,draft\n\n{short}"), short, 3),
    ];
    for (text, clean, line) in cases {
        let advice = format!("--header-line {line} if it is, or --header-line 1 if");
        assert_refused(load(&text, &Reading::default()), &["title", &advice]);
        let settled = with(Dialect { header_line: Some(line), ..Dialect::default() });
        assert_eq!(load(&text, &settled).unwrap().0, samples(clean));
    }
    // Where most rows have words of their own, the first is a row like the others.
    assert_eq!(
        samples("x,y\n".to_owned() + &('a'..='w').map(|c| format!("{c},{c}\n")).join("")).inputs.rows,
        23
    );
}

#[test]
fn input_past_a_limit_is_refused() {
    let long_field = format!("x,y\n{},a\n", "z".repeat(limits::FIELD_BYTES + 1));
    assert_refused(load(long_field, &Reading::default()), &["line 2", "limit of 1 MiB"]);
    let wide = (0..=limits::COLUMNS).map(|column| format!("c{column}")).join(",");
    assert_refused(load(wide, &Reading::default()), &["100001 columns"]);
    assert_refused(load(vec![b'z'; 2 * limits::ROW_BYTES], &Reading::default()), &["limit of 16 MiB"]);
    let labels: String = (0..=limits::LABELS).map(|label| format!("1,k{label}\n")).collect();
    assert_refused(load(format!("x,y\n{labels}"), &Reading::default()), &["10001 different labels"]);
}
