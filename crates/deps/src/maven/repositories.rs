//! Finds a library's files: in the local repository, else in the remote ones, in order.

use std::cmp::Reverse;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, mpsc};
use std::time::SystemTime;

use anyhow::{Context, Result, bail};
use clj_runtime::heap::lock;
use indicatif::{ProgressBar, ProgressFinish};

use super::remote::{Failure, Remote};
use super::snapshot::Build;
use super::version::Version;
use super::xml::Element;
use crate::files::{self, Inputs, segment};
use crate::library::Lib;
use crate::manifest::Manifest;

const LISTING: &str = "maven-metadata.xml";
/// What `mvn install` writes.
const INSTALLED_LISTING: &str = "maven-metadata-local.xml";
const SNAPSHOT: &str = "SNAPSHOT";

/// How many files are downloaded at once.
const WORKERS: usize = 8;

pub(crate) struct Repositories<'a> {
    local: Option<PathBuf>,
    remotes: &'a [Remote],
    /// Whether to look for newer snapshots and listings than the local ones.
    refreshes: bool,
    inputs: &'a Inputs,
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

fn read_listing(path: &Path) -> Result<Option<Element>> {
    let listing = files::read_if_present(path)?.map(|bytes| Element::parse(&bytes));
    listing.transpose().with_context(|| format!("cannot read {}", path.display()))
}

impl<'a> Repositories<'a> {
    pub(crate) fn new(
        manifest: &'a Manifest,
        inputs: &'a Inputs,
        refreshes: bool,
        progress: &'a dyn Fn(&str),
    ) -> Self {
        let local = manifest.local_repository.clone().or_else(|| crate::in_home(".m2/repository"));
        Repositories { local, remotes: &manifest.remotes, refreshes, inputs, progress }
    }

    fn local(&self, path: &str) -> Result<PathBuf> {
        Ok(self.local.as_ref().context("there is no home folder; set :mvn/local-repo")?.join(path))
    }

    /// The local copy of one of a library's files.
    pub(crate) fn file(&self, lib: &Lib, version: &str, extension: &str) -> Result<PathBuf> {
        let folder = format!("{}/{}", folder_of(lib)?, segment(version)?);
        let classifier = lib.classifier.as_deref().filter(|_| extension != "pom").map(segment).transpose()?;
        let suffix = classifier.map(|classifier| format!("-{classifier}")).unwrap_or_default();
        let path_of = |version: &str| format!("{folder}/{}-{version}{suffix}.{extension}", lib.artifact);
        let path = path_of(version);
        let snapshot = version.strip_suffix(SNAPSHOT);
        let local = self.local(&path)?;
        if local.is_file() && (snapshot.is_none() || !self.any_listing_is_due(&folder)?) {
            return Ok(local);
        }
        let mut missing = Missing { path: path.clone(), answers: Vec::new(), is_certain: true };
        let sources = match snapshot {
            Some(base) => self.snapshot_sources(&folder, local.is_file(), |listing| {
                Build::listed(listing, base, classifier, extension)
            })?,
            None => self.remotes.iter().map(|remote| (remote, Build::default())).collect(),
        };
        for (remote, build) in sources {
            let path = path_of(segment(build.version.as_deref().unwrap_or(version))?);
            if let Some(bytes) = self.download(remote, &path, &mut missing)? {
                return files::write(&local, &bytes).map(|()| local);
            }
        }
        if local.is_file() { Ok(local) } else { Err(missing.into()) }
    }

    /// The same for several jars, which are downloaded side by side.
    pub(crate) fn jars(&self, wanted: &[(&Lib, &str)]) -> Vec<Result<PathBuf>> {
        let queue = &Mutex::new(wanted.iter().enumerate());
        let done = &Mutex::new(Vec::new());
        let Repositories { local, remotes, refreshes, inputs, .. } = self;
        let bar = &ProgressBar::new(wanted.len() as u64).with_finish(ProgressFinish::AndClear);
        let (sender, lines) = mpsc::channel();
        std::thread::scope(|scope| {
            for sender in std::iter::repeat_n(sender, WORKERS.min(wanted.len())) {
                scope.spawn(move || {
                    let progress = &|line: &str| _ = sender.send(String::from(line));
                    let own = Repositories {
                        local: local.clone(),
                        remotes,
                        refreshes: *refreshes,
                        inputs,
                        progress,
                    };
                    for (index, (lib, version)) in std::iter::from_fn(|| lock(queue).next()) {
                        let jar = own.file(lib, version, "jar");
                        lock(done).push((index, jar));
                        bar.inc(1);
                    }
                });
            }
            lines.into_iter().for_each(|line| bar.suspend(|| (self.progress)(&line)));
        });
        let mut done = std::mem::take(&mut *lock(done));
        done.sort_by_key(|&(index, _)| index);
        done.into_iter().map(|(_, jar)| jar).collect()
    }

