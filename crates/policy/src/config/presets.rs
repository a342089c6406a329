//! The policies that have names. Each is a policy file like any other.

/// A policy that comes with jsift.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Preset {
    pub(crate) name: &'static str,
    toml: &'static str,
    is_baseline: bool,
}

macro_rules! preset {
    ($name:literal, baseline: $is_baseline:literal) => {
        Preset {
            name: $name,
            toml: include_str!(concat!("../../presets/", $name, ".toml")),
            is_baseline: $is_baseline,
        }
    };
}

impl Preset {
    /// Every preset, the baselines last.
    pub const ALL: [Self; 8] = [
        preset!("unique", baseline: false),
        preset!("tool-call", baseline: false),
        preset!("fenced-plan", baseline: false),
        preset!("raw-decode", baseline: true),
        preset!("brace-slice", baseline: true),
        preset!("first-fence", baseline: true),
        preset!("first", baseline: true),
        preset!("last", baseline: true),
    ];

    /// Its name.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// Its policy file.
    pub fn toml(self) -> &'static str {
        self.toml
    }

    /// What it accepts, in one line.
    pub fn summary(self) -> &'static str {
        self.toml.lines().next().unwrap_or_default().trim_start_matches("# ")
    }

    /// True for one that imitates a common parser, to be measured against. These guess, and so
    /// are unsafe to act on.
    pub fn is_baseline(self) -> bool {
        self.is_baseline
    }

    pub(crate) fn names() -> String {
        let name = |preset: Self| {
            format!("{}{}", preset.name, if preset.is_baseline { " (unsafe)" } else { "" })
        };
        Self::ALL.map(name).join(", ")
    }
}
