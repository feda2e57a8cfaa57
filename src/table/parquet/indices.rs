//! Reads a column of text as positions in its dictionary page.
//!
//! The decoder would give a counted reference to the text of each row, which is slow. So it
//! is shown the same pages with a dictionary of the integers 0, 1, 2 and so on.

use bytes::{Buf, Bytes};
use parquet::basic::Encoding;
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::column::reader::ColumnReaderImpl;
use parquet::data_type::Int32Type;
use parquet::errors::Result;
use parquet::schema::types::ColumnDescPtr;

use super::unfit;

/// The texts of a column chunk, and a reader of each row's position among them. The reader fails at a page
/// that does not use the dictionary.
pub(super) fn open(
    column: ColumnDescPtr,
    mut pages: Box<dyn PageReader>,
) -> Option<(Vec<Bytes>, ColumnReaderImpl<Int32Type>)> {
    let Page::DictionaryPage { mut buf, num_values, encoding, is_sorted } = pages.get_next_page().ok()??
    else {
        return None;
    };
    let next_text = |_| {
        let length = buf.try_get_u32_le().ok()? as usize;
        (length <= buf.len()).then(|| buf.split_to(length))
    };
    let texts = (0..num_values).map(next_text).collect::<Option<_>>()?;
    let buf = (0..num_values).flat_map(u32::to_le_bytes).collect();
    let dictionary = Some(Page::DictionaryPage { buf, num_values, encoding, is_sorted });
    Some((texts, ColumnReaderImpl::new(column, Box::new(Renumbered { dictionary, pages }))))
}

struct Renumbered {
    dictionary: Option<Page>,
    pages: Box<dyn PageReader>,
}

impl Iterator for Renumbered {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        let indexed = |page: Page| match page.encoding() {
            Encoding::RLE_DICTIONARY | Encoding::PLAIN_DICTIONARY if page.is_data_page() => Ok(page),
            _ => Err(unfit("a page does not use the dictionary")),
        };
        self.dictionary.take().map(Ok).or_else(|| Some(self.pages.next()?.and_then(indexed)))
    }
}

impl PageReader for Renumbered {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        self.next().transpose()
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        self.pages.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.pages.skip_next_page()
    }
}
