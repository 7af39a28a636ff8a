//! The questions that expansion asks of a library, answered for each kind of coordinate.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clj_jar::Jar;

use crate::edn::Edn;
use crate::files::Inputs;
use crate::git::Git;
use crate::library::{Contents, Coordinate, Lib, ManifestKind, Project};
use crate::manifest::{self, Manifest};
use crate::maven::{self, Repositories, Version};

pub(crate) struct Procurer<'a> {
    inputs: &'a Inputs,
    repositories: Repositories<'a>,
    git: Git<'a>,
}

impl<'a> Procurer<'a> {
    pub(crate) fn new(
        manifest: &'a Manifest,
        inputs: &'a Inputs,
        force: bool,
        progress: &'a dyn Fn(&str),
    ) -> Self {
        Procurer {
            inputs,
            repositories: Repositories::new(manifest, inputs, force, progress),
            git: Git { progress },
        }
    }

    /// The same coordinate with no range, abbreviation or symbolic link left in it.
    pub(crate) fn exact(&self, lib: &Lib, coordinate: &Coordinate) -> Result<Coordinate> {
        let mut exact = coordinate.clone();
        match &mut exact {
            Coordinate::Maven { version, .. } => *version = self.repositories.exact_version(lib, version)?,
            Coordinate::Git { url, sha, tag, .. } => {
                *sha = self.git.commit(lib, url, sha, tag.take().as_deref())?
            }
            Coordinate::Local(Project { root, .. }) => {
                *root = root.canonicalize().with_context(|| format!("its :local/root, {}", root.display()))?
            }
        }
        Ok(exact)
    }

    pub(crate) fn is_newer(&self, this: &Coordinate, other: &Coordinate) -> Result<bool> {
        match (this, other) {
            _ if this == other => Ok(false),
            (Coordinate::Maven { version, .. }, Coordinate::Maven { version: other, .. }) => {
                Ok(Version::parse(version) > Version::parse(other))
            }
            (Coordinate::Git { url, sha, .. }, Coordinate::Git { url: other_url, sha: other, .. }) => {
                self.git.is_newer((url, sha), (other_url, other))
            }
            _ => bail!("both {other} and {this} are asked for; name the one you want in :deps"),
        }
    }

    pub(crate) fn contents(&self, lib: &Lib, coordinate: &Coordinate) -> Result<Contents> {
        match coordinate {
            Coordinate::Maven { version, .. } => maven::published(&self.repositories, lib, version),
            Coordinate::Git { url, sha, project, .. } => {
                self.folder(&self.git.checkout(lib, url, sha)?.join(&project.root), project.manifest)
            }
            Coordinate::Local(Project { root, .. }) if root.is_file() => self.local_jar(root),
            Coordinate::Local(Project { root, manifest }) => self.folder(root, *manifest),
        }
    }

    /// The jars of those of these libraries that have one, fetched if need be.
    pub(crate) fn jars<'l>(
        &self,
        libraries: impl IntoIterator<Item = (&'l Lib, &'l Coordinate)>,
    ) -> Result<HashMap<&'l Lib, PathBuf>> {
        let with_jar = |(lib, coordinate): (&'l Lib, &'l Coordinate)| match coordinate {
            Coordinate::Maven { version, extension } if extension == "jar" => Some((lib, version.as_str())),
            _ => None,
        };
        let wanted: Vec<_> = libraries.into_iter().filter_map(with_jar).collect();
        let found = |((lib, version), jar): ((&'l Lib, &str), Result<PathBuf>)| {
            Ok((lib, jar.with_context(|| format!("Cannot get {lib} {version}"))?))
        };
        wanted.iter().copied().zip(self.repositories.jars(&wanted)).map(found).collect()
    }

    fn folder(&self, root: &Path, kind: Option<ManifestKind>) -> Result<Contents> {
        let (deps, pom) = (root.join(manifest::FILE), root.join("pom.xml"));
        if kind != Some(ManifestKind::Pom) {
            let text = self.inputs.read(&deps)?.or_else(|| kind.map(|_| String::new()));
            if let Some(text) = text {
                let edn = Edn::read_map(&text, deps.display())?;
                return manifest::contents(&edn, root).with_context(|| format!("in {}", deps.display()));
            }
        }
        let pom = self.inputs.bytes(&pom)?;
        let pom = pom.with_context(|| format!("{} has no deps.edn or pom.xml", root.display()))?;
        maven::unpublished(&self.repositories, &pom, Some((root, self.inputs)))
    }

    fn local_jar(&self, path: &Path) -> Result<Contents> {
        self.inputs.bytes(path)?;
        let cannot = || format!("cannot read {} as a jar", path.display());
        let jar = Jar::open(path).with_context(cannot)?;
        let is_pom = |(name, _): &(String, u64)| name.starts_with("META-INF/") && name.ends_with("/pom.xml");
        let dependencies = match jar.files().with_context(cannot)?.into_iter().find(is_pom) {
            Some((pom, _)) => {
                maven::unpublished(&self.repositories, &jar.read(&pom).with_context(cannot)?, None)?
            }
            None => Contents::default(),
        };
        Ok(Contents { paths: vec![path.into()], ..dependencies })
    }
}
