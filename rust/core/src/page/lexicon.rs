//! A list of words, searched where it lies.

use std::cmp::Ordering;

/// Words in small ASCII letters, sorted, with a line feed after each.
#[derive(Clone, Copy)]
pub struct Lexicon<'a> {
    pub words: &'a [u8],
    /// The log of how much likelier one of them is than the recogniser alone would have it.
    pub bonus: f32,
}

impl Lexicon<'_> {
    pub fn contains(&self, word: &[u8]) -> bool {
        let mut rest = self.words;
        while !rest.is_empty() {
            let is_end = |&byte: &u8| byte == b'\n';
            let start = rest[..rest.len() / 2].iter().rposition(is_end).map_or(0, |end| end + 1);
            let end = rest[start..].iter().position(is_end).map_or(rest.len(), |n| start + n);
            rest = match word.cmp(&rest[start..end]) {
                Ordering::Equal => return true,
                Ordering::Less => &rest[..start],
                Ordering::Greater => rest.get(end + 1..).unwrap_or_default(),
            };
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_just_the_words_that_a_scan_finds() {
        let text = "a\nan\nand\nbe\ncabinet\nto\ntoo\nzoo\n";
        let lexicon = Lexicon { words: text.as_bytes(), bonus: 1.0 };
        for word in text.lines().chain(["", "b", "ant", "cab", "zoom", "t"]) {
            assert_eq!(
                lexicon.contains(word.as_bytes()),
                text.lines().any(|line| line == word),
                "{word}"
            );
        }
    }
}
