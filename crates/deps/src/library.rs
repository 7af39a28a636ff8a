//! What a dependency is, whichever kind of manifest declared it.

use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;

/// The name of a library: `group/artifact`, or `group/artifact$classifier`.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Lib {
    pub group: String,
    pub artifact: String,
    pub classifier: Option<String>,
}

impl Lib {
    pub(crate) fn parse(name: &str) -> Lib {
        let (name, classifier) = name.split_once('$').map_or((name, None), |(name, rest)| (name, Some(rest)));
        let (group, artifact) = name.split_once('/').unwrap_or((name, name));
        Lib { group: group.into(), artifact: artifact.into(), classifier: classifier.map(String::from) }
    }

    /// Whether this exclusion, which may have `*` for a part, covers `lib`.
    pub(crate) fn excludes(&self, lib: &Lib) -> bool {
        let matches = |pattern: &str, name: &str| pattern == "*" || pattern == name;
        matches(&self.group, &lib.group) && matches(&self.artifact, &lib.artifact)
    }

    /// Whether this is Clojure itself, which is built in.
    pub(crate) fn is_clojure(&self) -> bool {
        self.group == "org.clojure" && self.artifact == "clojure"
    }
}

impl fmt::Display for Lib {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.group, self.artifact)?;
        self.classifier.iter().try_for_each(|classifier| write!(f, "${classifier}"))
    }
}

/// Where one version of a library comes from.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Coordinate {
    Maven {
        version: String,
        extension: String,
    },
    Git {
        url: String,
        sha: String,
        tag: Option<String>,
        project: Project,
    },
    /// A folder or a jar.
    Local(Project),
}

/// A folder with a manifest. Its root is absolute for a local library, and relative in a repository.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Project {
    pub root: PathBuf,
    pub manifest: Option<ManifestKind>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum ManifestKind {
    Deps,
    Pom,
}

impl fmt::Display for Coordinate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Coordinate::Maven { version, .. } => f.write_str(version),
            Coordinate::Git { url, sha, .. } => write!(f, "{url} at {sha}"),
            Coordinate::Local(project) => project.root.display().fmt(f),
        }
    }
}

#[derive(Clone)]
pub(crate) struct Dependency {
    pub lib: Lib,
    /// `None` leaves the choice to an alias's `:default-deps`.
    pub coordinate: Option<Coordinate>,
    pub exclusions: BTreeSet<Lib>,
}

/// What one version of a library brings.
#[derive(Default)]
pub(crate) struct Contents {
    pub dependencies: Vec<Dependency>,
    /// A Maven library's jar is not among these, since it is fetched only if its version is chosen.
    pub paths: Vec<PathBuf>,
    pub preparation: Option<crate::Preparation>,
}
