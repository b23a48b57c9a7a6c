//! Lines as editors count them. std's own do not end at a carriage return that stands alone.

use super::lex::{SOFT_BREAKS, ends_line};

/// Each line with its end.
pub fn with_ends(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let end = text.find(['\n', '\r']).map_or(text.len(), |at| at + 1 + usize::from(text[at..].starts_with("\r\n")));
        let (line, rest) = text.split_at(end);
        text = rest;
        (!line.is_empty()).then_some(line)
    })
}

/// Each line without its end.
pub fn of(text: &str) -> impl Iterator<Item = &str> {
    with_ends(text).map(|line| line.trim_end_matches(['\n', '\r']))
}

/// Each stretch that one comment could take, with the number of its line. A soft break ends the one but not the other.
pub fn numbered_stretches(text: &str) -> impl Iterator<Item = (u32, &str)> {
    (1..).zip(of(text)).flat_map(|(number, line)| line.split(SOFT_BREAKS).map(move |stretch| (number, stretch)))
}

/// The text before its first break of any kind.
pub fn first(text: &str) -> &str {
    text.find(ends_line).map_or(text, |end| &text[..end])
}

/// The text after its last break of any kind.
pub fn last(text: &str) -> &str {
    text.rsplit_once(ends_line).map_or(text, |(_, last)| last)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_break_ends_a_stretch_and_only_hard_ones_a_line() {
        let text = "a\r\nb\rc\u{2028}d\n\ne";
        assert_eq!(Vec::from_iter(with_ends(text)), ["a\r\n", "b\r", "c\u{2028}d\n", "\n", "e"]);
        let stretches = [(1, "a"), (2, "b"), (3, "c"), (3, "d"), (4, ""), (5, "e")];
        assert_eq!(Vec::from_iter(numbered_stretches(text)), stretches);
        assert_eq!([first(text), last(text), first("c\u{b}d"), last("c\rd")], ["a", "e", "c", "d"]);
    }
}
