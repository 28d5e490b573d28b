//! The README's chart: a bar for each of a fixed list of cases, against CUB.

use std::fmt::Write;

use crate::report::Record;
use crate::shared::Result;

/// Each case, with the power of two that is its length, and its label.
const BARS: [(&str, u32, &str); 14] = [
    ("sort/u32-uniform", 28, "sort u32"),
    ("sort/u64-uniform", 28, "sort u64"),
    ("sort/f32-normal", 28, "sort f32, normal"),
    ("sort/u32-zipf", 28, "sort u32, Zipf"),
    ("sort/u32+u32-uniform", 28, "sort u32 with values"),
    ("sort/u32-uniform", 20, "sort u32"),
    ("sort/u32-uniform", 13, "sort u32"),
    ("segsort/u32-4096", 26, "sort u32, segments of 4,096"),
    ("topk/f32-normal-k1024", 26, "top 1,024 of f32"),
    ("scan/u32", 28, "scan u32"),
    ("scan/u8", 28, "scan u8"),
    ("segscan/u32-flags8", 28, "segmented scan u32"),
    ("compact/u32-flags8-50", 28, "compact u32, half kept"),
    ("reduce/u32", 28, "reduce u32"),
];

const LEFT: f64 = 260.0;
const LONGEST: f64 = 400.0;
const TOP: usize = 44;
const PITCH: usize = 24;

pub fn draw(records: &[Record]) -> Result<String> {
    let mut bars = Vec::new();
    for (case, power, label) in BARS {
        let record = records.iter().find(|record| (&*record.case, record.n) == (case, 1 << power));
        let ratio = record
            .and_then(Record::speed_up)
            .ok_or(format!("the chart needs {case} at 2^{power}"))?;
        bars.push((label, power, ratio));
    }
    let scale = LONGEST / bars.iter().map(|bar| bar.2).fold(1.0, f64::max);
    let (bottom, level) = (TOP + PITCH * bars.len(), LEFT + scale);
    let mut svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="720" height="{}" font-family="sans-serif" font-size="13">
<rect width="100%" height="100%" fill="#fff"/>
<text x="360" y="24" text-anchor="middle" font-size="15" font-weight="bold">Speed relative to CUB (longer is faster)</text>
"##,
        bottom + 30
    );
    for (row, (label, power, ratio)) in bars.into_iter().enumerate() {
        let (y, width) = (TOP + PITCH * row, ratio * scale);
        let (baseline, colour) = (y + 14, if ratio < 1.0 { "#d1603d" } else { "#3d7ebf" });
        writeln!(
            svg,
            r#"<text x="12" y="{baseline}">{label}</text>
<text x="{}" y="{baseline}">n = 2<tspan dy="-5" font-size="10">{power}</tspan></text>
<rect x="{LEFT}" y="{y}" width="{width:.1}" height="18" fill="{colour}"/>
<text x="{:.1}" y="{baseline}">{ratio:.2}×</text>"#,
            LEFT - 56.0,
            level.max(LEFT + width) + 6.0
        )?;
    }
    writeln!(
        svg,
        r##"<path d="M{level:.1} {}V{bottom}" stroke="#000" stroke-dasharray="4 3"/>
<text x="{level:.1}" y="{}" text-anchor="middle">CUB</text>
</svg>"##,
        TOP - 6,
        bottom + 16
    )?;
    Ok(svg)
}
