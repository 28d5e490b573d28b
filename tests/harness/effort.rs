//! How much the tests do, as the environment sets it.

use std::sync::LazyLock;

pub struct Effort {
    /// `PARPRIM_TEST_SEED`: other values give other cases.
    pub seed: u64,
    /// `PARPRIM_TEST_PERCENT`: the share of the usual number of cases that each test runs.
    pub percent: f64,
    /// `PARPRIM_TEST_SANITIZER`: the compute-sanitizer tool that is watching. It lowers the default share.
    pub sanitizer: Option<String>,
    /// `PARPRIM_TEST_TRACE=1`: prints each case before it runs, to find one that hangs or crashes.
    pub trace: bool,
}

impl Effort {
    pub fn get() -> &'static Self {
        static EFFORT: LazyLock<Effort> = LazyLock::new(|| {
            let sanitizer: Option<String> = variable("PARPRIM_TEST_SANITIZER");
            let percent = match sanitizer.as_deref() {
                None => 100.0,
                Some("memcheck" | "initcheck" | "synccheck") => 2.0,
                Some("racecheck") => 0.0,
                Some(other) => panic!("PARPRIM_TEST_SANITIZER: there is no tool `{other}`"),
            };
            Effort {
                seed: variable("PARPRIM_TEST_SEED").unwrap_or(0),
                percent: variable("PARPRIM_TEST_PERCENT").unwrap_or(percent),
                sanitizer,
                trace: variable("PARPRIM_TEST_TRACE") == Some(1),
            }
        });
        &EFFORT
    }

    pub fn is_under(&self, tool: &str) -> bool {
        self.sanitizer.as_deref() == Some(tool)
    }

    /// The share of `usual` to run, and never none.
    pub fn scale(&self, usual: usize) -> usize {
        ((usual as f64 * self.percent / 100.0) as usize).max(1)
    }

    /// The length to use in place of `usual`, where nothing depends on its value.
    pub fn shorten(&self, usual: usize) -> usize {
        if self.sanitizer.is_some() { usual.min(100_000 + usual % 50_000) } else { usual }
    }
}

/// The value of an environment variable, if it is set.
pub fn variable<T: std::str::FromStr>(name: &str) -> Option<T> {
    let text = std::env::var(name).ok()?;
    Some(text.parse().unwrap_or_else(|_| panic!("{name}: cannot read `{text}`")))
}
