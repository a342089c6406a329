//! What a good Rust engineer would write: `memchr` to the next bracket, then a validating skip.
//! These peers do less than jsift. They stop at the first fault, and know no reasoning.

use std::ops::Range;

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, Visitor};

/// The length of the valid value at the start of the text, and whether it has the key.
pub type Decoded = Option<(usize, bool)>;

/// The span of the one value with the key, unless a value fails to decode.
pub fn unique(reply: &str, decode: impl Fn(&str) -> Decoded) -> Option<Range<usize>> {
    let bytes = reply.as_bytes();
    let (mut at, mut found, mut span) = (0, 0, 0..0);
    while let Some(i) = memchr::memchr2(b'{', b'[', &bytes[at..]) {
        at += i;
        // Spare the peers their costly error path on plain prose brackets.
        let next = bytes[at + 1..].iter().find(|b| !b.is_ascii_whitespace());
        let payload =
            matches!((bytes[at], next), (b'{', Some(b'"' | b'}')) | (b'[', Some(b'{' | b'"')));
        if !payload {
            at += 1;
            continue;
        }
        let (len, hit) = decode(&reply[at..])?;
        if hit {
            found += 1;
            span = at..at + len;
        }
        at += len;
    }
    (found == 1).then_some(span)
}

struct HasKey<'k>(&'k str);
struct IsKey<'k>(&'k str);

impl<'de> DeserializeSeed<'de> for IsKey<'_> {
    type Value = bool;
    fn deserialize<D: Deserializer<'de>>(self, d: D) -> Result<bool, D::Error> {
        d.deserialize_str(self)
    }
}
impl Visitor<'_> for IsKey<'_> {
    type Value = bool;
    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("a key")
    }
    fn visit_str<E>(self, s: &str) -> Result<bool, E> {
        Ok(s == self.0)
    }
}
impl<'de> Visitor<'de> for HasKey<'_> {
    type Value = bool;
    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("an object")
    }
    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<bool, A::Error> {
        let mut hit = self.0.is_empty();
        while let Some(is) = map.next_key_seed(IsKey(self.0))? {
            hit |= is;
            map.next_value::<IgnoredAny>()?;
        }
        Ok(hit)
    }
}

/// Decodes with serde_json, skipping every value.
pub fn by_serde(text: &str, key: &str) -> Decoded {
    let mut de = serde_json::Deserializer::from_str(text);
    let hit = if text.starts_with('{') {
        de.deserialize_map(HasKey(key)).ok()?
    } else {
        de.deserialize_ignored_any(IgnoredAny).ok()?;
        key.is_empty()
    };
    Some((de.into_iter::<IgnoredAny>().byte_offset(), hit))
}

/// Decodes with jiter, skipping every value.
pub fn by_jiter(text: &str, key: &str) -> Decoded {
    let mut parser = jiter::Jiter::new(text.as_bytes());
    let mut hit = key.is_empty();
    if text.starts_with('{') {
        let mut member = parser.next_object_bytes().ok()?.map(|k| k == key.as_bytes());
        while let Some(is) = member {
            hit |= is;
            parser.next_skip().ok()?;
            member = parser.next_key_bytes().ok()?.map(|k| k == key.as_bytes());
        }
    } else {
        parser.next_skip().ok()?;
    }
    Some((parser.current_index(), hit))
}

/// Validates only and never looks the key up: less work than the job, so a generous anchor.
pub fn by_sonic(text: &str) -> Decoded {
    let value: sonic_rs::LazyValue = sonic_rs::Deserializer::from_str(text).deserialize().ok()?;
    Some((value.as_raw_str().len(), true))
}
