//! Numbers that add over cells, in one or more channels.

use paretree_model::{Cells, Label, Loss};

/// For each cell, its non-zero value in each channel.
#[derive(Clone, Debug)]
pub(crate) struct Stats {
    channels: usize,
    starts: Vec<usize>,
    terms: Vec<(u32, i64)>,
}

impl Stats {
    /// `of_cell` gives pairs of a channel and a value.
    pub(crate) fn new<I>(cells: usize, channels: usize, of_cell: impl Fn(usize) -> I) -> Self
    where
        I: IntoIterator<Item = (usize, i64)>,
    {
        let mut stats = Self { channels, starts: vec![0], terms: Vec::with_capacity(cells) };
        for cell in 0..cells {
            let terms = of_cell(cell).into_iter().filter(|term| term.1 != 0);
            stats.terms.extend(terms.map(|(channel, value)| (channel as u32, value)));
            stats.starts.push(stats.terms.len());
        }
        stats
    }

    /// Sums over the rows of each cell. `of_row` gives a value for every channel.
    pub(crate) fn of_rows<I>(
        cell_of_row: &[u32],
        cells: usize,
        channels: usize,
        of_row: impl Fn(usize) -> I,
    ) -> Self
    where
        I: IntoIterator<Item = i64>,
    {
        let mut sums = vec![0; cells * channels];
        for (row, &cell) in cell_of_row.iter().enumerate() {
            sums[cell as usize * channels..]
                .iter_mut()
                .zip(of_row(row))
                .for_each(|(sum, value)| *sum += value);
        }
        Self::new(cells, channels, |cell| sums[cell * channels..][..channels].iter().copied().enumerate())
    }

    #[inline(always)]
    pub(crate) fn channels(&self) -> usize {
        self.channels
    }

    #[inline(always)]
    pub(crate) fn cells(&self) -> usize {
        self.starts.len() - 1
    }

    /// The number of values that are not zero.
    pub(crate) fn terms(&self) -> usize {
        self.terms.len()
    }

    /// A cell's channels and values.
    #[inline(always)]
    pub(crate) fn of(&self, cell: usize) -> &[(u32, i64)] {
        &self.terms[self.starts[cell]..self.starts[cell + 1]]
    }
}

/// Cells with the floor taken out, so that every set of cells could reach a loss of 0.
///
/// In a set of cells, a label loses `Σ weight − Σ its votes` above the floor.
pub(crate) struct Excess {
    /// For each cell, the most that any label loses. A cell of weight 0 does not matter.
    pub(crate) weights: Vec<i64>,
    /// A channel for each label.
    pub(crate) votes: Stats,
    /// What was taken out.
    pub(crate) floor: Loss,
}

impl Excess {
    pub(crate) fn new(cells: &Cells) -> Self {
        let shared = |cell| match cells.votes(cell) {
            votes if votes.len() == cells.labels() => votes.iter().map(|vote| vote.1).min().unwrap_or(0),
            _ => 0,
        };
        let votes = Stats::new(cells.len(), cells.labels(), |cell| {
            let shared = shared(cell);
            cells.votes(cell).iter().map(move |&(label, vote)| (label.index(), (vote - shared) as i64))
        });
        let weight = |cell| votes.of(cell).iter().map(|term| term.1).max().unwrap_or(0);
        Self { weights: (0..cells.len()).map(weight).collect(), votes, floor: cells.floor() }
    }

    /// For two labels, one channel says it all: the votes of label 1 less those of label 0. The
    /// better label then loses `(Σ weight − |Σ margin|) / 2`.
    pub(crate) fn margins(&self) -> Stats {
        let signed = |&(label, vote): &(u32, i64)| (0, if Label(label) == Label(0) { -vote } else { vote });
        Stats::new(self.weights.len(), 1, |cell| self.votes.of(cell).iter().map(signed))
    }
}
