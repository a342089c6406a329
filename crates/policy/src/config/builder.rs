//! Builds a policy in code, from nothing or from a preset or a policy file.

use std::fs;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use super::compiled::Config;
use super::error::PolicyError;
use super::key::Key;
use super::presets::Preset;
use super::settings::{Container, Look, OnBroken, Pick, Reasoning, Repeats, Scanner, Settings};
use crate::policy::{Chooser, Policy, SharedChooser};
use crate::repair::names::Repairs;

/// The settings of a [`Policy`]. Each method sets, or adds to, the policy file's field of its name.
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct Builder {
    pub(crate) settings: Settings,
    pub(crate) chooser: Option<SharedChooser>,
    /// A key that did not parse. It is reported by `build`, so that calls chain.
    bad_key: Option<String>,
}

impl From<Settings> for Builder {
    fn from(settings: Settings) -> Self {
        Self { settings, ..Self::default() }
    }
}

impl Builder {
    /// The settings in the text of a policy file.
    ///
    /// # Errors
    /// If the text is not TOML, or a field is unknown or has the wrong type.
    pub fn from_toml(text: &str) -> Result<Self, PolicyError> {
        Ok(Settings::from_toml(text)?.into())
    }

    /// The settings in a policy file. Its `schema_file` and `tools_file` are relative to it.
    ///
    /// # Errors
    /// As [`Self::from_toml`], or if the file cannot be read.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self, PolicyError> {
        let path = path.as_ref();
        let mut settings = Settings::from_toml(&read(path)?)?;
        for file in [&mut settings.schema_file, &mut settings.tools_file].into_iter().flatten() {
            *file = path.with_file_name("").join(&file);
        }
        Ok(settings.into())
    }

    /// The files from which [`Self::build`] will read a schema and tools.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.settings.schema_file.iter().chain(&self.settings.tools_file).map(AsRef::as_ref)
    }

    /// True if `select` is set.
    pub fn selects_a_part(&self) -> bool {
        self.settings.select.as_ref().is_some_and(|pointer| !pointer.is_empty())
    }

    /// True if `aliases` has other names for this key.
    pub fn has_aliases(&self, key: &str) -> bool {
        self.settings.aliases.contains_key(key)
    }

    /// The settings of the preset with this name.
    ///
    /// # Errors
    /// If there is none.
    pub fn preset(name: &str) -> Result<Self, PolicyError> {
        let preset = Preset::named(name)?;
        Ok(Settings { preset: Some(preset), ..Settings::from_toml(preset.toml())? }.into())
    }

    /// Replaces the settings that `text`, a policy file without a `preset`, has fields for.
    ///
    /// # Errors
    /// As [`Self::from_toml`].
    pub fn with_toml(self, text: &str) -> Result<Self, PolicyError> {
        Ok(Self { settings: self.settings.with_toml(text)?, ..self })
    }

    /// Like [`Self::with_toml`], for fields that are values already.
    ///
    /// # Errors
    /// [`PolicyError::Field`], if a field is unknown or cannot have its value.
    pub fn with_fields(self, fields: toml::Table) -> Result<Self, PolicyError> {
        Ok(Self { settings: self.settings.with_fields(fields)?, ..self })
    }

    fn set(mut self, change: impl FnOnce(&mut Settings)) -> Self {
        change(&mut self.settings);
        self
    }

    fn add_key(mut self, text: &str, list: fn(&mut Settings) -> &mut Vec<Key>) -> Self {
        match text.parse() {
            Ok(key) => list(&mut self.settings).push(key),
            Err(_) => self.bad_key = Some(text.to_owned()),
        }
        self
    }

    /// Sets `type`: what the answer must be.
    pub fn container(self, container: Container) -> Self {
        self.set(|settings| settings.container = container)
    }

    /// A top-level key that the answer must have, as `name` or `name:type`.
    pub fn key(self, key: &str) -> Self {
        self.add_key(key, |settings| &mut settings.keys)
    }

    /// One of the keys of which the answer must have at least one.
    pub fn any_key(self, key: &str) -> Self {
        self.add_key(key, |settings| &mut settings.any_keys)
    }

    /// A key that the answer may lack, but must not repeat or give another type.
    pub fn optional_key(self, key: &str) -> Self {
        self.add_key(key, |settings| &mut settings.optional_keys)
    }

    /// Another name for a key. If an answer has both, their values must be equal.
    pub fn alias(self, key: &str, alias: &str) -> Self {
        self.set(|settings| {
            settings.aliases.entry(key.to_owned()).or_default().push(alias.to_owned())
        })
    }

    /// A top-level key under which the wanted keys may stand. The answer keeps its wrapper.
    pub fn wrapper(self, key: &str) -> Self {
        self.set(|settings| settings.wrappers.push(key.to_owned()))
    }

    /// Where an answer may stand.
    pub fn look(self, look: Look) -> Self {
        self.set(|settings| settings.look = look)
    }

    /// Which value with the shape is the answer.
    pub fn pick(self, pick: Pick) -> Self {
        self.set(|settings| settings.pick = pick)
    }

    /// What a broken container means that may have been the answer.
    pub fn broken(self, broken: OnBroken) -> Self {
        self.set(|settings| settings.broken = broken)
    }

    /// Whether to accept the first value, marked as a fallback, if none has the shape.
    pub fn fallback(self, fallback: bool) -> Self {
        self.set(|settings| settings.fallback = fallback)
    }

    /// Whether the prose around a value can make it a citation, a fragment or doubtful.
    pub fn context(self, context: bool) -> Self {
        self.set(|settings| settings.context = context)
    }

    /// What to do with equal answers.
    pub fn repeats(self, repeats: Repeats) -> Self {
        self.set(|settings| settings.repeats = repeats)
    }

    /// How reasoning markers are read.
    pub fn reasoning(self, reasoning: Reasoning) -> Self {
        self.set(|settings| settings.reasoning = reasoning)
    }

    /// Whether to reject an answer in which decoding would lose a backslash, as of `\frac` or `C:\temp`.
    pub fn latex_check(self, latex_check: bool) -> Self {
        self.set(|settings| settings.latex_check = latex_check)
    }

    /// Whether to reject an answer in which a required key holds `"..."` or `"<your answer>"`.
    pub fn placeholder_check(self, check: bool) -> Self {
        self.set(|settings| settings.placeholder_check = check)
    }

    /// Whether a required key, or an empty fence, behind the answer makes that a possible draft.
    pub fn later_key_check(self, check: bool) -> Self {
        self.set(|settings| settings.later_key_check = check)
    }

    /// Whether a value inside a line of fenced program code is doubtful.
    pub fn code_check(self, check: bool) -> Self {
        self.set(|settings| settings.code_check = check)
    }

    /// Whether a value in an invented turn, or before an unknown special token, is doubtful.
    pub fn turn_check(self, check: bool) -> Self {
        self.set(|settings| settings.turn_check = check)
    }

    /// Adds to `reasoning_tags`: any two texts between which a model reasons.
    pub fn reasoning_tags(self, start: &str, end: &str) -> Self {
        self.set(|settings| settings.reasoning_tags.push((start.to_owned(), end.to_owned())))
    }

    /// Looks only inside the one element of this name, such as `answer`, outside reasoning.
    pub fn within(self, element: &str) -> Self {
        self.set(|settings| settings.within = Some(element.to_owned()))
    }

    /// True for a baseline that scans in its own way, and so takes no rules for choosing.
    pub fn has_own_scanner(&self) -> bool {
        self.settings.scanner != Scanner::Lexer
    }

    /// The repairs that may be made: `true` for all, or a list of [`RepairKind`](crate::RepairKind).
    pub fn repair(self, repairs: impl Into<Repairs>) -> Self {
        self.set(|settings| settings.repair = repairs.into())
    }

    /// How values may be respelled to the types of the schema, or of the tools' schemas: `true` for
    /// all ways, or some of [`RepairKind::COERCIONS`](crate::RepairKind::COERCIONS).
    pub fn coerce(self, coercions: impl Into<Repairs>) -> Self {
        self.set(|settings| settings.coerce = coercions.into().as_coercions())
    }

    /// A JSON Schema that leads coercion and typed columns in place of `schema`, and is no gate. It
    /// describes the selected part if there is one, and what a wrapper holds.
    pub fn types(self, schema: &str) -> Self {
        self.set(|settings| settings.types = Some(schema.to_owned()))
    }

    /// Whether the answer is rebuilt from the required and optional keys alone, by their own names.
    /// A missing optional key is then empty, unless a member that is not droppable would be lost.
    pub fn normalize(self, normalize: bool) -> Self {
        self.set(|settings| settings.normalize = normalize)
    }

    /// A key that normalising may always drop.
    pub fn droppable(self, key: &str) -> Self {
        self.set(|settings| settings.droppable.push(key.to_owned()))
    }

    /// A gate: the text of a JSON Schema that the answer must meet. Needs the `schema` feature.
    pub fn schema(self, schema: &str) -> Self {
        self.set(|settings| {
            (settings.schema, settings.schema_file) = (Some(schema.to_owned()), None)
        })
    }

    /// The same from a file, which `build` reads.
    pub fn schema_file(self, path: impl AsRef<Path>) -> Self {
        self.set(|settings| {
            (settings.schema, settings.schema_file) = (None, Some(path.as_ref().to_owned()))
        })
    }

    /// The tools that may be called, as JSON: a list of names, or of definitions as OpenAI, Anthropic,
    /// Gemini or MCP write them. A definition's schema is a gate for its arguments, and gives raw text
    /// its type; that needs the `schema` feature.
    pub fn tools(self, tools: &str) -> Self {
        self.set(|settings| (settings.tools, settings.tools_file) = (Some(tools.to_owned()), None))
    }

    /// The same from a file, which `build` reads.
    pub fn tools_file(self, path: impl AsRef<Path>) -> Self {
        self.set(|settings| {
            (settings.tools, settings.tools_file) = (None, Some(path.as_ref().to_owned()))
        })
    }

    /// A gate: the values at `path`, in which `*` is any element, must be among `values`.
    pub fn allow(self, path: &str, values: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let values = values.into_iter().map(Into::into);
        self.set(|settings| settings.allow.entry(path.to_owned()).or_default().extend(values))
    }

    /// A gate: the values at `path` must be among those given to [`Policy::decide_with`].
    pub fn references(self, path: &str) -> Self {
        self.set(|settings| settings.references.push(path.to_owned()))
    }

    /// Narrows the accepted answer to the part at this JSON pointer.
    pub fn select(self, pointer: &str) -> Self {
        self.set(|settings| settings.select = Some(pointer.to_owned()))
    }

    /// The longest reply, in bytes. 64 MiB by default.
    pub fn max_bytes(self, max_bytes: usize) -> Self {
        self.set(|settings| settings.max_bytes = max_bytes)
    }

    /// The deepest nesting, from 1 to 4096. 512 by default.
    pub fn max_depth(self, max_depth: usize) -> Self {
        self.set(|settings| settings.max_depth = max_depth)
    }

    /// Your own way to find the answer. The limits, shape, repairs and gates still apply.
    pub fn chooser(self, chooser: impl Chooser + 'static) -> Self {
        Self { chooser: Some(SharedChooser(Arc::new(chooser))), ..self }
    }

    /// Checks the settings and makes the policy.
    ///
    /// # Errors
    /// If a key, path or schema does not parse, or settings are out of range or contradict each other.
    pub fn build(self) -> Result<Policy, PolicyError> {
        let Self { mut settings, chooser, bad_key } = self;
        if let Some(key) = bad_key {
            key.parse::<Key>()?;
        }
        settings.check()?;
        if let Some(path) = settings.schema_file.take()
            && settings.schema.replace(read(&path)?).is_some()
        {
            return Err(PolicyError::Conflict("give `schema` or `schema_file`, not both"));
        }
        if let Some(path) = settings.tools_file.take()
            && settings.tools.replace(read(&path)?).is_some()
        {
            return Err(PolicyError::Conflict("give `tools` or `tools_file`, not both"));
        }
        Ok(Policy { config: Config::new(settings, chooser.is_some())?, chooser })
    }
}

