//! `--quarantine`

use std::path::PathBuf;

use jsift::Rejection;
use jsift::quarantine::Quarantine;

use crate::note;

#[derive(clap::Args)]
pub struct QuarantineArgs {
    /// Keep rejected replies in a new, private file in this folder, with secrets redacted
    #[arg(long, value_name = "DIR")]
    quarantine: Option<PathBuf>,
}

impl QuarantineArgs {
    pub fn open(&self) -> Option<Quarantine> {
        self.quarantine.as_ref().map(Quarantine::new)
    }

    /// Keeps one reply, and says where or that it could not. The verdict stands either way.
    pub fn keep(&self, rejection: &Rejection, reply: &str) {
        let Some(quarantine) = self.open() else { return };
        match quarantine.keep(rejection, reply) {
            Ok(()) => note_path(&quarantine),
            Err(error) => note(error),
        }
    }
}

pub fn note_path(quarantine: &Quarantine) {
    if let Some(path) = quarantine.path() {
        note(format_args!("quarantined in {}", path.display()));
    }
}
