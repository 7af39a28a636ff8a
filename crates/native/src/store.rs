//! Where a function's artifact comes from: the cache, the class path, or else Zig.

use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use clj_runtime::heap::lock;
use clj_runtime::{Result, Thrown, throw};

use crate::artifact::{Artifact, LIBRARY, SOURCE, put, relative_path, target};
use crate::definition::{Definition, Zig};
use crate::function::Origin;
use crate::library::Library;
use crate::toolchain;

/// Where artifacts are baked, within an item of the class path.
const BAKED: &str = "clj-jit/native";

/// The cache keeps this many versions of one function.
const MAX_VERSIONS: usize = 32;

/// An item of the class path: a folder, a jar or a built executable.
pub trait Root {
    /// Where it is.
    fn path(&self) -> &Path;
    /// The contents of its file called `name`.
    fn bytes(&self, name: &str) -> io::Result<Vec<u8>>;
}

/// Where libraries are looked for, in this order.
pub struct Store {
    /// The cache's folder, which only its owner can write to.
    pub cache: Option<PathBuf>,
    /// What may hold baked artifacts.
    pub class_path: Vec<Box<dyn Root>>,
}

/// Each artifact that was loaded, by where it is baked.
static LOADED: Mutex<BTreeMap<String, Artifact>> = Mutex::new(BTreeMap::new());

fn unwritable(folder: &Path, error: io::Error) -> Thrown {
    throw!(IO_EXCEPTION, "Cannot write to {}: {error}", folder.display())
}

/// What stands in for the cache until the process ends.
fn temporary_cache() -> Result<PathBuf> {
    static FOLDER: Mutex<Option<tempfile::TempDir>> = Mutex::new(None);
    let mut folder = lock(&FOLDER);
    if let Some(folder) = &*folder {
        return Ok(folder.path().into());
    }
    let made =
        tempfile::Builder::new().prefix("clj-jit-").permissions(fs::Permissions::from_mode(0o700)).tempdir();
    let made = made.map_err(|error| unwritable(&std::env::temp_dir(), error))?;
    clj_runtime::process::before_exit(|| drop(lock(&FOLDER).take()));
    Ok(folder.insert(made).path().into())
}

/// Removes all but the newest versions of the function whose artifact is `folder`.
fn evict_versions(folder: &Path) -> Option<()> {
    let function = |path: &Path| Some(path.file_name()?.to_str()?.rsplit_once('-')?.0.to_owned());
    let siblings = fs::read_dir(folder.parent()?).ok()?.flatten().map(|entry| entry.path());
    let mut versions: Vec<_> = siblings.filter(|path| function(path) == function(folder)).collect();
    versions.sort_by_cached_key(|path| {
        std::cmp::Reverse(path.metadata().and_then(|status| status.modified()).ok())
    });
    versions.iter().skip(MAX_VERSIONS).try_for_each(fs::remove_dir_all).ok()
}

impl Store {
    /// The library of `definition`, from the first place that has it or else from Zig.
    pub(crate) fn resolve(&self, definition: &Definition, zig: &Zig) -> Result<(Library, Origin)> {
        let relative = relative_path(definition);
        if let Some(folder) = self.cache.as_ref().map(|cache| cache.join(&relative))
            && let Some(artifact) = Artifact::read(|name| fs::read(folder.join(name)))
        {
            return Ok((load(&relative, artifact, &folder)?, Origin::Cache));
        }
        let baked = format!("{BAKED}/{relative}");
        for root in &self.class_path {
            if let Some(artifact) = Artifact::read(|name| root.bytes(&format!("{baked}/{name}"))) {
                let place = if root.path().is_dir() { &root.path().join(&baked) } else { root.path() };
                return Ok((load(&relative, artifact, place)?, Origin::Baked));
            }
        }
        self.compile(definition, zig)
    }

    /// Makes the artifact of `definition` afresh, and loads its library.
    pub(crate) fn compile(&self, definition: &Definition, zig: &Zig) -> Result<(Library, Origin)> {
        toolchain::find(definition)?;
        let relative = relative_path(definition);
        let source = crate::wrapper::source(definition, zig);
        let begin_in = |cache: &Path| {
            let folder = std::path::absolute(cache.join(&relative))?;
            put(&folder, SOURCE, source.as_bytes()).map(|()| folder)
        };
        // As for the code cache, one that is read-only only costs time.
        let folder = match self.cache.as_deref().map(begin_in) {
            Some(Ok(folder)) => folder,
            _ => temporary_cache()
                .and_then(|cache| begin_in(&cache).map_err(|error| unwritable(&cache, error)))?,
        };
        evict_versions(&folder);
        // Not within `folder`, since Zig's linker cannot write to a path that has a `%`.
        let workspace = tempfile::tempdir().map_err(|error| unwritable(&std::env::temp_dir(), error))?;
        let made = toolchain::compile(definition, zig, &folder.join(SOURCE), workspace.path())?;
        let library = fs::read(made).map_err(|error| unwritable(&folder, error))?;
        let artifact = Artifact::new(definition, source, library)?;
        artifact.write(&folder).map_err(|error| unwritable(&folder, error))?;
        Ok((load(&relative, artifact, &folder)?, Origin::Compiled))
    }

    /// Removes every artifact from the cache.
    pub fn clear(&self) -> io::Result<()> {
        let folder = self.cache.as_ref().map(|cache| cache.join(target()));
        folder.filter(|folder| folder.exists()).map_or(Ok(()), fs::remove_dir_all)
    }
}

/// `place` is the artifact's folder, or the archive that holds it.
fn load(relative: &str, artifact: Artifact, place: &Path) -> Result<Library> {
    let place = std::path::absolute(place).unwrap_or(place.into());
    let library = if place.is_dir() {
        Library::at(&place.join(LIBRARY))?
    } else {
        Library::archived(place, &artifact.library)?
    };
    lock(&LOADED).insert(format!("{BAKED}/{relative}"), artifact);
    Ok(library)
}

/// Copies each artifact that this process has loaded into `folder`, for use on a class path.
/// Returns the copies' folders.
pub fn bake_into(folder: &Path) -> Result<Vec<PathBuf>> {
    let copy = |(baked, artifact): (&String, &Artifact)| {
        let to = folder.join(baked);
        artifact.write(&to).map_err(|error| unwritable(&to, error)).map(|()| to)
    };
    lock(&LOADED).iter().map(copy).collect()
}

/// The name and the contents of each file that [`bake_into`] would write.
pub fn baked_files() -> Vec<(String, Vec<u8>)> {
    let files = |(baked, artifact): (&String, &Artifact)| {
        artifact.files().map(|(name, contents)| (format!("{baked}/{name}"), contents.to_vec()))
    };
    lock(&LOADED).iter().flat_map(files).collect()
}
