//! Chooses the files of the class path that a built program carries.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::io;
use std::path::{Component, Path, PathBuf};

use clj_runtime::{Result, throw};

use crate::class_path::{DATA_READERS, Root, roots};

/// The most that a built program may carry.
const MAX_MEGABYTES: u64 = 256;

/// A folder with one of these is a project's own, wherever the build is run from.
const PROJECT_MARKS: [&str; 4] = ["deps.edn", "project.clj", "bb.edn", ".git"];

const SOURCE_ENDINGS: [&str; 2] = [".clj", ".cljc"];
const BACKUP_ENDINGS: [&str; 5] = ["~", ".bak", ".orig", ".swp", ".swo"];

/// What a built program carries.
pub struct Package {
    /// By name. Of two with one name it is the first, but reader tags are all kept.
    /// The libraries of the program's `defnz` functions are among them.
    pub files: BTreeMap<String, Vec<u8>>,
    /// Lines that say what came from where, and what was left out.
    pub report: String,
}

impl Package {
    /// For a program that is built as `output`. `included` are files and folders that are asked for by name.
    pub fn gather(output: &Path, included: &[PathBuf]) -> Result<Package> {
        let rules = Rules::new(output, included);
        let mut package = Package { files: BTreeMap::new(), report: String::new() };
        let mut total = 0;
        for root in roots() {
            let cannot =
                |error| throw!(IO_EXCEPTION, "Cannot read the files of {}: {error}", root.path.display());
            let mut listing = rules.list(root).map_err(cannot)?;
            listing
                .files
                .retain(|(name, _)| !package.files.contains_key(name) || DATA_READERS.contains(&&**name));
            for (name, size) in &listing.files {
                total = size.saturating_add(total);
                if total > MAX_MEGABYTES << 20 {
                    return Err(throw!(
                        ILLEGAL_ARGUMENT_EXCEPTION,
                        "The files on the class path pass {MAX_MEGABYTES} MB at {}, which is too much to build in",
                        root.path.join(name).display()
                    ));
                }
                let bytes = root.bytes(name).map_err(cannot)?;
                package
                    .files
                    .entry(name.clone())
                    .and_modify(|earlier| earlier.push(b'\n'))
                    .or_default()
                    .extend(bytes);
            }
            listing.describe(root, &mut package.report);
        }
        let is_packed =
            |wanted: &PathBuf| package.files.keys().any(|name| Path::new(name).starts_with(wanted));
        if let Some((missing, _)) =
            included.iter().zip(&rules.included).find(|(_, wanted)| !is_packed(wanted))
        {
            return Err(throw!(
                ILLEGAL_ARGUMENT_EXCEPTION,
                "--include {} names nothing on the class path that can be packed",
                missing.display()
            ));
        }
        let libraries = Vec::from_iter(clj_native::baked_files());
        if !libraries.is_empty() {
            let _ = writeln!(package.report, "Packed {} of native libraries", files(libraries.len()));
        }
        package.files.extend(libraries);
        Ok(package)
    }
}

fn files(count: usize) -> String {
    format!("{count} file{}", if count == 1 { "" } else { "s" })
}

/// What one item of the class path gives.
#[derive(Default)]
struct Listing {
    /// Names and sizes.
    files: Vec<(String, u64)>,
    /// How many files are left out only for being in a project's own folder.
    unasked: usize,
    /// Links to what may not be packed.
    links: Vec<String>,
}

impl Listing {
    fn describe(&self, root: Root, out: &mut String) {
        let place = root.path.display();
        if !self.files.is_empty() {
            let _ = writeln!(out, "Packed {} from {place}", files(self.files.len()));
        }
        if root.jar.is_none() {
            out.extend(self.files.iter().flat_map(|(name, _)| ["  ", name, "\n"]));
        }
        if self.unasked > 0 {
            let count = files(self.unasked);
            let _ = writeln!(
                out,
                "Left out {count} from {place}: it gives only sources, and what --include names"
            );
        }
        for link in &self.links {
            let _ =
                writeln!(out, "Left out {}: it links to what is not packed", root.path.join(link).display());
        }
    }
}

