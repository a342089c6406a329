//! Matches a table's column names with the caller's.

use std::io;

use crate::invalid;

const LISTED_NAMES: usize = 30;
const LISTED_CHARS: usize = 40;

/// The columns that the caller will ask for. A table's name that equals one of these but for
/// letter case and surrounding blanks is written as it is spelled here.
#[derive(Clone, Debug, Default)]
pub struct Columns {
    /// Columns that may hold the reply. A table must have at least one.
    pub reply: Vec<String>,
    /// Columns that a table may lack.
    pub others: Vec<String>,
}

impl Columns {
    pub(crate) fn is_reply(&self, name: &str) -> bool {
        self.reply.iter().any(|reply| alike(reply, name))
    }

    /// The caller's spelling of each of `names`, if the caller asked for it. None comes twice.
    pub(crate) fn spell(&self, names: &[String]) -> io::Result<Vec<Option<&str>>> {
        let mut spelled = vec![None; names.len()];
        for wanted in self.reply.iter().chain(&self.others) {
            let found: Vec<_> = (0..names.len()).filter(|&at| alike(wanted, &names[at])).collect();
            if found.len() > 1 && self.is_reply(wanted) {
                let name = quoted(wanted);
                return Err(invalid(format!("two columns are named {name}; rename one of them")));
            }
            if let Some(&at) = found.iter().find(|&&at| names[at] == *wanted).or(found.first()) {
                spelled[at].get_or_insert(wanted.as_str());
            }
        }
        Ok(spelled)
    }

    /// The error for a table that has the columns `names`, and no reply among them.
    pub(crate) fn no_reply(&self, names: &[String]) -> io::Error {
        let found = match names {
            [] => "no header was found".to_owned(),
            _ => format!("the columns are {}", list(names)),
        };
        let wanted = list(&self.reply);
        invalid(format!(
            "no column for the reply (looked for {wanted}): {found}; \
             name the reply's column with --field"
        ))
    }
}

fn alike(a: &str, b: &str) -> bool {
    let [a, b] = [a, b].map(|name| name.trim().chars().flat_map(char::to_lowercase));
    a.eq(b)
}

fn list(names: &[String]) -> String {
    let listed: Vec<_> = names.iter().take(LISTED_NAMES).map(|name| quoted(name)).collect();
    match names.len() - listed.len() {
        0 => listed.join(", "),
        more => format!("{} and {more} more", listed.join(", ")),
    }
}

fn quoted(name: &str) -> String {
    match name.char_indices().nth(LISTED_CHARS) {
        Some((cut, _)) => format!("{:?}...", &name[..cut]),
        None => format!("{name:?}"),
    }
}
