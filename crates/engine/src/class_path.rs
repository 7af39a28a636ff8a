//! Finds sources and resources: in the prelude, in a built program, and in folders and jars.

use std::io::{self, Cursor};
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use clj_jar::Jar;
use clj_runtime::heap::lock;
use clj_runtime::{Result, Value, vector};
use walkdir::{DirEntry, WalkDir};

use crate::image::Image;
use crate::{Mode, engine, read_source};

/// The files that declare reader tags. Every root's counts.
pub(crate) const DATA_READERS: [&str; 2] = ["data_readers.clj", "data_readers.cljc"];

/// One item of the class path.
#[derive(Clone, Copy)]
pub(crate) struct Root {
    pub path: &'static Path,
    /// `None` for a folder.
    pub jar: Option<&'static Jar>,
}

/// The class path in order. As on the JVM, an item that is neither a folder nor a jar has no files.
pub(crate) fn roots() -> impl Iterator<Item = Root> {
    static JARS: OnceLock<Vec<Option<Jar>>> = OnceLock::new();
    let paths = &engine().settings.class_path;
    let jars = JARS.get_or_init(|| paths.iter().map(|path| open(path)).collect());
    let added = lock(&ADDED).clone();
    paths.iter().zip(jars).map(|(path, jar)| Root { path, jar: jar.as_ref() }).chain(added)
}

/// The items that the program has put at the end of the class path. Each stays for good.
static ADDED: Mutex<Vec<Root>> = Mutex::new(Vec::new());

/// Puts a folder or a jar at the end of the class path, unless it is on it. Says whether it did.
pub(crate) fn add(path: &Path) -> bool {
    let mut added = lock(&ADDED);
    let is_new =
        added.iter().all(|root| root.path != path) && crate::class_path().iter().all(|own| own != path);
    if is_new {
        let jar = open(path).map(|jar| &*Box::leak(Box::new(jar)));
        added.push(Root { path: Box::leak(path.into()), jar });
    }
    is_new
}

fn open(path: &Path) -> Option<Jar> {
    path.is_file().then(|| Jar::open(path).ok()).flatten()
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
    /// Where `name` leads in a folder, unless that is outside it. As on the JVM, a link may lead out,
    /// but not in a name that has `..`.
    fn place_of(self, name: &str) -> Option<PathBuf> {
        let name = Some(Path::new(name)).filter(|name| name.is_relative())?;
        if name.components().all(|part| part != Component::ParentDir) {
            return Some(self.path.join(name));
        }
        let folder = self.path.canonicalize().ok()?;
        let as_given = folder.join(name);
        let place = without_dots(&as_given);
        let leads_out = |path: &Path| path.canonicalize().is_ok_and(|real| !real.starts_with(&folder));
        (place.starts_with(&folder) && !leads_out(&place) && !leads_out(&as_given)).then_some(place)
    }

    fn has_file(self, name: &str) -> bool {
        let is_in_folder = || self.place_of(name).is_some_and(|place| place.is_file());
        self.jar.map_or_else(is_in_folder, |jar| jar.contains(name))
    }

    pub(crate) fn bytes(self, name: &str) -> io::Result<Vec<u8>> {
        let from_folder = || std::fs::read(self.place_of(name).ok_or(io::ErrorKind::NotFound)?);
        self.jar.map_or_else(from_folder, |jar| jar.read(name))
    }

    /// The text of the source file called `name`.
    pub(crate) fn read(self, name: &str) -> Result<String> {
        read_source(self.path.join(name).display(), self.bytes(name).map(Cursor::new))
    }

    /// Where the file or folder called `name` is, if it is here: a path, and the entry in it or `nil`.
    fn resource(self, name: &str) -> Option<Value> {
        let pair = |path: &Path, entry: Option<&str>| {
            vector::from_iter([Value::from(&*path.to_string_lossy()), entry.into()])
        };
        let Some(jar) = self.jar else {
            self.place_of(name).filter(|place| place.exists())?;
            let mut place = without_dots(&self.path.canonicalize().ok()?.join(name));
            if matches!(name.rsplit('/').next(), Some("" | "." | "..")) {
                place.push("");
            }
            return Some(pair(&place, None));
        };
        let is_here = jar.contains(name) || jar.contains(&format!("{name}/"));
        let path = is_here.then(|| self.path.canonicalize().ok())??;
        Some(pair(&path, Some(name)))
    }
}