/// A folder of the class path.
struct Folder {
    /// With no links in it.
    real: PathBuf,
    /// Whether it is a project's own folder or one above that, and so holds much that is no resource.
    is_project: bool,
}

impl Folder {
    fn of(root: Root) -> Option<Folder> {
        let real = root.path.canonicalize().ok().filter(|real| real.is_dir())?;
        let is_project = std::env::current_dir().is_ok_and(|current| current.starts_with(&real))
            || PROJECT_MARKS.iter().any(|mark| real.join(mark).exists());
        Some(Folder { real, is_project })
    }
}

struct Rules {
    folders: Vec<Folder>,
    included: Vec<PathBuf>,
    output: Option<PathBuf>,
}

fn is_backup(name: &Path) -> bool {
    name.iter().map(|part| part.to_string_lossy()).any(|part| {
        BACKUP_ENDINGS.iter().any(|ending| part.ends_with(ending))
            || part.starts_with('#') && part.ends_with('#')
    })
}

fn is_never_packed(name: &Path) -> bool {
    is_backup(name) || name.extension().is_some_and(|extension| extension == "class")
}

fn is_hidden(name: &Path) -> bool {
    name.iter().any(|part| part.as_encoded_bytes().starts_with(b"."))
}

impl Rules {
    fn new(output: &Path, included: &[PathBuf]) -> Rules {
        let plain = |name: &PathBuf| name.components().filter(|part| *part != Component::CurDir).collect();
        Rules {
            folders: roots().filter_map(Folder::of).collect(),
            included: included.iter().map(plain).collect(),
            output: output.canonicalize().ok(),
        }
    }

    fn is_included(&self, name: &Path) -> bool {
        self.included.iter().any(|included| name.strip_prefix(included).is_ok_and(|rest| !is_hidden(rest)))
    }

    /// Whether a file or folder is worth looking at.
    fn is_candidate(&self, name: &Path) -> bool {
        let leads_to_included = || self.included.iter().any(|included| included.starts_with(name));
        !is_never_packed(name) && (!is_hidden(name) || self.is_included(name) || leads_to_included())
    }

    fn admits(&self, folder: &Folder, name: &Path) -> bool {
        let is_source = || SOURCE_ENDINGS.iter().any(|ending| name.to_string_lossy().ends_with(ending));
        self.is_candidate(name) && (!folder.is_project || is_source() || self.is_included(name))
    }

    /// Whether a link may lead to `real`, which is so if that would be packed in its own right.
    fn may_reach(&self, real: &Path) -> bool {
        self.folders.iter().any(|folder| {
            real.strip_prefix(&folder.real).is_ok_and(|name| {
                if real.is_dir() { self.is_candidate(name) } else { self.admits(folder, name) }
            })
        })
    }

    fn list(&self, root: Root) -> io::Result<Listing> {
        let mut listing = Listing::default();
        if let Some(jar) = root.jar {
            listing.files = jar.files()?;
            listing.files.retain(|(name, _)| !is_never_packed(name.as_ref()));
        }
        let Some(folder) = Folder::of(root) else { return Ok(listing) };
        let mut walk =
            walkdir::WalkDir::new(root.path).min_depth(1).follow_links(true).sort_by_file_name().into_iter();
        while let Some(entry) = walk.next() {
            // A link that leads nowhere, or in a ring, is no file.
            let Ok(entry) = entry else { continue };
            let Ok(real) = entry.path().canonicalize() else { continue };
            let name = entry.path().strip_prefix(root.path).unwrap_or(entry.path());
            let is_file = entry.file_type().is_file();
            if !self.is_candidate(name) || self.output.as_ref() == Some(&real) {
                // Not worth a word.
            } else if is_file && !self.admits(&folder, name) {
                listing.unasked += usize::from(!self.may_reach(&real));
            } else if !self.may_reach(&real) {
                listing.links.push(name.to_string_lossy().into());
            } else {
                if is_file {
                    listing.files.push((name.to_string_lossy().into(), entry.metadata()?.len()));
                }
                continue;
            }
            if entry.file_type().is_dir() {
                walk.skip_current_dir();
            }
        }
        Ok(listing)
    }
}
