//! Rewrites the figures in the docs from benches/results.
//!
//! The text between one of these comments and the next `<!-- end -->` is replaced:
//!
//! - `<!-- table RESULTS REGEX -->`: the cases of RESULTS.csv whose NAME@N matches.
//! - `<!-- losses RESULTS -->`: a count of wins and losses, then every loss, worst first.

use std::fs;
use std::path::Path;

use regex::Regex;

use crate::chart;
use crate::shared::Result;

/// Two times within this ratio are called level.
const LEVEL: f64 = 0.97;

pub struct Record {
    pub case: String,
    pub n: usize,
    pub us: f64,
    pub peer_us: Option<f64>,
    pub copy_us: Option<f64>,
}

impl Record {
    pub const HEADER: [&str; 5] = ["case", "n", "us", "peer_us", "copy_us"];

    pub fn speed_up(&self) -> Option<f64> {
        self.peer_us.map(|peer| peer / self.us)
    }

    /// The length, as a power of two if it is a large one.
    pub fn length(&self) -> String {
        if self.n > 512 && self.n.is_power_of_two() {
            format!("2^{}", self.n.ilog2())
        } else {
            grouped(self.n)
        }
    }
}

pub fn rewrite() -> Result {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let results = |name: &str| read(&root.join(format!("benches/results/{name}.csv")));
    let marked = Regex::new(r"(?s)<!-- (table|losses) (\S+) ?([^\n]*?) -->(.*?)<!-- end -->")?;
    for page in ["docs/performance.md", "README.md"].map(|page| root.join(page)) {
        let mut text =
            fs::read_to_string(&page).map_err(|error| format!("{}: {error}", page.display()))?;
        let mut replacements = Vec::new();
        for found in marked.captures_iter(&text) {
            let records = results(&found[2])?;
            let figures =
                match &found[1] {
                    "losses" => losses(&records),
                    _ => {
                        let filter = Regex::new(&found[3])?;
                        table(records.iter().filter(|record| {
                            filter.is_match(&format!("{}@{}", record.case, record.n))
                        }))
                    }
                };
            replacements.extend(found.get(4).map(|old| (old.range(), format!("\n{figures}"))));
        }
        replacements.into_iter().rev().for_each(|(old, new)| text.replace_range(old, &new));
        fs::write(page, text)?;
    }
    Ok(fs::write(root.join("docs/speed.svg"), chart::draw(&results("gpu")?)?)?)
}

fn read(path: &Path) -> Result<Vec<Record>> {
    let parse = || -> Result<Vec<Record>> {
        let rows = csv::Reader::from_path(path)?.into_deserialize();
        rows.map(|row| {
            Ok(row.map(|(case, n, us, peer_us, copy_us)| Record {
                case,
                n,
                us,
                peer_us,
                copy_us,
            })?)
        })
        .collect()
    };
    parse().map_err(|error| format!("{}: {error}", path.display()).into())
}

fn grouped(number: usize) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), number % 1000),
    }
}

fn time(us: f64) -> String {
    match us {
        ..1.0 => format!("{us:.2}"),
        ..100.0 => format!("{us:.1}"),
        _ => grouped(us.round() as usize),
    }
}

fn table<'a>(records: impl Iterator<Item = &'a Record>) -> String {
    let header = "| Case | n | parprim, µs | Peer, µs | Speed-up | Of copy speed |\n|---|--:|--:|--:|--:|--:|\n";
    records.fold(header.into(), |table, record| {
        let speed_up = record.speed_up().map(|ratio| match ratio {
            ..LEVEL => format!("**{ratio:.2}×, slower**"),
            _ => format!("{ratio:.2}×"),
        });
        let of_copy = record.copy_us.map(|copy| format!("{:.0}%", 100.0 * copy / record.us));
        let cells = [Some(time(record.us)), record.peer_us.map(time), speed_up, of_copy];
        let cells = cells.map(Option::unwrap_or_default).join(" | ");
        format!("{table}| `{}` | {} | {cells} |\n", record.case, record.length())
    })
}

fn losses(records: &[Record]) -> String {
    let mut ratios: Vec<_> =
        records.iter().filter_map(|record| Some((record.speed_up()?, record))).collect();
    ratios.sort_by(|left, right| left.0.total_cmp(&right.0));
    let slower = ratios.partition_point(|(ratio, _)| *ratio < LEVEL);
    let faster = ratios.iter().filter(|(ratio, _)| *ratio > 1.0 / LEVEL).count();
    let (all, level) = (ratios.len(), ratios.len() - faster - slower);
    let summary = format!(
        "Of {all} cases with a peer, parprim is faster in {faster}, within 3% in {level}, and slower in {slower}.\n"
    );
    match slower {
        0 => summary,
        _ => format!("{summary}\n{}", table(ratios[..slower].iter().map(|(_, record)| *record))),
    }
}
