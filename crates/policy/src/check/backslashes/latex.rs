//! The LaTeX commands that start with the letter of a JSON escape.

use super::escape::{Notation, Reading, ends_in_layout, letters};

const COMMAND: Reading = Reading::Literal(Notation::Latex);
const DOUBTFUL: Reading = Reading::Doubtful(Notation::Latex);

/// How sure it is that an escape and the letters after it are LaTeX.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Command {
    /// Never meant otherwise.
    Certain,
    /// Also a line break or a tab before a short word, so its neighbours decide.
    Short,
}

/// How plainly a string is LaTeX with single backslashes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Evidence {
    #[default]
    None,
    /// It has `$…$`, which may also be two prices, and doubles no backslash.
    Dollars,
    /// It has words behind single backslashes, and they make no path.
    Commands,
    /// It has a delimiter, or a command with an argument.
    Formula,
}

/// The command that the backslash at `at` starts, if it is also a valid escape.
pub(super) fn command_at(text: &[u8], at: usize) -> Option<Command> {
    if !matches!(text[at + 1..], [b'b' | b'f' | b'n' | b'r' | b't', b'a'..=b'z' | b'V', ..]) {
        return None;
    }
    let word = letters(&text[at + 1..]);
    match word {
        b"bar" | b"because" | b"begin" | b"beta" | b"bf" | b"binom" | b"bm" | b"bmod" | b"bot"
        | b"bottomrule" | b"bowtie" | b"boxed" | b"breve" | b"bullet" | b"fbox" | b"flat"
        | b"forall" | b"frac" | b"frown" | b"nabla" | b"natural" | b"ncong" | b"nearrow"
        | b"newcommand" | b"newenvironment" | b"newline" | b"newpage" | b"newtheorem"
        | b"nexists" | b"nicefrac" | b"nocite" | b"noindent" | b"nolimits" | b"nonumber"
        | b"normalsize" | b"notag" | b"notin" | b"rVert" | b"rangle" | b"rbrace" | b"rbrack"
        | b"rceil" | b"ref" | b"renewcommand" | b"rfloor" | b"rho" | b"rm" | b"rtimes"
        | b"rvert" | b"tableofcontents" | b"tanh" | b"tbinom" | b"tfrac" | b"thanks"
        | b"therefore" | b"theta" | b"thickapprox" | b"thicksim" | b"thinspace" | b"tilde"
        | b"times" | b"tiny" | b"title" | b"today" | b"toprule" | b"twoheadrightarrow" => {
            Some(Command::Certain)
        }
        b"ne" | b"neg" | b"neq" | b"ngeq" | b"ngtr" | b"ni" | b"nleq" | b"nless" | b"nmid"
        | b"norm" | b"not" | b"nparallel" | b"nsim" | b"nu" | b"tag" | b"tan" | b"tau"
        | b"text" | b"to" | b"top" | b"tr" | b"tt" => Some(Command::Short),
        // A tab before `extra` or `extend` is no command.
        [b't', b'e', b'x', b't', style @ ..] => (matches!(style, b"it" | b"rm" | b"up")
            || b"bcdglmnpqstw".contains(&style[0]))
        .then_some(Command::Certain),
        [b'n', ..] => is_of_family(word, &["nleftarrow", "nsubseteq", "nsupseteq"]),
        [b't', ..] => is_of_family(word, &["triangle"]),
        _ => is_of_family(word, &["backslash", "big", "black", "bold", "footnote", "right"]),
    }
}

#[inline(always)]
fn is_of_family(word: &[u8], families: &[&str]) -> Option<Command> {
    families.iter().any(|family| word.starts_with(family.as_bytes())).then_some(Command::Certain)
}

/// What stands before a short command.
#[derive(Clone, Copy, PartialEq)]
enum Before {
    Nothing,
    /// `$`, a bracket or an operator.
    Opening,
    /// An operand and a space.
    Space,
    /// An operand.
    Operand,
    /// What lines end with, or are indented with.
    LineEnd,
}

/// What stands after a short command.
#[derive(Clone, Copy, PartialEq)]
enum After {
    Nothing,
    Argument,
    Operand,
    /// The end of a formula or a group.
    Closing,
    /// `=` or `.`, as in a line of working or of code.
    Statement,
    Words,
}

impl Before {
    fn of(before: &[u8], is_tab: bool) -> Self {
        match before {
            [] => Self::Nothing,
            _ if ends_in_layout(before) => Self::LineEnd,
            [b'$'] | [.., b' ' | b'(' | b'\n', b'$'] | [.., b'\\', b'n', b'$'] => Self::Opening,
            [.., b'(' | b'[' | b'{' | b'_' | b'^' | b'=' | b'+' | b'-' | b'/'] => Self::Opening,
            [.., b'.' | b':' | b';' | b' ', b' '] if !is_tab => Self::LineEnd,
            [.., b' '] => Self::Space,
            [.., b'.' | b',' | b':' | b';' | b'$' | b'\\' | b'`']
            | [.., b'\\', b')' | b']' | b'r'] => Self::LineEnd,
            _ => Self::Operand,
        }
    }
}

