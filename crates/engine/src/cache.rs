//! The code cache: machine code on disk, addressed by a hash of the graph that it was made from.
//!
//! A graph is taken after macro expansion and holds no name, address or position, so equal graphs
//! have equal code and no entry can be stale. The entries of one source file are one batch, read at
//! its first use and written at exit. Any fault makes a batch count as empty, which only costs time.

use std::fs::{self, DirBuilder};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use clj_analyzer::ir::Graph;
use clj_backend::Artifact;
use clj_runtime::Result;
use clj_runtime::heap::lock;
use rustc_hash::FxHashMap;
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_128;

use crate::function::CodeOrigin;
use crate::stored::{self, Key, encode};
use crate::{engine, timings};

/// The oldest batches go when a target's folder has more bytes or files than this.
const MAX_BYTES: u64 = 128 << 20;
const MAX_BATCHES: usize = 512;
/// One run adds no more than this to a batch, which bounds the memory that an endless pipe takes.
const MAX_BATCH_BYTES: usize = 8 << 20;
/// Entries that a run did not use are kept, for other runs, up to this many bytes beyond those it did.
const SPARE_BYTES: usize = 128 << 10;

struct Entry {
    artifact: Arc<[u8]>,
    used: bool,
}

#[derive(Default)]
struct Batch {
    entries: FxHashMap<Key, Entry>,
    added_bytes: usize,
}

pub(crate) struct Cache {
    root: PathBuf,
    build: u128,
    /// The folder for this target, if it is fit to hold code.
    folder: OnceLock<Option<PathBuf>>,
    /// By the key of their source file.
    batches: Mutex<FxHashMap<Key, Batch>>,
}

pub(crate) fn key_of(value: &impl Serialize) -> Key {
    xxh3_128(&encode(value))
}

/// Makes `folder` if need be, and refuses one in which someone else could plant code.
pub(crate) fn private_folder(folder: PathBuf) -> Option<PathBuf> {
    let status = fs::metadata(&folder).or_else(|_| {
        DirBuilder::new().recursive(true).mode(0o700).create(&folder)?;
        fs::metadata(&folder)
    });
    let is_private = |status: fs::Metadata| {
        status.uid() == rustix::process::geteuid().as_raw() && status.mode() & 0o022 == 0
    };
    status.is_ok_and(is_private).then_some(folder)
}

impl Cache {
    pub fn new(root: PathBuf, build: u128) -> Cache {
        Cache { root, build, folder: OnceLock::new(), batches: Mutex::default() }
    }

    /// The key of the batch for `file`. It covers all that decides code but the graph.
    fn batch_key(&self, file: &str) -> Result<Key> {
        Ok(key_of(&(self.build, engine().compiler.target()?, file)))
    }

    fn path(&self, batch: Key) -> Option<PathBuf> {
        let target = format!("{}-{}", std::env::consts::ARCH, std::env::consts::OS);
        let folder =
            self.folder.get_or_init(|| private_folder(private_folder(self.root.clone())?.join(target)));
        Some(folder.as_ref()?.join(format!("{batch:032x}")))
    }

    /// Where the code of the source `file` is kept.
    pub fn file_for(&self, file: &str) -> Result<Option<PathBuf>> {
        Ok(self.path(self.batch_key(file)?))
    }

    /// Forgets every batch, in memory and on disk.
    pub fn clear(&self) -> io::Result<()> {
        lock(&self.batches).clear();
        let Some(any) = self.path(0) else { return Ok(()) };
        fs::read_dir(any.with_file_name(""))?.try_for_each(|batch| fs::remove_file(batch?.path()))
    }

    fn read(&self, key: Key) -> Option<Batch> {
        let bytes = fs::read(self.path(key)?).ok()?;
        let entries = stored::Batch::decode(&bytes).filter(|batch| batch.key == key)?.entries.into_iter();
        let entries =
            entries.map(|(key, artifact)| (key, Entry { artifact: artifact[..].into(), used: false }));
        Some(Batch { entries: entries.collect(), added_bytes: 0 })
    }

    /// Hands `link` the code of `graph`, which `compile` makes if it is not cached.
    pub fn with_artifact<T>(
        &self,
        file: &str,
        graph: &Graph,
        compile: impl FnOnce() -> Result<Artifact<'static>>,
        link: impl FnOnce(&Artifact) -> Result<T>,
    ) -> Result<(T, CodeOrigin)> {
        let (batch, key) = (self.batch_key(file)?, key_of(graph));
        let mut batches = lock(&self.batches);
        let entry = batches
            .entry(batch)
            .or_insert_with(|| self.read(batch).unwrap_or_default())
            .entries
            .get_mut(&key);
        let kept = entry.map(|entry| {
            entry.used = true;
            entry.artifact.clone()
        });
        drop(batches);
        let cached = kept.as_deref().and_then(stored::decode_artifact);
        timings::count_cache_lookup(cached.is_some());
        if let Some(artifact) = cached {
            return Ok((link(&artifact)?, CodeOrigin::Cache));
        }
        let artifact = compile()?;
        if let Some(batch) =
            lock(&self.batches).get_mut(&batch).filter(|batch| batch.added_bytes < MAX_BATCH_BYTES)
        {
            let bytes = encode(&artifact);
            batch.added_bytes += bytes.len();
            batch.entries.insert(key, Entry { artifact: bytes.into(), used: true });
        }
        Ok((link(&artifact)?, CodeOrigin::Jit))
    }

    /// Writes each batch that has grown.
    pub fn save(&self) {
        let batches = std::mem::take(&mut *lock(&self.batches));
        let grown = batches.iter().filter(|(_, batch)| batch.added_bytes > 0);
        let written =
            grown.filter_map(|(&key, batch)| self.path(key).filter(|path| write(path, key, batch).is_ok()));
        if let Some(folder) = written.fold(None, |_, path| Some(path)).as_deref().and_then(Path::parent) {
            let _best_effort = evict_oldest(folder);
        }
    }
}

fn write(path: &Path, key: Key, batch: &Batch) -> io::Result<()> {
    let used: usize =
        batch.entries.values().filter(|entry| entry.used).map(|entry| entry.artifact.len()).sum();
    let mut spare = used + SPARE_BYTES;
    let mut fits = |entry: &Entry| spare.checked_sub(entry.artifact.len()).map(|left| spare = left).is_some();
    let kept = batch.entries.iter().filter(|(_, entry)| entry.used || fits(entry));
    let entries = kept.map(|(&key, entry)| (key, serde_bytes::Bytes::new(&entry.artifact))).collect();
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    file.write_all(&stored::Batch { key, entries }.encode())?;
    file.persist(path).map(drop).map_err(|failure| failure.error)
}

fn evict_oldest(folder: &Path) -> io::Result<()> {
    let with_status =
        |entry: io::Result<fs::DirEntry>| entry.and_then(|entry| Ok((entry.metadata()?, entry.path()))).ok();
    let mut files: Vec<_> = fs::read_dir(folder)?.filter_map(with_status).collect();
    files.sort_by_key(|(status, _)| std::cmp::Reverse(status.modified().ok()));
    let mut bytes = 0;
    for (index, (status, path)) in files.iter().enumerate() {
        bytes += status.len();
        if bytes > MAX_BYTES || index >= MAX_BATCHES {
            let _another_process_may_have = fs::remove_file(path);
        }
    }
    Ok(())
}
