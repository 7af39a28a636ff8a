//! Finds sources and resources: in the prelude, in a built program, and in folders and jars.

use std::collections::BTreeMap;
use std::io::{self, Cursor};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use clj_host::Jar;
use clj_runtime::{Result, Value, throw};

use crate::image::Image;
use crate::{Mode, Prelude, engine, read_source};

/// The most that a built program may carry of the class path's files.
const MAX_PACKED_MEGABYTES: u64 = 256;

/// The files that declare reader tags. Every root's counts.
pub(crate) const DATA_READERS: [&str; 2] = ["data_readers.clj", "data_readers.cljc"];

/// One item of the class path.
#[derive(Clone, Copy)]
pub(crate) struct Root {
    path: &'static Path,
    /// `None` for a folder.
    jar: Option<&'static Jar>,
}

/// The class path in order. As on the JVM, an item that is neither a folder nor a jar has no files.
pub(crate) fn roots() -> impl Iterator<Item = Root> {
    static JARS: OnceLock<Vec<Option<Jar>>> = OnceLock::new();
    let paths = &engine().settings.class_path;
    let open = |path: &PathBuf| path.is_file().then(|| Jar::open(path).ok()).flatten();
    let jars = JARS.get_or_init(|| paths.iter().map(open).collect());
    paths.iter().zip(jars).map(|(path, jar)| Root { path, jar: jar.as_ref() })
}

impl clj_native::Root for Root {
    fn path(&self) -> &Path {
        self.path
    }

    fn bytes(&self, name: &str) -> io::Result<Vec<u8>> {
        Root::bytes(*self, name)
    }
}

impl Root {
    fn has_file(self, name: &str) -> bool {
        self.jar.map_or_else(|| self.path.join(name).is_file(), |jar| jar.contains(name))
    }

    fn bytes(self, name: &str) -> io::Result<Vec<u8>> {
        self.jar.map_or_else(|| std::fs::read(self.path.join(name)), |jar| jar.read(name))
    }

    /// The text of the source file called `name`.
    pub(crate) fn read(self, name: &str) -> Result<String> {
        read_source(self.path.join(name).display(), self.bytes(name).map(Cursor::new))
    }

    /// The name and size of each of its files, other than hidden ones.
    fn files(self) -> io::Result<Vec<(String, u64)>> {
        if let Some(jar) = self.jar {
            return jar.files();
        }
        let is_shown = |entry: &walkdir::DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
        let walk = walkdir::WalkDir::new(self.path).min_depth(1).follow_links(true);
        let mut files = Vec::new();
        // A link that leads nowhere, or in a ring, is no file.
        for entry in
            walk.into_iter().filter_entry(is_shown).flatten().filter(|entry| entry.file_type().is_file())
        {
            let name = entry.path().strip_prefix(self.path).unwrap_or(entry.path());
            files.push((name.to_string_lossy().into_owned(), entry.metadata()?.len()));
        }
        Ok(files)
    }

    /// The URL of the file or folder called `name`, if it is here.
    fn url(self, name: &str) -> Option<Result<Value>> {
        let Some(jar) = self.jar else {
            return Some(clj_host::resource_url(&self.path.join(name).canonicalize().ok()?, None));
        };
        let is_here = jar.contains(name) || jar.contains(&format!("{name}/"));
        let path = is_here.then(|| self.path.canonicalize().ok())??;
        Some(clj_host::resource_url(&path, Some(name)))
    }
}

/// Where a namespace's code is.
pub(crate) enum Source {
    Image(&'static Image, Mode),
    File { root: Root, name: String, mode: Mode },
}

impl Source {
    pub(crate) fn is_built_in(&self) -> bool {
        matches!(self, Source::Image(_, Mode::Library) | Source::File { mode: Mode::Library, .. })
    }
}

/// The code at `resource`, a path with no extension. A `.clj` file in any root wins over a `.cljc` file.
pub(crate) fn find(resource: &str) -> Option<Source> {
    let settings = &engine().settings;
    let in_image =
        |image: &'static Image, mode| image.has_unit(resource).then_some(Source::Image(image, mode));
    let in_root = |root: Root, extension: &str, mode| {
        let name = format!("{resource}.{extension}");
        root.has_file(&name).then_some(Source::File { root, name, mode })
    };
    let built_in = match &settings.prelude {
        Prelude::Baked(image) => in_image(image, Mode::Library),
        Prelude::Source(path) => in_root(Root { path, jar: None }, "clj", Mode::Library),
    };
    let on_class_path = |extension| roots().find_map(|root| in_root(root, extension, Mode::Program));
    built_in
        .or_else(|| in_image(settings.program?, Mode::Program))
        .or_else(|| ["clj", "cljc"].into_iter().find_map(on_class_path))
}

/// The text of each file with this name, which is absolute or relative to the class path.
pub(crate) fn sources_named(file: &str) -> impl Iterator<Item = String> {
    let absolute = Path::new(file).is_absolute().then(|| std::fs::read(file));
    let found = absolute.into_iter().chain(roots().map(|root| root.bytes(file)));
    found.filter_map(|bytes| String::from_utf8(bytes.ok()?).ok())
}

/// The URL of each resource with this name.
pub(crate) fn resources_named(name: &str) -> impl Iterator<Item = Result<Value>> {
    roots().filter(|_| Path::new(name).is_relative()).filter_map(|root| root.url(name))
}

/// The files that a program built as `output` carries, by name. Of two with one name it is the first,
/// but reader tags are all kept. The libraries of its `defnz` functions are among them.
pub fn files_to_pack(output: &Path) -> Result<BTreeMap<String, Vec<u8>>> {
    let (mut packed, mut total) = (BTreeMap::<String, Vec<u8>>::new(), 0);
    let output = output.canonicalize().ok();
    for root in roots() {
        let cannot =
            |error| throw!(IO_EXCEPTION, "Cannot read the files of {}: {error}", root.path.display());
        for (name, size) in root.files().map_err(cannot)? {
            let is_taken = packed.contains_key(&name) && !DATA_READERS.contains(&name.as_str());
            let is_output = output.is_some() && root.path.join(&name).canonicalize().ok() == output;
            if is_taken || is_output || name.ends_with(".class") {
                continue;
            }
            total = size.saturating_add(total);
            if total > MAX_PACKED_MEGABYTES << 20 {
                return Err(throw!(
                    ILLEGAL_ARGUMENT_EXCEPTION,
                    "The files on the class path pass {MAX_PACKED_MEGABYTES} MB at {}, which is too much to build in",
                    root.path.join(name).display()
                ));
            }
            let bytes = root.bytes(&name).map_err(cannot)?;
            packed.entry(name).and_modify(|earlier| earlier.push(b'\n')).or_default().extend(bytes);
        }
    }
    packed.extend(clj_native::baked_files());
    Ok(packed)
}

/// Whether the source file with this name is one of the prelude's.
pub(crate) fn is_built_in_file(file: &str) -> bool {
    file.strip_suffix(".clj").and_then(find).is_some_and(|source| source.is_built_in())
        && Path::new(file).is_relative()
}
