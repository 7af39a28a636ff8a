//! Chooses one version of each library that the project needs.
//!
//! The project's own choice wins, and otherwise the newest that a chosen library asks for. Since each
//! choice changes what is asked for, the graph is walked until the choices repeat.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::path::PathBuf;
use std::rc::Rc;

use anyhow::{Context, Result};
use indexmap::{IndexMap, IndexSet};

use crate::library::{Contents, Coordinate, Dependency, Lib};
use crate::manifest::Manifest;
use crate::procure::Procurer;

/// The version of each library, nearest to the project first.
type Choices = IndexMap<Lib, Coordinate>;

struct Expansion<'a> {
    manifest: &'a Manifest,
    procurer: &'a Procurer<'a>,
    exact: HashMap<(Lib, Coordinate), Coordinate>,
    contents: HashMap<(Lib, Coordinate), Rc<Contents>>,
}

/// A dependency that is yet to be looked at.
struct Edge {
    dependency: Dependency,
    /// The library that declares it, unless the project does.
    parent: Option<Lib>,
    /// What the libraries on the way here exclude.
    excluded: BTreeSet<Lib>,
}

pub(crate) fn class_path(manifest: &Manifest, procurer: &Procurer) -> Result<Vec<PathBuf>> {
    let mut expansion = Expansion { manifest, procurer, exact: HashMap::new(), contents: HashMap::new() };
    let (mut chosen, mut tried) = (Choices::new(), Vec::new());
    while !tried.contains(&chosen) {
        let next = expansion.walk(&chosen)?;
        tried.push(std::mem::replace(&mut chosen, next));
    }
    let mut paths = IndexSet::new();
    for (lib, coordinate) in &chosen {
        paths.extend(expansion.contents(lib, coordinate)?.paths.iter().filter(|path| path.exists()).cloned());
        paths
            .extend(procurer.jar(lib, coordinate).with_context(|| format!("Cannot get {lib} {coordinate}"))?);
    }
    Ok(paths.into_iter().collect())
}

impl Expansion<'_> {
    /// The newest versions that are asked for, given that libraries have the `assumed` ones.
    fn walk(&mut self, assumed: &Choices) -> Result<Choices> {
        let mut own = self.manifest.dependencies.clone();
        own.sort_by(|a, b| a.lib.cmp(&b.lib));
        let edge = |dependency| Edge { dependency, parent: None, excluded: BTreeSet::new() };
        let mut queue: VecDeque<_> = own.iter().cloned().map(edge).collect();
        let (mut chosen, mut exclusions) = (Choices::new(), HashMap::<Lib, BTreeSet<Lib>>::new());
        while let Some(Edge { dependency, parent, mut excluded }) = queue.pop_front() {
            let lib = &dependency.lib;
            let is_settled = parent.is_some() && own.iter().any(|own| own.lib == *lib);
            if is_settled || lib.is_clojure() || excluded.iter().any(|exclusion| exclusion.excludes(lib)) {
                continue;
            }
            let needed_by = parent.map(|parent| format!(", which {parent} needs")).unwrap_or_default();
            let cannot = || format!("Cannot get {lib}{needed_by}");
            let dependency = self.with_aliases(&dependency);
            let asked = self.exact(dependency).with_context(cannot)?;
            let best = chosen.entry(lib.clone()).or_insert_with(|| asked.clone());
            if self
                .procurer
                .is_newer(&asked, best)
                .with_context(|| format!("Cannot choose a version of {lib}"))?
            {
                *best = asked;
            }
            // A library stays out only if every way to it excludes it.
            excluded.extend(dependency.exclusions.iter().cloned());
            if let Some(before) = exclusions.get(lib) {
                if before.is_subset(&excluded) {
                    continue;
                }
                excluded.retain(|exclusion| before.contains(exclusion));
            }
            let contents = self.contents(lib, assumed.get(lib).unwrap_or(best)).with_context(cannot)?;
            queue.extend(contents.dependencies.iter().map(|dependency| Edge {
                dependency: dependency.clone(),
                parent: Some(lib.clone()),
                excluded: excluded.clone(),
            }));
            exclusions.insert(lib.clone(), excluded);
        }
        Ok(chosen)
    }

    fn with_aliases<'d>(&self, dependency: &'d Dependency) -> &'d Dependency
    where
        Self: 'd,
    {
        let among = |all: &'d [Dependency]| all.iter().find(|other| other.lib == dependency.lib);
        let default = || among(&self.manifest.defaults).filter(|_| dependency.coordinate.is_none());
        among(&self.manifest.overrides).or_else(default).unwrap_or(dependency)
    }

    fn exact(&mut self, Dependency { lib, coordinate, .. }: &Dependency) -> Result<Coordinate> {
        let key = (lib.clone(), coordinate.clone().context("no version of it is given")?);
        if !self.exact.contains_key(&key) {
            self.exact.insert(key.clone(), self.procurer.exact(lib, &key.1)?);
        }
        Ok(self.exact[&key].clone())
    }

    fn contents(&mut self, lib: &Lib, coordinate: &Coordinate) -> Result<Rc<Contents>> {
        let key = (lib.clone(), coordinate.clone());
        if !self.contents.contains_key(&key) {
            let mut contents = self.procurer.contents(lib, coordinate)?;
            contents.dependencies.sort_by(|a, b| a.lib.cmp(&b.lib));
            self.contents.insert(key.clone(), Rc::new(contents));
        }
        Ok(self.contents[&key].clone())
    }
}
