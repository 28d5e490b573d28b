//! Prints the commonest words of a text file. count.rs is the part that uses parprim.

mod count;
mod tokens;

use std::borrow::Cow;
use std::error::Error;
use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Arg, ArgAction, Command, value_parser};
use parprim::Cpu;

use count::{Tally, count};
use tokens::Tokens;

fn command() -> Command {
    Command::new("word_count")
        .about("Prints the commonest words of a text. Ties go to the word that came first.")
        .arg(
            Arg::new("FILE")
                .value_parser(value_parser!(PathBuf))
                .default_value("README.md")
                .help("A UTF-8 text"),
        )
        .arg(
            Arg::new("top")
                .long("top")
                .value_name("N")
                .value_parser(value_parser!(usize))
                .default_value("20")
                .help("How many words to print"),
        )
        .arg(
            Arg::new("cpu")
                .long("cpu")
                .action(ArgAction::SetTrue)
                .help("Use the CPU even where there is a GPU"),
        )
}

/// The tally, and the name of the back end that made it.
fn count_on_best(
    tokens: &Tokens,
    top: usize,
    force_cpu: bool,
) -> parprim::Result<(Tally, &'static str)> {
    if !force_cpu {
        #[cfg(feature = "cuda")]
        match parprim::Cuda::new(0) {
            Err(parprim::Error::NoSuchDevice { .. }) => {}
            gpu => return Ok((count(&gpu?, tokens, top)?, "GPU")),
        }
    }
    Ok((count(&Cpu::new(), tokens, top)?, "CPU"))
}

fn print(tokens: &Tokens, tally: &Tally) -> std::io::Result<()> {
    let mut out = std::io::BufWriter::new(std::io::stdout().lock());
    writeln!(out, "{} words, {} distinct", tally.words, tally.distinct)?;
    for ((rank, count), &key) in tally.ranks.iter().zip(&tally.counts).zip(&tally.keys) {
        writeln!(out, "{rank:>6} {count:>10}  {}", tokens.spelling(key))?;
    }
    out.flush()
}

fn run() -> Result<(), Box<dyn Error>> {
    let arguments = command().get_matches();
    let path: &PathBuf = arguments.get_one("FILE").expect("it has a default");
    let top = *arguments.get_one("top").expect("it has a default");

    let bytes =
        std::fs::read(path).map_err(|error| format!("cannot read {}: {error}", path.display()))?;
    let text = String::from_utf8_lossy(&bytes);
    if let Cow::Owned(_) = text {
        eprintln!(
            "warning: {} is not all UTF-8, and its other bytes split words; convert it with iconv",
            path.display()
        );
    }
    let tokens = Tokens::of(&text);
    let (tally, backend) = count_on_best(&tokens, top, arguments.get_flag("cpu"))?;
    eprintln!("Counted on the {backend}.");
    match print(&tokens, &tally) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

fn main() -> ExitCode {
    if let Err(error) = run() {
        eprintln!("word_count: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The totals, then the rank, count and spelling of each of the `top` words.
    fn counted(text: &str, top: usize) -> String {
        let tokens = Tokens::of(text);
        let tally = count(&Cpu::new(), &tokens, top).unwrap();
        let rows = (0..tally.keys.len()).map(|i| {
            format!(", {} {} {}", tally.ranks[i], tally.counts[i], tokens.spelling(tally.keys[i]))
        });
        format!("{} {}{}", tally.words, tally.distinct, rows.collect::<String>())
    }

    #[test]
    fn ties_share_a_rank_and_keep_the_order_of_the_text() {
        assert_eq!(counted("To be, or not to be: that", 4), "7 5, 1 2 to, 1 2 be, 3 1 or, 3 1 not");
    }

    #[test]
    fn words_that_start_alike_stay_apart() {
        let text = "primitiv primitives Primitive primitive";
        assert_eq!(counted(text, 9), "4 3, 1 2 primitive, 2 1 primitiv, 2 1 primitives");
    }

    #[test]
    fn words_may_hold_accents_digits_and_apostrophes_but_numbers_are_dropped() {
        assert_eq!(
            counted("Été 1984 __ 👩\u{200d}🔬 u32 été don't 7 DON’T", 9),
            "5 3, 1 2 été, 1 2 don't, 3 1 u32"
        );
    }

    #[test]
    fn a_text_may_have_no_words() {
        assert_eq!(counted("", 9), "0 0");
        assert_eq!(counted("1 + 1", 9), "0 0");
    }
}
