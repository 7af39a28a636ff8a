//! Artifacts: a folder `<target>/<namespace>/<name>-<hash>` with a wrapper's source, its library and a
//! manifest. The manifest is written last and holds the library's checksum, so an artifact that is
//! unfinished or damaged counts as missing.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use clj_reader::{CurrentNamespace, ReadOptions, Reader};
use clj_runtime::heap::lock;
use clj_runtime::{Result, Thrown, Value, keyword, print, throw};

use crate::definition::{Definition, Zig};
use crate::function::Origin;
use crate::library::Library;
use crate::toolchain;

const SOURCE: &str = "source.zig";
const LIBRARY: &str = "library.so";
const MANIFEST: &str = "manifest.edn";

/// Where artifacts are baked, within a folder of the class path.
const BAKED: &str = "clj-jit/native";

/// The cache keeps this many versions of one function.
const MAX_VERSIONS: usize = 32;
/// A name is cut to this many bytes in a path. The hash still tells it from others.
const MAX_NAME: usize = 120;

/// Libraries inside an executable, by their artifacts' relative paths.
pub type Packed<'a> = [(&'a str, &'a [u8])];

/// Where libraries are looked for, in this order.
pub struct Store<'a> {
    /// The cache's folder, which only its owner can write to.
    pub cache: Option<PathBuf>,
    /// Folders that may hold baked artifacts.
    pub class_path: &'a [PathBuf],
    /// Those that this executable carries.
    pub packed: &'a Packed<'a>,
}

/// The folder of each artifact that was loaded, by its relative path.
static LOADED: Mutex<BTreeMap<String, PathBuf>> = Mutex::new(BTreeMap::new());

/// Zig's name for this platform.
pub fn target() -> String {
    format!("{}-{}-gnu", std::env::consts::ARCH, std::env::consts::OS)
}

pub(crate) fn digest(bytes: &[u8]) -> String {
    format!("{:032x}", xxhash_rust::xxh3::xxh3_128(bytes))
}

pub(crate) fn read_edn(text: &str) -> Result<Value> {
    let options = ReadOptions { edn: true, line_numbers: false, ..ReadOptions::default() };
    Ok(Reader::new(text, &CurrentNamespace, options).read()?.unwrap_or_default())
}

/// A name as one component of a path.
fn component(name: &str) -> String {
    let escape = |(index, byte): (usize, u8)| match byte {
        b'.' if index > 0 => ".".into(),
        b'-' | b'_' | b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    let mut escaped: String = name.bytes().enumerate().map(escape).collect();
    escaped.truncate(MAX_NAME);
    escaped
}

fn relative_path(definition: &Definition) -> String {
    let [namespace, name] = [&definition.namespace, &definition.name].map(|name| component(name));
    format!("{}/{namespace}/{name}-{}", target(), definition.hash())
}

fn is_intact(folder: &Path) -> bool {
    let (Ok(manifest), Ok(library)) =
        (fs::read_to_string(folder.join(MANIFEST)), fs::read(folder.join(LIBRARY)))
    else {
        return false;
    };
    let checksum = read_edn(&manifest).and_then(|manifest| manifest.get(keyword!("library-checksum")));
    checksum
        .map_err(Thrown::take)
        .ok()
        .flatten()
        .is_some_and(|checksum| checksum.as_str() == Some(&digest(&library)))
}

/// Replaces a file at one stroke, so that a process that has loaded the old one is not harmed.
fn put(folder: &Path, name: &str, contents: &[u8]) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let mut file =
        tempfile::Builder::new().permissions(fs::Permissions::from_mode(0o644)).tempfile_in(folder)?;
    file.write_all(contents)?;
    file.persist(folder.join(name)).map(drop).map_err(|failure| failure.error)
}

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

