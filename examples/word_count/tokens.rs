//! Cuts a text into tokens, each a 64-bit key. Two keys are equal just if their tokens are.

use std::collections::HashMap;

use regex::Regex;

#[derive(Default)]
pub struct Tokens {
    /// A token of up to eight bytes is its own key, first byte highest. A longer one has its
    /// index in `long`, whose highest byte is zero, as no token's first byte is.
    pub keys: Vec<u64>,
    /// False for a token with no letter, such as a number.
    pub is_word: Vec<bool>,
    long: Vec<String>,
}

impl Tokens {
    /// A token is a run of letters, digits and underscores, with any apostrophes inside it.
    pub fn of(text: &str) -> Self {
        let text = text.to_lowercase().replace('’', "'");
        let (mut tokens, mut indices) = (Self::default(), HashMap::new());
        let pattern = Regex::new(r"\w+(?:'\w+)*").expect("the pattern is valid");
        for token in pattern.find_iter(&text).map(|found| found.as_str()) {
            let mut bytes = [0; 8];
            let key = match bytes.get_mut(..token.len()) {
                Some(front) => {
                    front.copy_from_slice(token.as_bytes());
                    u64::from_be_bytes(bytes)
                }
                None => *indices.entry(token).or_insert_with(|| {
                    tokens.long.push(token.into());
                    tokens.long.len() as u64 - 1
                }),
            };
            tokens.keys.push(key);
            tokens.is_word.push(token.chars().any(char::is_alphabetic));
        }
        tokens
    }

    pub fn spelling(&self, key: u64) -> String {
        match key.to_be_bytes() {
            [0, ..] => self.long[key as usize].clone(),
            bytes => String::from_utf8_lossy(&bytes).trim_end_matches('\0').into(),
        }
    }
}
