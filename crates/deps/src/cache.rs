//! Keeps a project's basis in its `.cpcache`, so that a later start reads no POM and runs no `git`.

use std::path::{Path, PathBuf};

use crate::files::{self, Inputs};
use crate::{Basis, Request};

/// Where the basis for one request is kept.
pub(crate) struct Slot(PathBuf);

impl Slot {
    pub(crate) fn new(
        project: &Path,
        Request { aliases, extra, is_tool, is_reproducible, .. }: &Request,
    ) -> Slot {
        let places = (project, crate::user_folder(), crate::git::home(), std::env::home_dir());
        let key =
            format!("{:?}", (env!("CARGO_PKG_VERSION"), places, aliases, extra, is_tool, is_reproducible));
        Slot(project.join(".cpcache").join(files::digest::<sha1::Sha1>(key.as_bytes()) + ".clj-jit"))
    }

    pub(crate) fn load(&self) -> Option<Basis> {
        let (basis, inputs): (Basis, Inputs) = postcard::from_bytes(&std::fs::read(&self.0).ok()?).ok()?;
        inputs.are_unchanged().then_some(basis)
    }

    /// A project that cannot be written to only costs time.
    pub(crate) fn store(&self, basis: &Basis, inputs: Inputs) {
        if let Ok(bytes) = postcard::to_stdvec(&(basis, inputs)) {
            _ = files::write(&self.0, &bytes);
        }
    }
}
