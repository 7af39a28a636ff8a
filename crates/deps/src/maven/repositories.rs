//! Finds a library's files: in the local repository, else in the remote ones, in order.

use std::fmt;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use super::remote::{Failure, Remote};
use super::version::Version;
use super::xml::Element;
use crate::files::{self, segment};
use crate::library::Lib;
use crate::manifest::Manifest;

const LISTING: &str = "maven-metadata.xml";
const SNAPSHOT: &str = "SNAPSHOT";

pub(crate) struct Repositories<'a> {
    local: Option<PathBuf>,
    remotes: &'a [Remote],
    /// Whether to look for newer snapshots and listings than the local ones.
    refreshes: bool,
    progress: &'a dyn Fn(&str),
}

/// No repository gave a file.
#[derive(Debug)]
pub(super) struct Missing {
    path: String,
    /// What each remote repository said.
    answers: Vec<String>,
    /// Whether they all could be asked.
    pub is_certain: bool,
}

impl fmt::Display for Missing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} is not in the local repository", self.path)?;
        self.answers.iter().try_for_each(|answer| write!(f, "; {answer}"))
    }
}

impl std::error::Error for Missing {}

fn folder_of(lib: &Lib) -> Result<String> {
    let segments = lib.group.split('.').chain([lib.artifact.as_str()]).map(segment);
    Ok(segments.collect::<Result<Vec<_>>>()?.join("/"))
}

impl<'a> Repositories<'a> {
    pub(crate) fn new(manifest: &'a Manifest, refreshes: bool, progress: &'a dyn Fn(&str)) -> Self {
        let local = manifest.local_repository.clone().or_else(|| crate::in_home(".m2/repository"));
        Repositories { local, remotes: &manifest.remotes, refreshes, progress }
    }

    fn local(&self, path: &str) -> Result<PathBuf> {
        Ok(self.local.as_ref().context("there is no home folder; set :mvn/local-repo")?.join(path))
    }

    /// The local copy of one of a library's files.
    pub(crate) fn file(&self, lib: &Lib, version: &str, extension: &str) -> Result<PathBuf> {
        let folder = format!("{}/{}", folder_of(lib)?, segment(version)?);
        let classifier = lib.classifier.as_deref().filter(|_| extension != "pom").map(segment).transpose()?;
        let classifier = classifier.map(|classifier| format!("-{classifier}")).unwrap_or_default();
        let path_of = |version: &str| format!("{folder}/{}-{version}{classifier}.{extension}", lib.artifact);
        let (path, snapshot) = (path_of(version), version.strip_suffix(SNAPSHOT));
        let local = self.local(&path)?;
        if local.is_file() && !(self.refreshes && snapshot.is_some()) {
            return Ok(local);
        }
        let mut missing = Missing { path: path.clone(), answers: Vec::new(), is_certain: true };
        for remote in self.remotes {
            let stamp = snapshot.map(|_| self.latest_snapshot(remote, &folder)).transpose()?.flatten();
            let stamped = snapshot.zip(stamp).map(|(base, stamp)| path_of(&format!("{base}{stamp}")));
            if let Some(bytes) = self.download(remote, stamped.as_ref().unwrap_or(&path), &mut missing)? {
                return files::write(&local, &bytes).map(|()| local);
            }
        }
        if local.is_file() { Ok(local) } else { Err(missing.into()) }
    }

    fn download(&self, remote: &Remote, path: &str, missing: &mut Missing) -> Result<Option<Vec<u8>>> {
        let name = &remote.name;
        match remote.verified(path, || (self.progress)(&format!("Downloading {path} from {name}"))) {
            Ok(Some(bytes)) => return Ok(Some(bytes)),
            Ok(None) => missing.answers.push(format!("{name} does not have it")),
            Err(Failure::Untrusted(reason)) => bail!("{path} from {name} {reason}"),
            Err(Failure::Unavailable(error)) => {
                missing.is_certain = false;
                missing.answers.push(format!("{name} cannot be asked ({error:#})"));
            }
        }
        Ok(None)
    }

    /// The time and number that stand for `SNAPSHOT` in the names of a repository's newest files.
    fn latest_snapshot(&self, remote: &Remote, folder: &str) -> Result<Option<String>> {
        let Ok(Some(bytes)) = remote.verified(&format!("{folder}/{LISTING}"), || ()) else { return Ok(None) };
        let listing = Element::parse(&bytes).with_context(|| format!("cannot read {folder}/{LISTING}"))?;
        let [time, number] =
            ["timestamp", "buildNumber"].map(|name| listing.text_at(&format!("versioning/snapshot/{name}")));
        time.zip(number)
            .map(|(time, number)| Ok(format!("{}-{}", segment(time)?, segment(number)?)))
            .transpose()
    }

    /// The newest version that a range, `RELEASE` or `LATEST` allows. Any other version stands for itself.
    pub(crate) fn exact_version(&self, lib: &Lib, wanted: &str) -> Result<String> {
        if let Some(only) = wanted.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'))
            && !only.contains(',')
        {
            return Ok(only.trim().into());
        }
        let range = match wanted {
            "RELEASE" | "LATEST" => "(,)",
            _ if wanted.starts_with(['[', '(']) => wanted,
            _ => return Ok(wanted.into()),
        };
        let folder = folder_of(lib)?;
        let mut missing =
            Missing { path: format!("a version in {wanted}"), answers: Vec::new(), is_certain: true };
        let mut allowed = Vec::new();
        for version in self.versions(&folder, &mut missing)? {
            if Version::parse(&version).is_in(range)? && (wanted == "LATEST" || !version.ends_with(SNAPSHOT))
            {
                allowed.push(version);
            }
        }
        Ok(allowed.into_iter().max_by_key(|version| Version::parse(version)).ok_or(missing)?)
    }

    /// The versions that are installed, and those that the remote repositories list.
    fn versions(&self, folder: &str, missing: &mut Missing) -> Result<Vec<String>> {
        let installed = std::fs::read_dir(self.local(folder)?).into_iter().flatten().flatten();
        let installed = installed.filter(|entry| entry.path().is_dir());
        let mut versions: Vec<_> =
            installed.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        for remote in self.remotes {
            let name = remote.name.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
            let copy = self.local(&format!("{folder}/maven-metadata-{name}.xml"))?;
            if (self.refreshes || !copy.exists())
                && let Some(bytes) = self.download(remote, &format!("{folder}/{LISTING}"), missing)?
            {
                files::write(&copy, &bytes)?;
            }
            if let Some(bytes) = files::read_if_present(&copy)? {
                let listing =
                    Element::parse(&bytes).with_context(|| format!("cannot read {}", copy.display()))?;
                versions.extend(
                    listing.children_at("versioning/versions").iter().map(|listed| listed.text.clone()),
                );
            }
        }
        Ok(versions)
    }
}
