//! The ways in which models delimit a string.

use super::names::RepairKind;

/// A way to delimit a string.
#[derive(Clone, Copy)]
pub(super) struct Quote {
    pub closer: &'static [u8],
    pub repair: Option<RepairKind>,
}

impl Quote {
    /// The quote that starts `text`. Each closer is as long as its opener.
    pub fn opening(text: &[u8]) -> Option<Self> {
        let (closer, repair) = match text {
            [b'"', ..] => ("\"", None),
            [b'\'', ..] => ("'", Some(RepairKind::SingleQuotes)),
            _ if text.starts_with("“".as_bytes()) || text.starts_with("”".as_bytes()) => {
                ("”", Some(RepairKind::CurlyQuotes))
            }
            _ if text.starts_with("‘".as_bytes()) => ("’", Some(RepairKind::CurlyQuotes)),
            _ => return None,
        };
        Some(Self { closer: closer.as_bytes(), repair })
    }
}
