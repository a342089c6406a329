//! What a policy asks an answer to look like.

use std::ops::Range;

use jsift_tree::{quote, string};

use super::error::PolicyError;
use super::key::Key;
use super::mode::Mode;
use super::settings::{Container, Settings};
use crate::verdict::rejection::Wanted;

/// The most key names that one policy can hold: each has a bit in a word.
pub(crate) const MAX_NAMES: usize = 64;

/// A policy's type and keys, ready for matching.
#[derive(Debug, Clone, Default)]
pub(crate) struct Shape {
    pub container: Container,
    /// Every name that matters, aliases and wrappers too. The one at `i` has bit `i` in each mask.
    pub keys: Vec<Key>,
    literals: Vec<Literal>,
    /// Bit `i` is set if a key can start with a byte that is `i` modulo 64. Most others stop here.
    initials: u64,
    /// The required and optional keys.
    pub members: Vec<Member>,
    /// A value must have all of these,
    required: u64,
    /// and one of each of these.
    choices: Vec<u64>,
    pub wrappers: u64,
    pub wanted: Wanted,
}

#[derive(Debug, Clone)]
pub(crate) struct Member {
    /// Its main name and then its aliases, among the shape's keys.
    pub names: Range<usize>,
    pub is_optional: bool,
}

/// The first eight bytes of a key as JSON spells it most simply, behind the opening quote.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Literal {
    head: u64,
    head_mask: u64,
    /// Whether they reach to the closing quote.
    is_whole: bool,
    /// Whether the key needs no escape.
    is_plain: bool,
}

impl Literal {
    fn new(key: &Key) -> Self {
        let spelled = quote(&key.name);
        // A name that needs an escape has other spellings that differ within it.
        let plain = spelled.as_bytes()[1..].iter().take(8).take_while(|&&byte| byte != b'\\');
        let (head, head_mask) = plain.enumerate().fold((0, 0), |(head, mask), (place, &byte)| {
            (head | u64::from(byte) << (8 * place), mask | 0xff << (8 * place))
        });
        let is_plain = !spelled.contains('\\');
        Self { head, head_mask, is_whole: is_plain && spelled.len() <= 9, is_plain }
    }
}

impl Shape {
    pub fn new(settings: &Settings) -> Result<Self, PolicyError> {
        let mut shape = Self::default();
        for (keys, is_optional) in [(&settings.keys, false), (&settings.optional_keys, true)] {
            for key in keys {
                let first_new = shape.keys.len();
                let names = shape.add_with_aliases(key, settings)?;
                if shape.keys.len() > first_new {
                    shape.members.push(Member { names: first_new..shape.keys.len(), is_optional });
                }
                match names.count_ones() {
                    _ if is_optional => {}
                    1 => shape.required |= names,
                    _ => shape.choices.push(names),
                }
            }
        }
        let mut any = 0;
        for key in &settings.any_keys {
            any |= shape.add_with_aliases(key, settings)?;
        }
        shape.choices.extend((any != 0).then_some(any));
        if !settings.aliases.keys().all(|name| shape.keys.iter().any(|key| key.name == name)) {
            return Err(PolicyError::Conflict(
                "`aliases` has a name that is none of the policy's keys",
            ));
        }
        if settings.normalize && shape.members.is_empty() {
            return Err(PolicyError::Conflict("`normalize` needs `keys` or `optional_keys`"));
        }
        if settings.container == Container::Array && !settings.wrappers.is_empty() {
            return Err(PolicyError::Conflict(
                "`wrappers` hold an object, but the type is `array`; `select` takes a list from under a key",
            ));
        }
        for wrapper in &settings.wrappers {
            shape.wrappers |= shape.add(Key::named(wrapper))?;
        }
        shape.container = match settings.container {
            container if shape.keys.is_empty() => container,
            Container::Array => {
                return Err(PolicyError::Conflict("keys imply an object, but the type is `array`"));
            }
            _ => Container::Object,
        };
        shape.wanted = shape.in_words(settings);
        Ok(shape)
    }

    /// What feedback tells a model to give.
    fn in_words(&self, settings: &Settings) -> Wanted {
        let describe = |key: &Key| match key.kind {
            Some(kind) => format!("{:?} ({})", key.name, kind.name()),
            None => format!("{:?}", key.name),
        };
        let mut lines: Vec<_> =
            self.members.iter().map(|it| describe(&self.keys[it.names.start])).collect();
        if !settings.any_keys.is_empty() {
            lines.push(settings.any_keys.iter().map(describe).collect::<Vec<_>>().join(" or "));
        }
        if lines.is_empty() {
            Wanted::Type(self.container)
        } else {
            Wanted::Keys(lines.join("\n").into(), 0)
        }
    }

