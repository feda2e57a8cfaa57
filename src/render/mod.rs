//! Views of a report for people: text, pictures, the plot and the page.
