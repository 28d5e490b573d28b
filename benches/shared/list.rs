//! The cases that run by default.

use super::Result;
use super::case::Case;

const LARGE: &[usize] = &[1 << 28];
const MIDDLE: &[usize] = &[1 << 26];
const POWERS: &[usize] = &[1 << 10, 1 << 13, 1 << 16, 1 << 20, 1 << 24, 1 << 28];
const SPREAD: &[usize] = &[20_011, 1_000_003, 40_000_003];
const ODD: &[usize] = &[1, 37, 1_001, 4_999, 20_011, 100_003, 300_007, 3_000_017, 40_000_003];

/// Names, and the lengths to run each at. A name stands for every choice within its braces.
const GPU: &[(&str, &[usize])] = &[
    // These come first, while no kernel has been loaded.
    (
        "{scan/u32,segscan/u32-flags8,reduce/u32,compact/u32,reduce-by-key/u32-runs10}-first-run",
        &[1 << 20],
    ),
    ("{sort/u32,sort/u64+u32,segsort/u32-short,topk/f32-k50}-first-run", &[1 << 20]),
    ("{scan/u32,reduce/u32,compact/u32-flags8-50,sort/u32-uniform}-host", &[1 << 10]),
    ("scan/u32-cudarc-host", &[1 << 10]),
    //
    ("{scan/u32,compact/u32-flags8-50,reduce/u32}", POWERS),
    ("{scan/u32,compact/u32-flags8-50}", ODD),
    ("scan/{u8,u16,u64,f32,f64,f32-max,u8-to-u32}", &[3_001, 777_777, 1 << 28]),
    ("scan/u32-{backward,exclusive,in-place,shifted,skewed,rows-3,rows-1000,custom-op}", LARGE),
    ("segscan/{u32-flags32,u32-flags8,u32-flags1,f32-flags8-backward}", LARGE),
    (
        "{segscan/u32-flags8-tiny,segscan/u32-offsets-short,segreduce/u32-offsets-short}",
        &[20_011, 3_000_017],
    ),
    ("{segscan,segreduce}/u32-offsets-{1000,30000}", &[100_003, 3_000_017]),
    ("{segscan,segreduce}/u32-offsets-{tiny,short,4096,8388608,powerlaw}", MIDDLE),
    ("{segscan,segreduce}/u32-offsets-{tiny,8388608,powerlaw}-vs-composed", MIDDLE),
    (
        "compact/u32-{flags32-50,flags32-50-backward,flags1-50,flags8-1,flags8-10,predicate-50}",
        LARGE,
    ),
    ("compact/{u64-flags8-99,u8-flags8-50,u32-flags8-50-skewed}", LARGE),
    ("compact/u32-{flags8-50-indices,predicate-0-find}", LARGE),
    ("compact/u32-flags8-50-partition", &[40_000_003]),
    ("{reduce/f32,reduce/f32-argmax,map/f32,zip/f32}", LARGE),
    ("{fill/u8,fill/u32,iota/u32,copy/u32,copy/u8-skewed,random/u32,gather/u32-sorted}", SPREAD),
    ("{gather,scatter}/{u8,u32,u64}", SPREAD),
    (
        "{map/f32,zip/f32,reduce/f32-argmax,compact/u32-predicate-50,compact/u32-predicate-0-find}",
        SPREAD,
    ),
    ("{unique,run-lengths,reduce-by-key}/u32-runs10", SPREAD),
    ("{unique,run-lengths,reduce-by-key}/u32-{runs1,runs10,runs1000}", MIDDLE),
    //
    ("sort/{u32,u32+u32,u64}-uniform", POWERS),
    ("sort/{u32,u32+u32,u64}-uniform", ODD),
    ("sort/{u32,u32+u32}-uniform", &[100_000_007, 1 << 30]),
    ("sort/{u64+u32-uniform,u32-uniform-in-place,f32-normal,f64-normal,f32+u32-normal}", LARGE),
    ("sort/{u32-and3,u64-and3,u32-zipf,u32+u32-zipf,u32-few,u64-narrow,u64+u32-narrow}", LARGE),
    ("{sort/u32-sorted,sort/u32-equal,argsort/f32-normal}", LARGE),
    ("sort/{u8,u16,u16+u32,u64+u64,f32}-uniform", &[100_003, 40_000_003]),
    ("sort/{u32,u64,u32+u32}-{reversed,nearly-sorted,timestamps,morton}", &[40_000_003]),
    (
        "sort/{u32,u64,u32+u32}-{clusters,nested,one-bucket,crowded,duplicates}",
        &[300_007, 100_000_007],
    ),
    ("sort/{u32,u64,u32+u32}-{zipf,and3}", &[30_011, 1_000_003, 2_850_007, 4_300_003]),
    (
        "{sort/u32+u32-zipf,sort/u64-narrow,sort/u32-few,argsort/f32-normal}",
        &[4_999, 100_003, 3_000_017],
    ),
    (
        "sort/{f16-normal,u32-descending,f32-normal-descending,u32-bits8,u32-bits20,u32+u32-bits12}",
        SPREAD,
    ),
    ("segsort/{u32,u32+u32}-{tiny,short,4096,131072,8388608,powerlaw}", MIDDLE),
    ("segsort/u32-{short,131072,8388608,powerlaw}-vs-composed", MIDDLE),
    ("segsort/u32-{20,33,70,1500,20011}", &[3_001, 100_003, 3_000_017]),
    ("segsort/u32+u32-{48,70,700}", &[3_001, 100_003, 9_000_011]),
    ("topk/f32-normal-{k1024,131072-k50,k1,k100000,1000-k8}", MIDDLE),
    ("topk/f32-normal-{k50,k1024}", &[50_257, 777_777, 3_000_017]),
    //
    ("{scan/u32,compact/u32-flags8-50,sort/u32-uniform}-one-off", &[1_001, 3_000_017, 1 << 26]),
    ("{scan/u32,compact/u32-flags8-50,sort/u32-uniform}-cudarc", &[1_001, 3_000_017]),
    (
        "{scan/u32,segscan/u32-flags8,compact/u32-flags8-50,reduce/u32}-portable",
        &[100_003, 1 << 28],
    ),
    ("sort/{u32-uniform,u32+u32-uniform,u64-uniform,f32-normal}-portable", &[100_003, 1 << 28]),
    ("{segsort/u32-short,topk/f32-normal-k1024}-portable", MIDDLE),
];

