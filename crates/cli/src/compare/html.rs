//! A comparison as one self-contained page.

use anyhow::Result;
use jsift::archive::compare::Report;
use minijinja::Environment;

pub fn render(report: &Report) -> Result<String> {
    // The name's ending turns escaping on.
    Ok(Environment::new().render_named_str("report.html", include_str!("report.html"), report)?)
}
