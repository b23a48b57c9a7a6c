//! One lexer for every text language, which a [`Lexicon`] fits to each.
//! It also reads what people paste: logic symbols, curly quotes, odd spaces and a byte-order mark.

use super::{Diagnostic, FileId, Span};
use crate::source::Code;
use std::rc::Rc;

/// The class of a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Name,
    /// A digit, then any letters, digits and underscores: `12`, `0x1F`, `0ud8_5`.
    Number,
    /// In double quotes, which the token's text leaves out. Escapes stay as written.
    Quoted,
    /// In single quotes, likewise.
    SingleQuoted,
    Symbol,
    /// A character that starts no token. It is an error only if a parser meets it.
    Stray,
    /// Always the last token.
    End,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: Kind,
    /// A pasted symbol has its plain spelling here.
    pub text: Rc<str>,
    pub span: Span,
    pub starts_line: bool,
}

impl Token {
    /// Whether this is the given keyword or symbol.
    pub fn is(&self, text: &str) -> bool {
        matches!(self.kind, Kind::Name | Kind::Symbol) && &*self.text == text
    }
}

/// What the tokens and comments of one language look like.
pub struct Lexicon {
    /// The longest that matches wins.
    pub symbols: &'static [&'static str],
    /// Pasted characters, each with the keyword or symbol that it stands for.
    pub aliases: &'static [(char, &'static str)],
    pub line_comments: &'static [&'static str],
    pub block_comments: &'static [(&'static str, &'static str)],
    /// What a name may hold after its first character, besides letters, digits and underscores.
    pub name_extras: &'static str,
}

/// What slides, word processors and PDFs end a line with. They end lines and comments, but editors do not number them.
pub const SOFT_BREAKS: [char; 5] = ['\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}'];

pub(super) fn ends_line(c: char) -> bool {
    matches!(c, '\n' | '\r') || SOFT_BREAKS.contains(&c)
}

/// The tokens of a file, ending in [`Kind::End`]. A backslash at the end of a line of code joins the next to it.
pub fn lex(text: &str, file: FileId, lexicon: &Lexicon) -> Result<Vec<Token>, Diagnostic> {
    scan(text, file, lexicon, None)
}

/// As [`lex`], but as in C a backslash also carries a line comment on to the next line. Each such is added to `splices`.
pub fn lex_as_c(
    text: &str,
    file: FileId,
    lexicon: &Lexicon,
    splices: &mut Vec<Span>,
) -> Result<Vec<Token>, Diagnostic> {
    scan(text, file, lexicon, Some(splices))
}

fn scan(
    text: &str,
    file: FileId,
    lexicon: &Lexicon,
    mut splices: Option<&mut Vec<Span>>,
) -> Result<Vec<Token>, Diagnostic> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut at = 0;
    let mut starts_line = true;
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        if first.is_whitespace() || matches!(first, '\u{feff}' | '\u{200b}' | '\u{1a}') {
            starts_line |= ends_line(first);
            at += first.len_utf8();
        } else if let Some(length) = skipped(rest, lexicon, Span::new(file, at, at + first.len_utf8()))? {
            at += length;
        } else if lexicon.line_comments.iter().any(|open| rest.starts_with(open)) {
            at = comment_end(text, Span::new(file, at, at), splices.as_deref_mut());
        } else {
            let (kind, spelling, length) = token(rest, first, lexicon);
            tokens.push(Token { kind, text: spelling.into(), span: Span::new(file, at, at + length), starts_line });
            at += length;
            starts_line = false;
        }
    }
    // An error at the end points just past the last token, not at blank lines below it.
    let span = tokens.last().map_or(Span::new(file, 0, 0), |last| last.span.after());
    tokens.push(Token { kind: Kind::End, text: "".into(), span, starts_line: true });
    Ok(tokens)
}

/// The length of the block comment or line continuation that `rest` starts with.
fn skipped(rest: &str, lexicon: &Lexicon, here: Span) -> Result<Option<usize>, Diagnostic> {
    if let Some((open, close)) = lexicon.block_comments.iter().find(|(open, _)| rest.starts_with(open)) {
        let unclosed = || Diagnostic::error(Code::Syntax, here, format!("This comment is never closed by `{close}`."));
        return Ok(Some(open.len() + rest[open.len()..].find(close).ok_or_else(unclosed)? + close.len()));
    }
    Ok(splice(rest))
}

/// The length of the backslash and the end of a line that `rest` starts with.
fn splice(rest: &str) -> Option<usize> {
    let tail = rest.strip_prefix('\\')?.trim_start_matches([' ', '\t']);
    let next_line = tail.strip_prefix("\r\n").or(tail.strip_prefix(['\n', '\r']))?;
    Some(rest.len() - next_line.len())
}

/// Where the line comment that starts at `start` ends.
fn comment_end(text: &str, start: Span, mut splices: Option<&mut Vec<Span>>) -> usize {
    let mut at = start.start as usize;
    loop {
        let end = text[at..].find(ends_line).map_or(text.len(), |length| at + length);
        let backslash = text[at..end].rfind('\\').map(|offset| at + offset);
        let spliced = backslash.and_then(|backslash| Some((backslash, splice(&text[backslash..])?)));
        let (Some((backslash, length)), Some(splices)) = (spliced, &mut splices) else { return end };
        splices.push(Span::new(start.file, backslash, backslash + 1));
        at = backslash + length;
    }
}

