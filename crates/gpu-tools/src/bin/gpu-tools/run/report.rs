//! What `run` prints.

use std::fmt;

use console::style;
use serde::Serialize;

use super::compare::Mismatch;
use super::syntax::Size;
use crate::list::Summary;
use crate::output::{si, table};

pub const NO_REFERENCE: &str = "the outputs depend on the group size, and none is known to be \
                                right; name the reference with --local, which --tune also takes";

#[derive(Serialize)]
pub struct Report {
    pub device: Summary,
    pub kernel: String,
    pub items: Size,
    /// Those without a mismatch come first, and within each part the fastest.
    pub timings: Vec<Timing>,
    /// Whether the first timing is the best group. It is not if `--tune` alone found a mismatch.
    pub has_best: bool,
    pub saved: Vec<String>,
}

#[derive(Serialize)]
pub struct Timing {
    /// `None` if the library chose.
    pub group: Option<Size>,
    pub seconds: f64,
    pub items_per_second: f64,
    /// Counts each array once.
    pub bytes_per_second: f64,
    /// Whether the outputs of the others were compared with this one's.
    pub is_reference: bool,
    /// The first array that differs from the reference.
    pub mismatch: Option<Mismatch>,
}

impl Timing {
    fn format_cells(&self) -> [String; 5] {
        let output = match &self.mismatch {
            Some(mismatch) => mismatch.to_string(),
            None if self.is_reference => "reference".into(),
            None => "matches".into(),
        };
        [
            self.group.as_ref().map_or("automatic".into(), Size::to_string),
            si(self.seconds, "s"),
            si(self.items_per_second, "/s"),
            si(self.bytes_per_second, "B/s"),
            output,
        ]
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let title = format!("{} over {} items on {}", self.kernel, self.items, self.device);
        writeln!(f, "{}", style(title).cyan().bold())?;
        let rows: Vec<_> = self.timings.iter().map(Timing::format_cells).collect();
        if let [[cells @ .., _]] = &rows[..] {
            table(f, ["Group", "Time", "Items", "Arrays"], [cells.clone()])?;
        } else {
            let best_group = style(rows[0][0].clone()).green().bold();
            table(f, ["Group", "Time", "Items", "Arrays", "Output"], rows)?;
            match self.has_best {
                true => writeln!(f, "best group: {best_group}")?,
                false => writeln!(f, "{} {NO_REFERENCE}", style("no best group:").yellow().bold())?,
            }
        }
        self.saved.iter().try_for_each(|path| writeln!(f, "saved {path}"))
    }
}
