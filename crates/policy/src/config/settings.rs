//! The fields of a policy file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer, Serialize, de};

use super::error::PolicyError;
use super::key::Key;
use super::presets::Preset;
use crate::repair::names::Repairs;

/// The type that an answer must have.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Container {
    /// An object or an array.
    #[default]
    Any,
    /// An object.
    Object,
    /// An array.
    Array,
}

impl Container {
    /// True if a value that starts with `bracket` has this type.
    #[inline]
    pub(crate) fn admits(self, bracket: u8) -> bool {
        matches!(
            (self, bracket),
            (Self::Any | Self::Object, b'{') | (Self::Any | Self::Array, b'[')
        )
    }
}

/// What to do when a reply gives the same answer twice.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Repeats {
    /// Two answers are ambiguous, even equal ones.
    #[default]
    Reject,
    /// Answers that differ only in white space, escapes and member order count as one, the last.
    Accept,
}

/// How reasoning markers are read.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Reasoning {
    /// The opener may have been in the prompt, so a first closer can void all before it.
    #[default]
    Auto,
    /// Reasoning needs its opener. Every closer without one is stray.
    Tagged,
    /// Markers are prose.
    None,
}

/// Where an answer may stand.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Look {
    /// Anywhere outside reasoning.
    #[default]
    Anywhere,
    /// Only as the whole content of a fenced block.
    Fences,
}

/// Which of the values with the shape is the answer.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Pick {
    /// There must be only one.
    #[default]
    Unique,
    /// The first.
    First,
    /// The last.
    Last,
}

/// What a broken container means that may have been the answer.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum OnBroken {
    /// The reply is rejected.
    #[default]
    Reject,
    /// It is passed over, and so is reasoning that never closes.
    Skip,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Scanner {
    #[default]
    Lexer,
    RawDecode,
    BraceSlice,
    FirstFence,
}

/// [`Builder`](crate::Builder) documents each field.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    #[serde(skip_serializing)]
    pub preset: Option<Preset>,
    #[serde(rename = "type")]
    pub container: Container,
    pub keys: Vec<Key>,
    pub any_keys: Vec<Key>,
    pub optional_keys: Vec<Key>,
    pub aliases: BTreeMap<String, Vec<String>>,
    pub wrappers: Vec<String>,
    pub look: Look,
    pub pick: Pick,
    pub broken: OnBroken,
    pub fallback: bool,
    pub context: bool,
    pub repeats: Repeats,
    pub reasoning: Reasoning,
    pub reasoning_tags: Vec<(String, String)>,
    pub within: Option<String>,
    pub latex_check: bool,
    pub placeholder_check: bool,
    pub later_key_check: bool,
    pub code_check: bool,
    pub turn_check: bool,
    pub repair: Repairs,
    #[serde(deserialize_with = "coercions")]
    pub coerce: Repairs,
    pub types: Option<String>,
    pub normalize: bool,
    pub droppable: Vec<String>,
    pub schema: Option<String>,
    pub schema_file: Option<PathBuf>,
    pub tools: Option<String>,
    pub tools_file: Option<PathBuf>,
    pub allow: BTreeMap<String, Vec<String>>,
    pub references: Vec<String>,
    pub select: Option<String>,
    pub scanner: Scanner,
    pub max_bytes: usize,
    pub max_depth: usize,
}

fn coercions<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Repairs, D::Error> {
    Repairs::deserialize(deserializer).map(Repairs::as_coercions)
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            preset: None,
            container: Container::default(),
            keys: Vec::new(),
            any_keys: Vec::new(),
            optional_keys: Vec::new(),
            aliases: BTreeMap::new(),
            wrappers: Vec::new(),
            look: Look::default(),
            pick: Pick::default(),
            broken: OnBroken::default(),
            fallback: false,
            context: true,
            repeats: Repeats::default(),
            reasoning: Reasoning::default(),
            reasoning_tags: Vec::new(),
            within: None,
            latex_check: true,
            placeholder_check: true,
            later_key_check: true,
            code_check: true,
            turn_check: true,
            repair: Repairs::NONE,
            coerce: Repairs::NONE,
            types: None,
            normalize: false,
            droppable: Vec::new(),
            schema: None,
            schema_file: None,
            tools: None,
            tools_file: None,
            allow: BTreeMap::new(),
            references: Vec::new(),
            select: None,
            scanner: Scanner::default(),
            max_bytes: 64 << 20,
            max_depth: jsift_lexer::Options::default().max_depth,
        }
    }
}

