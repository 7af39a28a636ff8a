//! The baked prelude: an image of `clojure.core`, and one of each other library, which is opened when it is wanted.
//!
//! The images lie one after another. A [`Directory`] follows, and the last four bytes are its offset.

use std::sync::OnceLock;

use clj_runtime::namespace::CORE;
use clj_runtime::{Class, Result};
use serde::{Deserialize, Serialize};

use super::Image;
use super::format::Offset;
use super::read::Definitions;
use crate::prelude::JAVA;

#[derive(Serialize, Deserialize)]
struct Directory<'a> {
    /// Each library's name, and where its image starts and ends.
    #[serde(borrow)]
    libraries: Vec<(&'a str, Offset, Offset)>,
    /// The first number that none of them has used in a made-up symbol.
    next_id: u64,
}

struct Library {
    name: &'static str,
    bytes: &'static [u8],
    image: OnceLock<Option<&'static Image>>,
}

impl Library {
    fn image(&self) -> Option<&'static Image> {
        *self.image.get_or_init(|| Image::open(self.bytes))
    }
}

/// The images of the prelude.
pub struct Baked {
    pub(crate) core: &'static Image,
    libraries: Vec<Library>,
    java: OnceLock<Option<Definitions>>,
}

impl Baked {
    /// Joins the images of `libraries`, which include `clojure.core`.
    pub fn pack<'a>(libraries: impl IntoIterator<Item = (&'a str, &'a [u8])>, next_id: u64) -> Vec<u8> {
        let mut bytes = Vec::new();
        let append = |(name, image): (_, &[u8])| {
            let start = bytes.len() as Offset;
            bytes.extend(image);
            (name, start, bytes.len() as Offset)
        };
        let directory = Directory { libraries: libraries.into_iter().map(append).collect(), next_id };
        let start = bytes.len() as Offset;
        postcard::to_io(&directory, &mut bytes).expect("a vector takes any output");
        bytes.extend(start.to_le_bytes());
        bytes
    }

    pub(crate) fn open(bytes: &'static [u8]) -> Option<&'static Baked> {
        let start = Offset::from_le_bytes(*bytes.last_chunk()?);
        let directory: Directory = postcard::from_bytes(bytes.get(start as usize..)?).ok()?;
        clj_reader::skip_ids_to(directory.next_id);
        let library = |(name, start, end): (_, Offset, Offset)| {
            Some(Library { name, bytes: bytes.get(start as usize..end as usize)?, image: OnceLock::new() })
        };
        let libraries: Vec<_> = directory.libraries.into_iter().map(library).collect::<Option<_>>()?;
        let core = libraries.iter().find(|library| library.name == CORE)?.image()?;
        Some(Box::leak(Box::new(Baked { core, libraries, java: OnceLock::new() })))
    }

    fn library(&self, name: &str) -> Option<&'static Image> {
        self.libraries.iter().find(|library| library.name == name)?.image()
    }

    /// The image that would have `resource`: that of its namespace, or of the one whose part it is.
    pub(crate) fn image_of(&self, resource: &str) -> Option<&'static Image> {
        let name = resource.replace('/', ".").replace('_', "-");
        self.library(&name).or_else(|| self.library(name.rsplit_once('.')?.0))
    }

    /// What is defined in `namespace`, by itself or by `clojure.core`.
    pub(crate) fn definitions(&self, namespace: &str) -> impl Iterator<Item = Definitions> {
        let own = self.library(namespace).filter(|_| namespace != CORE);
        own.into_iter().chain([self.core]).filter_map(move |image| image.definitions(namespace))
    }

    pub(crate) fn java(&self) -> Option<&Definitions> {
        self.java.get_or_init(|| self.library(JAVA)?.definitions(JAVA)).as_ref()
    }

    pub(crate) fn namespaces(&self) -> impl Iterator<Item = &'static str> {
        self.libraries.iter().map(|library| library.name).chain(self.core.namespaces())
    }

    /// The type with this full name that exists with no `require`.
    pub(crate) fn class_named(&self, name: &str) -> Result<Option<&'static Class>> {
        let java = name.starts_with("java").then(|| self.library(JAVA)).flatten();
        java.unwrap_or(self.core).class_named(name)
    }

    /// Whether `class` is a type of one of the images.
    pub(super) fn defines(&self, class: &Class) -> bool {
        self.libraries.iter().filter_map(|library| *library.image.get()?).any(|image| image.defines(class))
    }
}
