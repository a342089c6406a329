//! Matches a table's column names with the caller's.

use crate::error::Error;

/// The columns that the caller will ask for. A table's name that equals one of these but for
/// letter case and surrounding blanks is given as it is spelled here.
#[derive(Clone, Debug)]
pub struct Columns {
    /// Columns that may hold the reply. A table must have at least one.
    pub reply: Vec<String>,
    /// Columns that a table may lack.
    pub others: Vec<String>,
    /// Says which further columns are asked for, by their name as it is or in snake case. It is
    /// also shown the names of all the columns.
    pub is_wanted: fn(&str, &[String]) -> bool,
}

impl Default for Columns {
    fn default() -> Self {
        Self { reply: Vec::new(), others: Vec::new(), is_wanted: |_, _| false }
    }
}

impl Columns {
    pub(crate) fn is_reply(&self, name: &str) -> bool {
        self.reply.iter().any(|reply| alike(reply, name))
    }

    /// The caller's spelling of each of `names`, if the caller asked for it. None comes twice.
    pub(crate) fn spell(&self, names: &[String]) -> Result<Vec<Option<String>>, Error> {
        let mut spelled = vec![None; names.len()];
        for wanted in self.reply.iter().chain(&self.others) {
            let found: Vec<_> = (0..names.len()).filter(|&at| alike(wanted, &names[at])).collect();
            if found.len() > 1 && self.is_reply(wanted) {
                return Err(Error::TwoReplyColumns(wanted.clone()));
            }
            if let Some(&at) = found.iter().find(|&&at| names[at] == *wanted).or(found.first()) {
                spelled[at].get_or_insert_with(|| wanted.clone());
            }
        }
        let spellings: [fn(&str) -> String; 2] =
            [str::to_owned, |name| name.trim().to_lowercase().replace([' ', '-'], "_")];
        for spell in spellings {
            for (at, name) in names.iter().map(|name| spell(name)).enumerate() {
                if (self.is_wanted)(&name, names)
                    && !spelled.iter().flatten().any(|taken| *taken == name)
                {
                    spelled[at].get_or_insert(name);
                }
            }
        }
        Ok(spelled)
    }

    /// The error for a table that has the columns `names`, and no reply among them.
    pub(crate) fn no_reply(&self, names: &[String]) -> Error {
        Error::NoReplyColumn { wanted: self.reply.clone(), found: names.to_vec() }
    }
}

fn alike(a: &str, b: &str) -> bool {
    let [a, b] = [a, b].map(|name| name.trim().chars().flat_map(char::to_lowercase));
    a.eq(b)
}