fn load(relative: String, folder: PathBuf, origin: Origin) -> Result<(Library, Origin)> {
    let folder = std::path::absolute(&folder).unwrap_or(folder);
    let library = Library::at(&folder.join(LIBRARY))?;
    lock(&LOADED).insert(relative, folder);
    Ok((library, origin))
}

impl Store<'_> {
    /// The library of `definition`, from the first place that has it or else from Zig.
    pub(crate) fn resolve(&self, definition: &Definition, zig: &Zig) -> Result<(Library, Origin)> {
        let relative = relative_path(definition);
        let cached = self.cache.iter().map(|cache| (cache.join(&relative), Origin::Cache));
        let baked = self.class_path.iter().map(|folder| (folder.join(BAKED).join(&relative), Origin::Baked));
        if let Some((folder, origin)) = cached.chain(baked).find(|(folder, _)| is_intact(folder)) {
            return load(relative, folder, origin);
        }
        match self.packed.iter().find(|(path, _)| *path == relative) {
            Some((_, bytes)) => Ok((Library::packed(bytes)?, Origin::Baked)),
            None => self.compile(definition, zig),
        }
    }

    /// Makes the artifact of `definition` afresh, and loads its library.
    pub(crate) fn compile(&self, definition: &Definition, zig: &Zig) -> Result<(Library, Origin)> {
        toolchain::find(definition)?;
        let (relative, source) = (relative_path(definition), crate::wrapper::source(definition, zig));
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
        let manifest = manifest(definition, &library)?;
        put(&folder, LIBRARY, &library)
            .and_then(|()| put(&folder, MANIFEST, manifest.as_bytes()))
            .map_err(|error| unwritable(&folder, error))?;
        load(relative, folder, Origin::Compiled)
    }

    /// Removes every artifact from the cache.
    pub fn clear(&self) -> io::Result<()> {
        let folder = self.cache.as_ref().map(|cache| cache.join(target()));
        folder.filter(|folder| folder.exists()).map_or(Ok(()), fs::remove_dir_all)
    }
}

fn manifest(definition: &Definition, library: &[u8]) -> Result<String> {
    use clj_runtime::var::binding;
    use clj_runtime::var::core::{PRINT_LENGTH, PRINT_LEVEL, PRINT_META};
    let files = [
        ("source", SOURCE.into()),
        ("library", LIBRARY.into()),
        ("library-checksum", digest(library).into()),
    ];
    let entries = definition.description()?.into_iter().chain(files);
    let in_full = [&PRINT_LENGTH, &PRINT_LEVEL, &PRINT_META].map(|var| ((**var).clone(), Value::NIL));
    let lines = binding::with(in_full.into(), || {
        entries
            .map(|(key, value)| Ok(format!(":{key} {}", print::pr_str(&value)?)))
            .collect::<Result<Vec<_>>>()
    })?;
    Ok(format!("{{{}}}\n", lines.join("\n ")))
}

/// Copies each artifact that this process has loaded into `folder`, for use on a class path.
/// Returns the copies' folders.
pub fn bake_into(folder: &Path) -> Result<Vec<PathBuf>> {
    let copy = |(relative, from): (&String, &PathBuf)| {
        let to = folder.join(BAKED).join(relative);
        let copied = [SOURCE, LIBRARY, MANIFEST]
            .iter()
            .try_for_each(|name| put(&to, name, &fs::read(from.join(name))?));
        copied.map_err(|error| unwritable(&to, error)).map(|()| to)
    };
    lock(&LOADED).iter().map(copy).collect()
}

/// Each library that this process has loaded, as an entry of [`Packed`].
pub fn loaded_libraries() -> Result<Vec<(String, Vec<u8>)>> {
    let read = |(relative, folder): (&String, &PathBuf)| match fs::read(folder.join(LIBRARY)) {
        Ok(bytes) => Ok((relative.clone(), bytes)),
        Err(error) => Err(throw!(IO_EXCEPTION, "Cannot read the library in {}: {error}", folder.display())),
    };
    lock(&LOADED).iter().map(read).collect()
}