    fn download(&self, remote: &Remote, path: &str, missing: &mut Missing) -> Result<Option<Vec<u8>>> {
        let name = &remote.name;
        match remote.verified(path, self.progress) {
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

    /// Where to fetch a file of a snapshot from, newest build first. As in Maven, a file that is here gives way
    /// only to the newest build of all, and one that was installed here wins a tie.
    fn snapshot_sources(
        &self,
        folder: &str,
        is_here: bool,
        build_in: impl Fn(&Element) -> Build,
    ) -> Result<Vec<(&'a Remote, Build)>> {
        let mut sources = Vec::new();
        for remote in self.remotes {
            // The copy of a listing stands in while its repository cannot be asked.
            let copy = self.listing_copy(folder, remote)?;
            if let Ok(found) = remote.verified(&format!("{folder}/{LISTING}"), &|_| ()) {
                self.renew(&copy, found)?;
            }
            sources.push((remote, read_listing(&copy)?.as_ref().map(&build_in).unwrap_or_default()));
        }
        sources.sort_by_key(|(_, build)| Reverse(build.time));
        if is_here {
            let installed = read_listing(&self.local(&format!("{folder}/{INSTALLED_LISTING}"))?)?;
            let installed = installed.map(|listing| build_in(&listing).time.unwrap_or(u64::MAX));
            let newest = sources.first().and_then(|(_, build)| build.time);
            sources.retain(|(_, build)| build.time == newest && (installed.is_none() || newest > installed));
        }
        Ok(sources)
    }

    /// Whether it is time to ask `remote` for its listing of `folder`. The class path lasts no longer than the copy.
    fn is_due(&self, folder: &str, remote: &Remote) -> Result<bool> {
        let now = SystemTime::now();
        let lifetime = remote.policy(folder).lifetime;
        let written = self.listing_copy(folder, remote)?.metadata().and_then(|copy| copy.modified());
        let end = written.ok().map(|time| time + lifetime).filter(|&end| end > now && !self.refreshes);
        self.inputs.expire_at(end.unwrap_or(now + lifetime));
        Ok(end.is_none())
    }

    fn any_listing_is_due(&self, folder: &str) -> Result<bool> {
        self.remotes.iter().try_fold(false, |any, remote| Ok(self.is_due(folder, remote)? || any))
    }

    /// Keeps what a repository said when asked for a listing. If it had none, what it listed before stands.
    fn renew(&self, copy: &Path, found: Option<Vec<u8>>) -> Result<()> {
        let listing = found.or(files::read_if_present(copy)?);
        files::write(copy, listing.as_deref().unwrap_or(b"<metadata/>"))
    }

    /// Where a remote repository's listing of `folder` is kept.
    fn listing_copy(&self, folder: &str, remote: &Remote) -> Result<PathBuf> {
        let name = remote.name.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        // The listing called `local` is that of what was installed here.
        let name = if name == "local" { "remote-local" } else { &name };
        self.local(&format!("{folder}/maven-metadata-{name}.xml"))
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
        let mut listings = vec![read_listing(&self.local(&format!("{folder}/{INSTALLED_LISTING}"))?)?];
        for remote in self.remotes {
            let copy = self.listing_copy(folder, remote)?;
            if self.is_due(folder, remote)?
                && let Some(bytes) = self.download(remote, &format!("{folder}/{LISTING}"), missing)?
            {
                files::write(&copy, &bytes)?;
            }
            listings.push(read_listing(&copy)?);
        }
        let listed = listings.iter().flatten().flat_map(|listing| listing.children_at("versioning/versions"));
        Ok(listed.map(|version| version.text.clone()).collect())
    }
}
