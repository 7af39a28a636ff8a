//! Maven: versions, repositories, and what a POM says a library needs.

mod activation;
mod pom;
mod remote;
mod repositories;
mod settings;
mod snapshot;
mod version;
mod xml;

pub(crate) use pom::{published, unpublished};
pub(crate) use remote::Remote;
pub(crate) use repositories::Repositories;
pub(crate) use settings::Settings;
pub(crate) use version::Version;