    /// A bit for each required member that an object with `keys` lacks.
    pub fn missing(&self, keys: u64) -> u32 {
        let lacks = |member: &Member| {
            !member.is_optional && member.names.clone().all(|it| keys >> it & 1 == 0)
        };
        (0..u32::BITS)
            .zip(&self.members)
            .filter(|it| lacks(it.1))
            .fold(0, |all, it| all | 1 << it.0)
    }

    fn add_with_aliases(&mut self, key: &Key, settings: &Settings) -> Result<u64, PolicyError> {
        let mut aliases = settings.aliases.get(&*key.name).into_iter().flatten();
        let main = self.add(key.clone())?;
        aliases.try_fold(main, |names, alias| {
            Ok(names | self.add(Key { name: alias.into(), kind: key.kind })?)
        })
    }

    /// The bit of the key's name. A name that is given again keeps its bit, and takes the new type.
    fn add(&mut self, key: Key) -> Result<u64, PolicyError> {
        let index =
            self.keys.iter().position(|known| known.name == key.name).unwrap_or(self.keys.len());
        match self.keys.get_mut(index) {
            Some(known) => known.kind = key.kind.or(known.kind),
            None if index == MAX_NAMES => {
                return Err(PolicyError::Conflict("a policy can name at most 64 keys"));
            }
            None => {
                for byte in [quote(&key.name).as_bytes()[1], b'\\'] {
                    self.initials |= 1 << (byte % 64);
                }
                self.literals.push(Literal::new(&key));
                self.keys.push(key);
            }
        }
        Ok(1 << index)
    }

    #[inline(always)]
    pub fn has_keys<M: Mode>(&self, keys: u64) -> bool {
        keys & self.required == self.required
            && (M::IS_SIMPLE || self.choices.iter().all(|choice| keys & choice != 0))
    }

    /// True if it has no choice of keys, and no wrappers.
    pub fn is_simple(&self) -> bool {
        self.choices.is_empty() && self.wrappers == 0
    }

    /// The names that can give a value the shape, with their indices.
    pub fn deciding_keys(&self) -> impl Iterator<Item = (usize, &str)> {
        let deciding = self.choices.iter().fold(self.required, |all, choice| all | choice);
        self.keys
            .iter()
            .enumerate()
            .filter(move |(index, _)| deciding >> index & 1 == 1)
            .map(|(index, key)| (index, &*key.name))
    }

    /// The key that the name at `index` is an alias of, or else that name's own.
    pub fn main_key(&self, index: usize) -> &Key {
        let member = self.members.iter().find(|member| member.names.contains(&index));
        &self.keys[member.map_or(index, |member| member.names.start)]
    }

    /// The index of the key that `written` spells, up to its closing quote.
    #[inline(always)]
    pub fn index_of(&self, written: &[u8]) -> Option<usize> {
        if self.initials >> (written.first()? % 64) & 1 == 0 {
            return None;
        }
        let Some(head) = written.first_chunk().map(|head| u64::from_le_bytes(*head)) else {
            return self.index_by_decoding(written);
        };
        for (index, literal) in self.literals.iter().enumerate() {
            let differing = (head ^ literal.head) & literal.head_mask;
            if differing == 0 && literal.is_whole {
                return Some(index);
            }
            if differing == 0 && self.is_spelled_plainly(index, written) {
                return Some(index);
            }
            let first_difference = (differing.trailing_zeros() / 8) as usize;
            if differing == 0 || written[first_difference] == b'\\' {
                return self.index_by_decoding(written);
            }
        }
        None
    }

    #[inline(never)]
    fn is_spelled_plainly(&self, index: usize, written: &[u8]) -> bool {
        let name = self.keys[index].name.as_bytes();
        self.literals[index].is_plain
            && written.strip_prefix(name).is_some_and(|rest| rest.starts_with(b"\""))
    }

    #[inline(never)]
    fn index_by_decoding(&self, written: &[u8]) -> Option<usize> {
        self.keys.iter().position(|key| string::spells(written, &key.name))
    }

    /// True if any value at all will do.
    #[inline]
    pub fn is_free(&self) -> bool {
        self.container == Container::Any
    }
}