/// The spelling and length of the arrow that `rest` starts with, if it is set with a minus sign or a dash.
fn typeset_arrow(rest: &str) -> Option<(&'static str, usize)> {
    let (spelling, shaft) = rest.strip_prefix('<').map_or(("->", rest), |shaft| ("<->", shaft.trim_start_matches(' ')));
    let head = shaft.strip_prefix(['−', '–', '—', '‐', '‑'])?;
    // TeX sets a space between a minus sign and a relation.
    let after = head.strip_prefix(' ').unwrap_or(head).strip_prefix('>')?;
    Some((spelling, rest.len() - after.len()))
}

/// The kind, spelling and length of the token that `rest` starts with.
fn token<'a>(rest: &'a str, first: char, lexicon: &Lexicon) -> (Kind, &'a str, usize) {
    let plain = |kind, length| (kind, &rest[..length], length);
    let word = |extras: &str| rest.find(|c| !is_word(c) && !extras.contains(c)).unwrap_or(rest.len());
    if first.is_ascii_digit() {
        plain(Kind::Number, word(""))
    } else if let Some((arrow, length)) = typeset_arrow(rest).filter(|(arrow, _)| lexicon.symbols.contains(arrow)) {
        (Kind::Symbol, arrow, length)
    } else if let Some((_, spelling)) = lexicon.aliases.iter().find(|(alias, _)| *alias == first) {
        (if spelling.starts_with(is_word) { Kind::Name } else { Kind::Symbol }, spelling, first.len_utf8())
    } else if is_word(first) {
        plain(Kind::Name, word(lexicon.name_extras))
    } else if let Some(length) = lexicon.symbols.iter().filter(|s| rest.starts_with(**s)).map(|s| s.len()).max() {
        plain(Kind::Symbol, length)
    } else {
        quoted(rest, first).unwrap_or_else(|| plain(Kind::Stray, first.len_utf8()))
    }
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn quoted(rest: &str, first: char) -> Option<(Kind, &str, usize)> {
    let (kind, closers) = match first {
        '"' => (Kind::Quoted, "\""),
        '“' | '”' | '„' => (Kind::Quoted, "”“\""),
        '\'' => (Kind::SingleQuoted, "'"),
        '‘' | '’' => (Kind::SingleQuoted, "’'"),
        _ => return None,
    };
    let mut characters = rest.char_indices().skip(1);
    while let Some((at, c)) = characters.next() {
        match c {
            '\\' if rest[at..].starts_with("\\\r\n") => drop(characters.nth(1)),
            '\\' => drop(characters.next()),
            '\n' | '\r' => break,
            _ if closers.contains(c) => return Some((kind, &rest[first.len_utf8()..at], at + c.len_utf8())),
            _ => {}
        }
    }
    None
}

impl AsRef<Token> for Token {
    fn as_ref(&self) -> &Token {
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LEXICON: Lexicon = Lexicon {
        symbols: &["-", "->", "&"],
        aliases: &[('∧', "&"), ('□', "G")],
        line_comments: &["--"],
        block_comments: &[("/*", "*/")],
        name_extras: "",
    };

    #[test]
    fn pasted_text_gives_the_plain_tokens() {
        let tokens = lex("\u{feff}□\u{a0}a∧b -- c\r\n/* d */ -> “e f” ?", FileId::MAIN, &LEXICON).unwrap();
        let texts: Vec<&str> = tokens.iter().map(|token| &*token.text).collect();
        assert_eq!(texts, ["G", "a", "&", "b", "->", "e f", "?", ""]);
        assert!(tokens[4].starts_line && !tokens[3].starts_line);
        assert_eq!([tokens[0].kind, tokens[5].kind, tokens[6].kind], [Kind::Name, Kind::Quoted, Kind::Stray]);
    }

    #[test]
    fn a_soft_break_ends_a_comment_and_a_typeset_arrow_is_an_arrow() {
        for soft in SOFT_BREAKS {
            let tokens = lex(&format!("a -- b{soft}c −> d – > e"), FileId::MAIN, &LEXICON).unwrap();
            let texts: Vec<&str> = tokens.iter().map(|token| &*token.text).collect();
            assert_eq!(texts, ["a", "c", "->", "d", "->", "e", ""]);
            assert!(tokens[1].starts_line);
        }
    }

    #[test]
    fn only_in_c_does_a_backslash_carry_a_comment_on() {
        let text = "a -- b \\ \r\nc \\\nd\ne";
        let mut splices = Vec::new();
        assert_eq!(lex_as_c(text, FileId::MAIN, &LEXICON, &mut splices).unwrap().len(), 3);
        assert_eq!(splices.iter().map(|span| span.start).collect::<Vec<_>>(), [7, 13]);
        assert_eq!(lex(text, FileId::MAIN, &LEXICON).unwrap().len(), 5);
    }

    #[test]
    fn an_open_comment_is_an_error_at_its_start() {
        assert_eq!(lex("a /* b", FileId::MAIN, &LEXICON).unwrap_err().span.start, 2);
    }
}
