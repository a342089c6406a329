//! An answer as the caller's own type describes it: out of its wrapper, and under the main keys.

use std::borrow::Cow;

use jsift_tree::{Index, Node, Type, write_string};

use crate::config::compiled::Config;
use crate::config::mode::General;
use crate::decide::notes::Notes;
use crate::verdict::reason::Reason;
use crate::verdict::rejection::Rejection;

/// See [`Policy::bare`](crate::Policy::bare).
#[non_exhaustive]
pub struct Bare<'a> {
    /// The object that has the policy's keys, with each alias replaced by its main key.
    pub json: Cow<'a, str>,
    /// The wrapper that it stood under, if any.
    pub wrapper: Option<&'a str>,
}

impl Config {
    pub fn bare<'a>(&'a self, json: &'a str) -> Result<Bare<'a>, Rejection> {
        let settings = &self.settings;
        let is_renamed = !settings.aliases.is_empty() && !settings.normalize;
        if self.select.is_some() || (settings.wrappers.is_empty() && !is_renamed) {
            return Ok(Bare { json: json.into(), wrapper: None });
        }
        let mut index = Index::default();
        let root = index.parse(json).map_err(|fault| self.reject(fault.kind.into()))?;
        let (wrapper, object) = self.object_with_keys(root)?;
        let json = match object.members().any(|(key, _)| self.main_name(key).is_some()) {
            true => self.with_main_names(object)?.into(),
            false => json[object.range()].into(),
        };
        Ok(Bare { json, wrapper })
    }

    /// The answer itself or an object under a wrapper, with that wrapper.
    pub fn object_with_keys<'n>(
        &self,
        root: Node<'n>,
    ) -> Result<(Option<&str>, Node<'n>), Rejection> {
        if self.settings.wrappers.is_empty() {
            return Ok((None, root));
        }
        let has_keys = |(_, node): &(Option<&str>, Node)| {
            node.kind() == Type::Object
                && Notes::of(self, node.json().as_bytes())
                    .is_ok_and(|notes| self.shape.has_keys::<General>(notes.keys))
        };
        let wrapped = (self.settings.wrappers.iter())
            .filter_map(|wrapper| Some((Some(wrapper.as_str()), root.get(wrapper)?)));
        // Where no key is asked for, the outer object is no rival to one that it wraps.
        let outer = self.shape.deciding_keys().next().map(|_| (None, root));
        let mut objects = outer.into_iter().chain(wrapped).filter(has_keys);
        let first = objects.next().unwrap_or((None, root));
        match objects.all(|(_, other)| other == first.1) {
            true => Ok(first),
            false => Err(self.reject(Reason::Ambiguous)),
        }
    }

    /// The key that `key` is an alias of.
    pub fn main_name(&self, key: Node) -> Option<&str> {
        let mut aliases = self.settings.aliases.iter();
        aliases
            .find(|(_, others)| others.iter().any(|other| key.is(other)))
            .map(|(main, _)| &**main)
    }

    fn with_main_names(&self, object: Node) -> Result<String, Rejection> {
        let mut json = String::from("{");
        for (key, value) in object.members() {
            match self.main_name(key) {
                Some(main) => write_string(main, &mut json),
                None => json.push_str(key.json()),
            }
            json.extend([":", value.json(), ","]);
        }
        json.replace_range(json.len() - 1.., "}");
        let mut index = Index::default();
        match index.parse(&json).map(|root| root.repeated_key(|one, other| !one.means(other))) {
            Ok(None) => Ok(json),
            _ => Err(self.reject(Reason::DuplicateKey)),
        }
    }
}
