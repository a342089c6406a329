//! Finds an object's key among known ones.

use std::collections::HashMap;

use jsift_tree::Node;

/// The keys that an object is expected to have, in their usual order.
#[derive(Debug, Clone)]
pub struct Keys {
    names: Vec<String>,
    places: HashMap<String, usize>,
}

impl Keys {
    /// The place of `key`. Most objects list their members in order, so `likely` is tried first.
    #[inline]
    pub fn find(&self, key: Node, likely: usize) -> Option<usize> {
        /// So few comparisons are quicker than a hash.
        const NEARBY: usize = 4;

        let near = self.names.iter().skip(likely).take(NEARBY).position(|name| key.is(name));
        near.map(|ahead| likely + ahead).or_else(|| self.places.get(&*key.text()).copied())
    }

    pub(crate) fn names(&self) -> &[String] {
        &self.names
    }
}

impl FromIterator<String> for Keys {
    fn from_iter<I: IntoIterator<Item = String>>(names: I) -> Self {
        let names = Vec::from_iter(names);
        Self { places: names.iter().cloned().zip(0..).collect(), names }
    }
}