impl Settings {
    /// Refuses settings that are out of range, or that would be ignored without a word.
    pub fn check(&self) -> Result<(), PolicyError> {
        let is_name = |name: &String| !name.is_empty() && !name.contains(['<', '>', '/', ' ']);
        let conflict = if !(1..=jsift_lexer::MAX_DEPTH).contains(&self.max_depth) {
            "`max_depth` must be from 1 to 4096"
        } else if !self.repair.is_among(Repairs::ALL) {
            "`repair` names a coercion, which belongs in `coerce`"
        } else if !self.coerce.is_among(Repairs::COERCIONS) {
            "`coerce` names a repair, which belongs in `repair`"
        } else if self.within.as_ref().is_some_and(|name| !is_name(name)) {
            "`within` is an element's name without its brackets, such as \"answer\""
        } else if self.reasoning_tags.iter().any(|(start, end)| start.is_empty() || end.is_empty())
        {
            "a tag in `reasoning_tags` is empty"
        } else {
            return self
                .ignored_field()
                .map_or(Ok(()), |field| Err(PolicyError::IgnoredField(field)));
        };
        Err(PolicyError::Conflict(conflict))
    }

    /// The first field that only the lexer's spans give a meaning, if it is set for another scanner.
    fn ignored_field(&self) -> Option<&'static str> {
        let default = Self::default();
        let changed = [
            ("look", self.look != default.look),
            ("pick", self.pick != default.pick),
            ("broken", self.broken != default.broken),
            ("fallback", self.fallback),
            ("context", !self.context),
            ("repeats", self.repeats != default.repeats),
            ("reasoning", self.reasoning != default.reasoning),
            ("reasoning_tags", !self.reasoning_tags.is_empty()),
            ("within", self.within.is_some()),
            ("later_key_check", !self.later_key_check),
            ("code_check", !self.code_check),
            ("turn_check", !self.turn_check),
        ];
        let (field, _) = changed.into_iter().find(|&(_, is_changed)| is_changed)?;
        (self.scanner != Scanner::Lexer).then_some(field)
    }

    /// The fields of a policy file, laid over those of its preset.
    pub fn from_toml(text: &str) -> Result<Self, PolicyError> {
        // Read alone first, so that a mistake is shown on its own line.
        let own: Self = toml::from_str(text)?;
        let mut fields: toml::Table = text.parse()?;
        // Release 0.1.0 wrote all of these into a file, whether or not its scanner read them.
        let choosing = ["look", "pick", "broken", "fallback", "context", "repeats", "reasoning"];
        if own.scanner != Scanner::Lexer && choosing.iter().all(|&name| fields.contains_key(name)) {
            fields.extend(
                Self::default().fields()?.into_iter().filter(|it| choosing.contains(&&*it.0)),
            );
        } else if own.preset.is_none() {
            return Ok(own);
        }
        own.preset.map_or(Ok(Self::default()), |it| Self::from_toml(it.toml()))?.with_fields(fields)
    }

    fn fields(&self) -> Result<toml::Table, PolicyError> {
        toml::Table::try_from(self).map_err(|_| PolicyError::Conflict("a limit is out of range"))
    }

    /// These settings, with the fields of a policy file laid over them.
    pub fn with_toml(&self, text: &str) -> Result<Self, PolicyError> {
        // Read alone first, so that a mistake is shown on its own line.
        toml::from_str::<Self>(text)?;
        self.with_fields(text.parse()?)
    }

    /// These settings, with `changes` laid over them.
    pub fn with_fields(&self, changes: toml::Table) -> Result<Self, PolicyError> {
        for (name, value) in &changes {
            let alone = toml::Table::from_iter([(name.clone(), value.clone())]);
            alone.try_into::<Self>().map_err(|cause| PolicyError::Field {
                name: name.clone(),
                value: value.clone().into(),
                cause: cause.into(),
            })?;
        }
        let mut fields = self.fields()?;
        fields.extend(changes);
        let changed: Self = fields.try_into()?;
        Ok(Self { preset: changed.preset.or(self.preset), ..changed })
    }
}

impl Preset {
    /// The preset of this name.
    ///
    /// # Errors
    /// If there is none. The error lists the names.
    pub fn named(name: &str) -> Result<Self, PolicyError> {
        let preset = Self::ALL.into_iter().find(|preset| preset.name == name);
        preset.ok_or_else(|| PolicyError::UnknownPreset(name.to_owned()))
    }

    /// For a place that takes a preset or a policy file: true if `text` is a preset's name, or
    /// neither names a file nor looks like a path, and so is a misspelt one.
    pub fn is_meant_by(text: &str) -> bool {
        Self::named(text).is_ok() || !(text.contains(['/', '\\', '.']) || Path::new(text).is_file())
    }
}

impl<'de> Deserialize<'de> for Preset {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::named(&String::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}