const CPU: &[(&str, &[usize])] = &[
    ("cpu-{scan/u32,scan/f32,segscan/u32-flags8,compact/u32-flags8-50}", &[1 << 14, 1 << 26]),
    ("cpu-{scan/u32,compact/u32-flags8-50}", &[37, 1_001, 300_007, 3_000_017]),
    ("cpu-scan/{u8,u64,f32-max,u8-to-u32,u32-backward,u32-rows-3,u32-custom-op}", &[20_000_003]),
    ("cpu-{segscan,segreduce}/u32-offsets-{tiny,short,powerlaw}", &[20_000_003]),
    (
        "cpu-compact/{u32-flags1-50,u32-flags8-1,u64-flags8-99,u8-flags8-50,u32-predicate-50}",
        &[20_000_003],
    ),
    ("cpu-compact/u32-{flags8-50-partition,flags8-50-indices,predicate-0-find}", &[20_000_003]),
    ("cpu-{reduce/u32,reduce/f32,reduce/f32-argmax,map/f32}", &[1 << 14, 20_000_003]),
    ("cpu-{gather/u32,scatter/u32,fill/u32,copy/u32,zip/f32}", &[20_000_003]),
    ("cpu-{unique,run-lengths,reduce-by-key}/u32-runs10", &[20_000_003]),
    ("cpu-sort/u32-uniform", &[37, 1 << 10, 4_999, 1 << 16, 300_007, 3_000_017, 1 << 26]),
    ("cpu-sort/{u64-uniform,f32-normal,u32+u32-uniform,u32-zipf}", &[1_001, 100_003, 1 << 26]),
    ("cpu-sort/{u8-uniform,u16-uniform,u64+u32-uniform,u32-descending}", &[3_000_017]),
    (
        "cpu-sort/u32-{sorted,reversed,nearly-sorted,few,and3,clusters,nested,one-bucket}",
        &[3_000_017],
    ),
    ("cpu-sort/{u64-narrow,u64-timestamps,u64-morton,u32+u32-duplicates}", &[3_000_017]),
    ("cpu-{argsort/f32-normal,topk/f32-normal-k1024,topk/f32-normal-50257-k50}", &[3_000_017]),
    ("cpu-segsort/{u32,u32+u32}-{tiny,short,4096,powerlaw}", &[3_000_017]),
    ("cpu-{scan/u32,compact/u32-flags8-50,sort/u32-uniform}-one-off", &[1_001, 3_000_017]),
];

/// The default cases of this build's back end.
pub fn cases() -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for (pattern, lengths) in if super::rig::ON_CPU { CPU } else { GPU } {
        for name in expand(pattern) {
            for &n in *lengths {
                cases.push(Case::parse(&name, n)?);
            }
        }
    }
    Ok(cases)
}

/// The names that a pattern stands for, as in a shell.
pub fn expand(pattern: &str) -> Vec<String> {
    let Some((before, (choices, after))) =
        pattern.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?)))
    else {
        return vec![pattern.into()];
    };
    choices.split(',').flat_map(|choice| expand(&format!("{before}{choice}{after}"))).collect()
}
