//! The flags that choose a policy.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::builder::{ArgPredicate, PossibleValuesParser, TypedValueParser};
use jsift::{Builder, Container, Policy, PolicyError, Preset, Repeats};

#[derive(clap::Args)]
#[command(next_help_heading = "Policy")]
pub struct PolicyArgs {
    /// A preset (see `jsift policies`) or a policy file, which the other flags refine
    #[arg(long, value_name = "NAME|FILE", default_value = "unique")]
    #[arg(default_value_if("tools", ArgPredicate::IsPresent, "tool-call"))]
    policy: String,
    #[command(flatten)]
    refinements: Refinements,
}

impl PolicyArgs {
    pub fn build(&self) -> Result<Policy> {
        self.build_noting(&mut Vec::new())
    }

    pub fn build_noting(&self, files_read: &mut Vec<PathBuf>) -> Result<Policy> {
        self.refinements.apply(&self.policy, files_read)
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Policy")]
pub struct Refinements {
    /// A top-level key that the answer must have; may be repeated
    #[arg(long = "key", value_name = "NAME[:TYPE]")]
    keys: Vec<String>,
    /// What the answer must be
    #[arg(long = "type", value_name = "TYPE", value_parser = container())]
    container: Option<Container>,
    /// Look only inside the one element of this name, such as `answer`
    #[arg(long, value_name = "ELEMENT")]
    within: Option<String>,
    /// Whether equal answers count as one
    #[arg(long, value_name = "RULE", value_parser = repeats())]
    repeats: Option<Repeats>,
    /// Fix invalid JSON: raw line breaks, LaTeX, trailing commas, Python's quotes and more
    #[arg(long)]
    repair: bool,
    /// A JSON Schema that the answer must meet
    #[arg(long, value_name = "FILE")]
    schema: Option<PathBuf>,
    /// Convert values to the schema's types, such as "2" to 2
    #[arg(long)]
    coerce: bool,
    /// The tools that may be called, as OpenAI, Anthropic, Gemini or MCP list them; the default policy is then tool-call
    #[arg(long, value_name = "FILE")]
    tools: Option<PathBuf>,
    /// The only values allowed at a path, such as /tool=search,stop
    #[arg(long, value_name = "POINTER=VALUE,…")]
    allow: Vec<String>,
    /// Return only this part of the answer, such as /ideas/0
    #[arg(long, value_name = "POINTER")]
    select: Option<String>,
    /// Reject a reply that is longer than this [default: 64 MiB]
    #[arg(long, value_name = "BYTES")]
    max_bytes: Option<usize>,
    /// Reject JSON that nests deeper than this [default: 512]
    #[arg(long, value_name = "LEVELS")]
    max_depth: Option<usize>,
}

#[derive(clap::Args)]
pub struct ReferenceArgs {
    /// A value that is allowed at the policy's `references` paths; may be repeated
    #[arg(id = "reference", long, value_name = "VALUE")]
    references: Vec<String>,
}

impl ReferenceArgs {
    /// The values, unless there are some and the policy would check nothing against them.
    pub fn for_gate_of(&self, policy: &Policy) -> Result<Vec<&str>> {
        ensure!(
            self.references.is_empty() || policy.needs_references(),
            "--reference needs a policy file with `references`, the paths to check"
        );
        Ok(self.references.iter().map(String::as_str).collect())
    }
}

fn container() -> impl TypedValueParser<Value = Container> {
    PossibleValuesParser::new(["object", "array", "any"]).map(|name| match &*name {
        "object" => Container::Object,
        "array" => Container::Array,
        _ => Container::Any,
    })
}

fn repeats() -> impl TypedValueParser<Value = Repeats> {
    PossibleValuesParser::new(["reject", "accept"])
        .map(|name| if name == "accept" { Repeats::Accept } else { Repeats::Reject })
}

impl Refinements {
    /// The preset or policy file of this name, refined.
    pub fn apply(&self, name: &str, files_read: &mut Vec<PathBuf>) -> Result<Policy> {
        let builder = load(name, files_read)?;
        self.refine(self.with_choice_rules(builder), files_read)
    }

    /// The same where several policies share the flags: a baseline with a scanner of its own is
    /// left to choose as the parser that it imitates does.
    pub fn apply_to_one_of_several(
        &self,
        name: &str,
        files_read: &mut Vec<PathBuf>,
    ) -> Result<Policy> {
        match load(name, files_read)? {
            baseline if baseline.has_own_scanner() => self.refine(baseline, files_read),
            builder => self.refine(self.with_choice_rules(builder), files_read),
        }
    }

    fn with_choice_rules(&self, builder: Builder) -> Builder {
        let builder = maybe(builder, self.repeats, Builder::repeats);
        maybe(builder, self.within.as_deref(), Builder::within)
    }

    fn refine(&self, builder: Builder, files_read: &mut Vec<PathBuf>) -> Result<Policy> {
        let mut builder = self.keys.iter().fold(builder, |builder, key| builder.key(key));
        builder = maybe(builder, self.container, Builder::container);
        builder = maybe(builder, self.repair.then_some(true), Builder::repair);
        builder = maybe(builder, self.coerce.then_some(true), Builder::coerce);
        builder = maybe(builder, self.schema.as_ref(), Builder::schema_file);
        builder = maybe(builder, self.tools.as_ref(), Builder::tools_file);
        builder = maybe(builder, self.select.as_deref(), Builder::select);
        builder = maybe(builder, self.max_bytes, Builder::max_bytes);
        builder = maybe(builder, self.max_depth, Builder::max_depth);
        for list in &self.allow {
            let Some((path, values)) = list.split_once('=') else {
                bail!(
                    "--allow {list}: expected a path, `=` and the values, such as /tool=search,stop"
                );
            };
            builder = builder.allow(path, values.split(','));
        }
        files_read.extend(builder.files().map(Path::to_owned));
        Ok(builder.build()?)
    }
}

fn maybe<T>(builder: Builder, value: Option<T>, set: fn(Builder, T) -> Builder) -> Builder {
    value.into_iter().fold(builder, set)
}

fn load(name: &str, files_read: &mut Vec<PathBuf>) -> Result<Builder> {
    if let Some(name) = name.strip_suffix("+repair") {
        return Ok(load(name, files_read)?.repair(true));
    }
    if Preset::is_meant_by(name) {
        return Ok(Builder::preset(name)?);
    }
    files_read.push(name.into());
    match Builder::from_file(name) {
        Err(unreadable @ PolicyError::Unreadable(..)) => Err(unreadable.into()),
        read => read.with_context(|| name.to_owned()),
    }
}
