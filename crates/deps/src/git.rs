//! Git dependencies, by way of the `git` command, so that the user's keys and settings apply.
//! Checkouts are where the Clojure CLI keeps its own, and so are shared with it.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use crate::files::{self, segment};
use crate::library::Lib;

pub(crate) struct Git<'a> {
    pub progress: &'a dyn Fn(&str),
}

pub(crate) fn home() -> Option<PathBuf> {
    std::path::absolute(crate::variable("GITLIBS").or_else(|| crate::in_home(".gitlibs"))?).ok()
}

fn in_home(folder: &str) -> Result<PathBuf> {
    Ok(home().context("there is no home folder; set GITLIBS")?.join(folder))
}

/// The repository that a name such as `io.github.someone/project` stands for.
pub(crate) fn url_of(Lib { group, artifact, .. }: &Lib) -> Option<String> {
    let mut parts = group.splitn(3, '.');
    let (service, owner) = ((parts.next()?, parts.next()?), parts.next()?);
    Some(match service {
        ("io" | "com", host @ ("github" | "gitlab")) => format!("https://{host}.com/{owner}/{artifact}.git"),
        ("io" | "org", "bitbucket") => format!("https://bitbucket.org/{owner}/{artifact}.git"),
        ("page" | "org", "codeberg") => format!("https://codeberg.org/{owner}/{artifact}.git"),
        ("ht", "sr") => format!("https://git.sr.ht/~{owner}/{artifact}"),
        _ => return None,
    })
}

fn git(repository: &Path) -> Command {
    let mut command = Command::new("git");
    // A hook that runs a script has these set for its own repository.
    command.env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE").env_remove("GIT_OBJECT_DIRECTORY");
    command.env("GIT_DIR", repository).env("GIT_TERMINAL_PROMPT", "0");
    command
}

fn run(command: &mut Command) -> Result<String> {
    let output = clj_runtime::heap::huge_pages::output_of(command).context("cannot run git")?;
    ensure!(output.status.success(), "git failed: {}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(String::from_utf8_lossy(&output.stdout).trim().into())
}

fn find_commit(mirror: &Path, revision: &str) -> Option<String> {
    run(git(mirror).args(["rev-parse", "--verify", &format!("{revision}^{{commit}}")])).ok()
}

fn checkout_folder(lib: &Lib, sha: &str) -> Result<PathBuf> {
    Ok(in_home("libs")?.join(segment(&lib.group)?).join(segment(&lib.artifact)?).join(sha))
}

impl Git<'_> {
    fn fetch(&self, mirror: &Path, url: &str) -> Result<()> {
        (self.progress)(&format!("Fetching {url}"));
        run(git(mirror).args(["fetch", "--quiet", "origin"])).map(drop)
    }

    /// A local copy of the repository that has `revision`, and that revision's commit.
    fn mirror_with(&self, url: &str, revision: &str) -> Result<(PathBuf, String)> {
        let mirror = in_home("_repos")?.join("clj-jit").join(files::digest::<sha1::Sha1>(url.as_bytes()));
        if !mirror.exists() {
            (self.progress)(&format!("Cloning {url}"));
            files::make_folder(&mirror, |folder| {
                run(git(folder).args(["clone", "--quiet", "--mirror", "--", url]).arg(folder)).map(drop)
            })?;
        } else if find_commit(&mirror, revision).is_none() {
            self.fetch(&mirror, url)?;
        }
        let name = revision
            .strip_prefix("refs/tags/")
            .map_or(format!("commit {revision}"), |tag| format!("tag {tag}"));
        let commit = find_commit(&mirror, revision).with_context(|| format!("{url} has no {name}"))?;
        Ok((mirror, commit))
    }

    /// The full form of `sha`, which may be abbreviated if `tag` vouches for it.
    pub(crate) fn commit(&self, lib: &Lib, url: &str, sha: &str, tag: Option<&str>) -> Result<String> {
        ensure!(sha.len() >= 4 && sha.bytes().all(|c| c.is_ascii_hexdigit()), "{sha:?} is not a :git/sha");
        let is_full = matches!(sha.len(), 40 | 64);
        let Some(tag) =
            tag.filter(|_| !(is_full && checkout_folder(lib, sha).is_ok_and(|path| path.exists())))
        else {
            ensure!(is_full, "{sha} is abbreviated; give the whole :git/sha, or a :git/tag with it");
            return Ok(sha.into());
        };
        let reference = format!("refs/tags/{tag}");
        let (mirror, mut commit) = self.mirror_with(url, &reference)?;
        if !commit.starts_with(sha) {
            // The tag may have moved.
            self.fetch(&mirror, url)?;
            (_, commit) = self.mirror_with(url, &reference)?;
        }
        ensure!(commit.starts_with(sha), "the tag {tag} is commit {commit}, not {sha}");
        Ok(commit)
    }

    /// The folder that holds the files of a commit.
    pub(crate) fn checkout(&self, lib: &Lib, url: &str, sha: &str) -> Result<PathBuf> {
        let path = checkout_folder(lib, sha)?;
        if !path.exists() {
            let (mirror, commit) = self.mirror_with(url, sha)?;
            (self.progress)(&format!("Checking out {lib} at {sha}"));
            let scratch = tempfile::tempdir_in(&mirror)?;
            files::make_folder(&path, |folder| {
                let mut command = git(&mirror);
                command.env("GIT_WORK_TREE", folder).env("GIT_INDEX_FILE", scratch.path().join("index"));
                run(command.args(["read-tree", "--reset", "-u", &commit])).map(drop)
            })?;
        }
        Ok(path)
    }

    /// Whether the first commit descends from the second. Each comes with its repository.
    pub(crate) fn is_newer(&self, this: (&str, &str), other: (&str, &str)) -> Result<bool> {
        let descends = |(url, sha), (_, ancestor): (&str, &str)| -> Result<bool> {
            let (mirror, commit) = self.mirror_with(url, sha)?;
            Ok(run(git(&mirror).args(["merge-base", "--is-ancestor", ancestor, &commit])).is_ok())
        };
        if this.1 == other.1 || descends(other, this)? {
            Ok(false)
        } else if descends(this, other)? {
            Ok(true)
        } else {
            bail!(
                "neither of {} and {} descends from the other; name the one you want in :deps",
                other.1,
                this.1
            )
        }
    }
}
