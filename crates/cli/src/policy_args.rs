//! The flags that choose a policy.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use jsift::{Builder, Container, Policy};

#[derive(clap::Args)]
#[command(next_help_heading = "Policy")]
pub struct PolicyArgs {
    /// A policy file, which the other flags refine
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// A top-level key that the answer must have; may be repeated
    #[arg(long = "key", value_name = "NAME[:TYPE]")]
    keys: Vec<String>,
    /// What the answer must be
    #[arg(long = "type", value_name = "TYPE", value_parser = ["object", "array", "any"])]
    container: Option<String>,
}

impl PolicyArgs {
    pub fn build(&self) -> Result<Policy> {
        let mut settings = match &self.policy {
            Some(path) => fs::read_to_string(path)
                .map_err(anyhow::Error::from)
                .and_then(|text| Ok(Builder::from_toml(&text)?))
                .with_context(|| path.display().to_string())?,
            None => Policy::builder(),
        };
        settings = match self.container.as_deref() {
            Some("object") => settings.container(Container::Object),
            Some("array") => settings.container(Container::Array),
            Some(_) => settings.container(Container::Any),
            None => settings,
        };
        Ok(self.keys.iter().fold(settings, |settings, key| settings.key(key)).build()?)
    }
}