impl After {
    fn of(after: &[u8]) -> Self {
        match after.strip_prefix(b" ").unwrap_or(after) {
            [] => Self::Nothing,
            [b'{', ..] => Self::Argument,
            [b'=' | b'.' | b':', ..] | [b'+' | b'-', b'=', ..] => Self::Statement,
            [b'$' | b'}', ..] | [b'\\', b')' | b']', ..] => Self::Closing,
            [b'\\', b'n' | b't' | b'r', rest @ ..] if letters(rest).len() < 2 => Self::Words,
            [b'_', name @ ..] if letters(name).len() > 1 => Self::Words,
            [b'0'..=b'9' | b'\\' | b'(' | b'^' | b'_' | b'-' | b'+' | b'|', ..] => Self::Operand,
            rest if letters(rest).len() == 1 => Self::Operand,
            _ => Self::Words,
        }
    }
}

/// Reads the short command at `at`. `has_lines` says that the string has other escapes that are
/// line breaks or tabs.
pub(super) fn read_short(string: &[u8], at: usize, evidence: Evidence, has_lines: bool) -> Reading {
    let word = letters(&string[at + 1..]);
    let (is_tab, rest) = (word[0] == b't', &string[at + 1 + word.len()..]);
    let before = Before::of(&string[..at], is_tab);
    let after =
        if word == b"not" && rest.starts_with(b"=") { After::Operand } else { After::of(rest) };
    let is_latex = evidence >= Evidence::Commands
        || (evidence == Evidence::Dollars && (after != After::Words || before == Before::Opening));
    // Without its first letter it is a variable, `e` or `u`, with which lines do start.
    let is_variable = word.len() == 2;
    let is_greek = matches!(word, b"nu" | b"tau");
    let letters_before =
        string[..at].iter().rev().take_while(|byte| byte.is_ascii_alphabetic()).count();
    let (follows_variable, follows_word) = (letters_before == 1, letters_before > 2);
    match (before, after) {
        _ if is_latex && is_tab => COMMAND,
        (Before::Opening, _) | (_, After::Closing) if is_latex => COMMAND,
        (_, After::Argument) if !is_variable && rest.starts_with(b"{") => COMMAND,
        (Before::LineEnd, After::Operand) if is_latex && !is_variable => DOUBTFUL,
        (Before::LineEnd, _) => Reading::Escape,
        // `h\nu = E`
        (Before::Operand, After::Statement) if is_latex && word == b"nu" && follows_variable => {
            DOUBTFUL
        }
        // `\nu = 5`, `h\nu` and `2\tau`, where nothing else breaks a line.
        (Before::Nothing, After::Statement) if is_greek && !has_lines => DOUBTFUL,
        (Before::Operand, After::Nothing) if is_greek && letters_before < 2 && !has_lines => {
            DOUBTFUL
        }
        (Before::Space | Before::Operand | Before::Nothing, After::Statement) => Reading::Escape,
        (Before::Operand, _) if is_variable && follows_word && evidence < Evidence::Commands => {
            Reading::Escape
        }
        (Before::Space, _) if is_latex => COMMAND,
        (_, After::Operand | After::Argument)
            if !has_lines && (is_latex || before == Before::Space || !is_variable) =>
        {
            COMMAND
        }
        (_, After::Operand) if is_latex && !is_variable => COMMAND,
        (Before::Space, After::Operand) => DOUBTFUL,
        (_, After::Operand) if !has_lines || !is_variable => DOUBTFUL,
        (Before::Nothing | Before::Space | Before::Opening, After::Nothing)
            if word != b"to" && !has_lines =>
        {
            DOUBTFUL
        }
        (Before::Space, After::Words) if word == b"neq" => DOUBTFUL,
        _ if is_latex => DOUBTFUL,
        _ => Reading::Escape,
    }
}

/// Reads the `\\` at `at` in a string whose `\begin` has a single backslash: it may end a row.
pub(super) fn read_pair(string: &[u8], at: usize) -> Reading {
    let rest = &string[at + 2..];
    if string[..at].ends_with(b"\\") || rest.starts_with(br"\\") {
        return Reading::Escape;
    }
    let word = letters(rest);
    match (word.len(), rest) {
        (_, [b'[', b'0'..=b'9', _, b'a'..=b'z', ..]) => COMMAND,
        (3.., _) | (_, [b'(' | b')' | b'[' | b']' | b'{' | b'}' | b'|' | b',', ..]) => {
            Reading::Escape
        }
        _ if matches!(
            word,
            b"ge" | b"in" | b"le" | b"ln" | b"mu" | b"ne" | b"pi" | b"pm" | b"to"
        ) =>
        {
            Reading::Escape
        }
        (2, _) => DOUBTFUL,
        _ => COMMAND,
    }
}
