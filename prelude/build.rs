//! Bakes the Clojure sources beside this file, by loading them with the engine.
//!
//! A process has one engine, so this program runs itself once for each library. `clojure.core` comes first, then
//! the Java classes, then the others side by side. A library is baked again only if what it was made from has changed.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::{env, fs, thread};

use clj_engine::diagnostic::{Diagnostic, Rendering};
use clj_engine::image::{self, Baked};
use clj_engine::{Cpu, JAVA, Prelude, Settings};
use clj_http as _;
use clj_java as _;
use clj_runtime::namespace::CORE;
use clj_scripting as _;
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

const SOURCE_FOLDERS: [&str; 6] = ["clojure", "clj_jit", "babashka", "cheshire", "clj_yaml", "org"];

/// How many numbers `clojure.core`, and then each other library, has for the symbols that it makes up.
const IDS_OF_CORE: u64 = 10_000;
const IDS_OF_LIBRARY: u64 = 2000;

fn output(name: &str, extension: &str) -> PathBuf {
    Path::new(&env::var_os("OUT_DIR").unwrap_or_default()).join(format!("{name}.{extension}"))
}

/// The namespace that a file declares. A file with no `ns` form is a part that another one loads.
fn namespace_of(path: &Path) -> Option<String> {
    let source = fs::read_to_string(path).ok()?;
    source.lines().find(|line| line.starts_with('('))?.starts_with("(ns ").then_some(())?;
    Some(path.with_extension("").to_str()?.replace('/', ".").replace('_', "-"))
}

/// Writes the image of one library, and the list of the files that it loaded.
fn bake_here(name: String, build: u128, first_id: u64) -> Result<()> {
    let earlier =
        if name == CORE { None } else { Prelude::baked(fs::read(output("prelude", "images"))?.leak()) };
    let settings = Settings {
        prelude: Prelude {
            baked: earlier.and_then(|prelude| prelude.baked),
            sources: Some(env::current_dir()?),
        },
        program: None,
        class_path: Vec::new(),
        properties: Vec::new(),
        cache: None,
        cpu: Cpu::Baseline,
        hot_calls: i64::MAX,
    };
    let (image_path, files_path) = (output(&name, "image"), output(&name, "files"));
    let bake = move || {
        image::bake(settings, &name, build, first_id)
            .map_err(|thrown| Diagnostic::of(&thrown.take()).render(Rendering::Plain))
    };
    let library = clj_runtime::context::spawn(bake)?.join().map_err(|_| "the engine panicked")?;
    let library =
        library.inspect_err(|report| eprintln!("{report}")).map_err(|_| "the prelude failed to load")?;
    fs::write(image_path, library.bytes)?;
    Ok(fs::write(files_path, library.files.join("\n"))?)
}

struct Oven {
    /// Identifies the compiler and the runtime.
    build: u128,
    /// Every library, in order.
    names: Vec<String>,
}

impl Oven {
    fn first_id(&self, position: usize) -> u64 {
        position.checked_sub(1).map_or(0, |earlier| IDS_OF_CORE + earlier as u64 * IDS_OF_LIBRARY)
    }

    /// A hash of all that a library was last made from. `base` stands for the libraries before it.
    fn stamp(&self, position: usize, base: u128) -> Option<[u8; 16]> {
        let mut hash = Xxh3::new();
        [self.build, base, position as u128].iter().for_each(|part| hash.update(&part.to_le_bytes()));
        for file in fs::read_to_string(output(&self.names[position], "files")).ok()?.lines() {
            hash.update(&fs::read(file).ok()?);
        }
        Some(hash.digest128().to_le_bytes())
    }

    fn bake(&self, position: usize, base: u128) -> Result<()> {
        let name = &self.names[position];
        let kept = fs::read(output(name, "stamp")).unwrap_or_default();
        if self.stamp(position, base).is_some_and(|stamp| kept == stamp) {
            return Ok(());
        }
        fs::write(output(name, "stamp"), [])?;
        let arguments = [name.clone(), self.build.to_string(), self.first_id(position).to_string()];
        if !Command::new(env::current_exe()?).args(arguments).status()?.success() {
            return Err(format!("{name} could not be baked").into());
        }
        Ok(fs::write(output(name, "stamp"), self.stamp(position, base).unwrap_or_default())?)
    }

    /// Packs the first `count` libraries, and gives a hash of them.
    fn pack(&self, count: usize) -> Result<u128> {
        let names = &self.names[..count];
        let images =
            names.iter().map(|name| fs::read(output(name, "image"))).collect::<std::io::Result<Vec<_>>>()?;
        let libraries = names.iter().zip(&images).map(|(name, image)| (name.as_str(), &image[..]));
        let packed = Baked::pack(libraries, self.first_id(count));
        fs::write(output("prelude", "images"), &packed)?;
        Ok(xxh3_128(&packed))
    }

    fn bake_all(&self) -> Result<()> {
        self.bake(0, 0)?;
        self.bake(1, self.pack(1)?)?;
        let (base, waiting) = (self.pack(2)?, Mutex::new(2..self.names.len()));
        let next = || waiting.lock().ok()?.next();
        let work = || std::iter::from_fn(next).try_for_each(|position| self.bake(position, base));
        thread::scope(|scope| {
            let jobs = env::var("NUM_JOBS").ok().and_then(|jobs| jobs.parse().ok()).unwrap_or(1);
            let workers: Vec<_> = (0..jobs).map(|_| scope.spawn(work)).collect();
            workers.into_iter().try_for_each(|worker| worker.join().map_err(|_| "a worker panicked")?)
        })?;
        self.pack(self.names.len()).map(drop)
    }
}

fn main() -> Result<()> {
    if let [name, build, first_id] = &env::args().skip(1).collect::<Vec<_>>()[..] {
        return bake_here(name.clone(), build.parse()?, first_id.parse()?);
    }
    if env::var("TARGET")? != env::var("HOST")? {
        return Err("the prelude is baked by running it, so clj-jit cannot be cross-compiled".into());
    }
    let folders = SOURCE_FOLDERS.into_iter().inspect(|folder| println!("cargo::rerun-if-changed={folder}"));
    let files = folders.flat_map(|folder| walkdir::WalkDir::new(folder).sort_by_file_name()).flatten();
    let others =
        files.filter_map(|file| namespace_of(file.path())).filter(|name| name != CORE && name != JAVA);
    let names = [CORE, JAVA].map(String::from).into_iter().chain(others).collect();
    // This program holds the whole compiler and runtime, so its bytes identify them.
    Oven { build: xxh3_128(&fs::read(env::current_exe()?)?), names }.bake_all()
}
