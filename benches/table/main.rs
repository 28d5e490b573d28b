//! Times cases against their peers and a copy, and checks each result. See docs/performance.md.

#[macro_use]
#[path = "../shared/mod.rs"]
mod shared;

mod chart;
mod measure;
#[cfg_attr(feature = "cuda", path = "cub.rs")]
#[cfg_attr(not(feature = "cuda"), path = "cpu_peers.rs")]
mod peers;
mod report;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use regex::Regex;

use measure::{Row, Table};
use shared::case::Case;
use shared::{Result, list};

fn command() -> Command {
    let flag = |name| Arg::new(name).long(name).action(ArgAction::SetTrue);
    let many = |name, value| Arg::new(name).long(name).value_name(value).action(ArgAction::Append);
    Command::new("table")
        .about("Times parprim against its peers and a copy, and checks each result")
        .arg(
            Arg::new("filter")
                .value_name("REGEX")
                .value_parser(Regex::new)
                .action(ArgAction::Append)
                .help("Run the default cases whose NAME@N matches any of these"),
        )
        .arg(many("case", "NAME").requires("n").help("Run this case; a{b,c} stands for ab and ac"))
        .arg(
            many("n", "N,...")
                .value_parser(parse_length)
                .value_delimiter(',')
                .requires("case")
                .help("The lengths for --case, as 1000003 or 2^28"),
        )
        .arg(
            Arg::new("csv")
                .long("csv")
                .value_name("FILE")
                .value_parser(value_parser!(PathBuf))
                .help("Write the results here too"),
        )
        .arg(flag("list").help("Print the cases and stop"))
        .arg(flag("no-peer").help("Check results, but time no peer"))
        .arg(flag("routes").help("Print the time of every route that a peer has"))
        .arg(flag("once").help("Run each case once, with no check or peer, for a profiler"))
        .arg(flag("report").help("Rewrite the figures in the docs from benches/results, and stop"))
        // Cargo passes this to every benchmark.
        .arg(flag("bench").hide(true))
}

fn parse_length(text: &str) -> std::result::Result<usize, &'static str> {
    match text.strip_prefix("2^") {
        Some(power) => power.parse().ok().and_then(|power| 2usize.checked_pow(power)),
        None => text.parse().ok(),
    }
    .filter(|&n| n < 1 << 48)
    .ok_or("expected a length such as 1000003 or 2^28")
}

fn chosen_cases(arguments: &ArgMatches) -> Result<Vec<Case>> {
    let filters: Vec<&Regex> = arguments.get_many("filter").unwrap_or_default().collect();
    let mut cases = list::cases()?;
    if !filters.is_empty() || arguments.contains_id("case") {
        cases.retain(|case| {
            filters.iter().any(|filter| filter.is_match(&format!("{}@{}", case.name, case.n)))
        });
    }
    let patterns = arguments.get_many::<String>("case").unwrap_or_default();
    for name in patterns.flat_map(|pattern| list::expand(pattern)) {
        for &n in arguments.get_many("n").unwrap_or_default() {
            cases.push(Case::parse(&name, n)?);
        }
    }
    if let Some(case) = cases.iter().find(|case| case.on_cpu != shared::rig::ON_CPU) {
        let build = if case.on_cpu { "without" } else { "with" };
        return Err(format!("`{}` needs a build {build} the `cuda` feature", case.name).into());
    }
    if cases.is_empty() { Err("no case matches; try --list".into()) } else { Ok(cases) }
}

fn print(case: &Case, row: &Row) {
    let time = |us: Option<f64>| us.map_or(String::new(), |us| format!("{us:.1}"));
    let ours = row.ours.as_ref().ok().copied();
    let ratio = |other: Option<f64>| {
        other.zip(ours).map_or(String::new(), |(other, ours)| format!("{:.2}", other / ours))
    };
    let (peer, route) =
        (row.peer.as_ref().map(|peer| peer.0), row.peer.as_ref().map_or("", |peer| &peer.1));
    let failure =
        row.ours.as_ref().err().map_or(String::new(), |error| format!("  FAILED: {error}"));
    let cells = [time(ours), time(peer), ratio(peer), time(row.copy), ratio(row.copy)];
    print_line(&case.name, &case.n.to_string(), cells, &format!("{route}{failure}"));
}

fn print_line(case: &str, n: &str, cells: [impl std::fmt::Display; 5], note: &str) {
    let [ours, peer, over_peer, copy, over_copy] = cells;
    println!("{case:<36}{n:>11}{ours:>10}{peer:>10}{over_peer:>7}{copy:>9}{over_copy:>6} {note}");
}

fn run() -> Result {
    let arguments = command().get_matches();
    if arguments.get_flag("report") {
        return report::rewrite();
    }
    let cases = chosen_cases(&arguments)?;
    if arguments.get_flag("list") {
        cases.iter().for_each(|case| println!("{}@{}", case.name, case.n));
        return Ok(());
    }
    if arguments.get_flag("once") {
        return measure::run_once(&cases);
    }
    let start = Instant::now();
    let mut table = Table::new(!arguments.get_flag("no-peer"), arguments.get_flag("routes"))?;
    let open = |path: &PathBuf| {
        csv::Writer::from_path(path).map_err(|error| format!("{}: {error}", path.display()))
    };
    let mut csv = arguments.get_one("csv").map(open).transpose()?;
    csv.iter_mut().try_for_each(|csv| csv.write_record(report::Record::HEADER))?;
    print_line("case", "n", ["us", "peer us", "xpeer", "copy us", "xcopy"], "peer");
    let mut failures = 0;
    for case in &cases {
        let row = table.measure(case);
        print(case, &row);
        failures += usize::from(row.ours.is_err());
        if let (Some(csv), Ok(ours)) = (&mut csv, row.ours) {
            let times = [Some(ours), row.peer.map(|peer| peer.0), row.copy];
            let times = times.map(|us| us.map_or(String::new(), |us| format!("{us:.3}")));
            csv.write_record([case.name.clone(), case.n.to_string()].iter().chain(&times))?;
            // What was measured survives a later case that hangs.
            csv.flush()?;
        }
    }
    println!("{} cases in {:.1?}", cases.len(), start.elapsed());
    if failures == 0 { Ok(()) } else { Err(format!("{failures} cases failed").into()) }
}

fn main() -> ExitCode {
    run().map_or_else(
        |error| {
            eprintln!("table: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