/// An absolute path with each `..` taking away the name before it, as in a URL.
fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(plain.pop()),
            _ => plain.push(part),
        }
    }
    plain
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

/// The built-in libraries whose originals are plain Clojure that runs here, so that a program's own copy wins.
const STAND_INS: [&str; 3] = ["babashka/fs", "babashka/process", "clojure/data/csv"];

/// The code at `resource`, a path with no extension. A `.clj` file in any root wins over a `.cljc` file.
pub(crate) fn find(resource: &str) -> Option<Source> {
    let settings = &engine().settings;
    let in_image =
        |image: &'static Image, mode| image.has_unit(resource).then_some(Source::Image(image, mode));
    let in_root = |root: Root, extension: &str, mode| {
        let name = format!("{resource}.{extension}");
        root.has_file(&name).then_some(Source::File { root, name, mode })
    };
    let built_in = (settings
        .prelude
        .baked
        .and_then(|baked| in_image(baked.image_of(resource)?, Mode::Library)))
    .or_else(|| in_root(Root { path: settings.prelude.sources.as_ref()?, jar: None }, "clj", Mode::Library));
    let on_class_path = |extension| roots().find_map(|root| in_root(root, extension, Mode::Program));
    let of_program = || {
        let built = settings.program.and_then(|program| in_image(program, Mode::Program));
        built.or_else(|| ["clj", "cljc"].into_iter().find_map(on_class_path))
    };
    let gives_way = STAND_INS.iter().any(|library| {
        resource.strip_prefix(library).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    });
    match built_in {
        _ if gives_way => of_program().or(built_in),
        // A namespace that is written wholly in Rust has no source, and Clojure's jar must not lend it one.
        None if !crate::library::has_builtins(&resource.replace('/', ".").replace('_', "-")) => of_program(),
        _ => built_in,
    }
}

/// The text of each file with this name, which is absolute or relative to the class path.
pub(crate) fn sources_named(file: &str) -> impl Iterator<Item = String> {
    let absolute = Path::new(file).is_absolute().then(|| std::fs::read(file));
    let found = absolute.into_iter().chain(roots().map(|root| root.bytes(file)));
    found.filter_map(|bytes| String::from_utf8(bytes.ok()?).ok())
}

/// Where each resource with this name is.
pub(crate) fn resources_named(name: &str) -> impl Iterator<Item = Value> {
    roots().filter_map(|root| root.resource(name))
}

/// Whether the source file with this name is one of the prelude's.
pub(crate) fn is_built_in_file(file: &str) -> bool {
    file.strip_suffix(".clj").and_then(find).is_some_and(|source| source.is_built_in())
        && Path::new(file).is_relative()
}

/// The namespaces that the class path has files for, among them all whose names start with `prefix`.
pub(crate) fn namespaces_like(prefix: &str) -> Vec<String> {
    /// A folder on the class path may be a whole disk.
    const MAX_ENTRIES: usize = 20_000;
    let start = prefix.replace('.', "/").replace('-', "_");
    let files = |root: Root| -> Vec<String> {
        if let Some(jar) = root.jar {
            return jar.files().into_iter().flatten().map(|(name, _)| name).collect();
        }
        let name = |entry: &DirEntry| Some(entry.path().strip_prefix(root.path).ok()?.to_str()?.to_owned());
        let may_match = |name: String| name.starts_with(&start) || start.starts_with(&name);
        let entries =
            WalkDir::new(root.path).into_iter().filter_entry(|entry| name(entry).is_some_and(may_match));
        entries.flatten().take(MAX_ENTRIES).filter_map(|entry| name(&entry)).collect()
    };
    let namespace = |file: String| {
        let resource = file.strip_suffix(".clj").or_else(|| file.strip_suffix(".cljc"))?;
        Some(resource.replace('/', ".").replace('_', "-"))
    };
    roots().flat_map(files).filter_map(namespace).collect()
}