impl Policy {
    /// Starts from the default policy, `unique`.
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// The policy in the text of a policy file. An empty text is the default policy.
    ///
    /// # Errors
    /// If a field is unknown or has the wrong type, or settings contradict each other.
    pub fn from_toml(text: &str) -> Result<Self, PolicyError> {
        Builder::from_toml(text)?.build()
    }

    /// The preset of this name, such as `tool-call`. To refine one, see [`Builder::preset`].
    ///
    /// # Errors
    /// If there is none.
    pub fn preset(name: &str) -> Result<Self, PolicyError> {
        Builder::preset(name)?.build()
    }

    /// Its settings, to refine into another policy.
    pub fn to_builder(&self) -> Builder {
        let mut builder = Builder::from(self.config.settings.clone());
        builder.chooser = self.chooser.clone();
        builder
    }
}

impl Default for Policy {
    fn default() -> Self {
        Self::builder().build().expect("the default settings are valid")
    }
}

fn read(path: &Path) -> Result<String, PolicyError> {
    let mut text = String::new();
    let decoded = |file| encoding_rs_io::DecodeReaderBytes::new(file).read_to_string(&mut text);
    fs::File::open(path)
        .and_then(decoded)
        .map_err(|error| PolicyError::Unreadable(path.to_owned(), error))?;
    Ok(text)
}
