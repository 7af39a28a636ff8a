//! Chooses one version of each library that the project needs.
//!
//! The project's own choice wins, and otherwise the newest that a chosen library asks for. Since each
//! choice changes what is asked for, the graph is walked until the choices repeat.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};
use std::path::PathBuf;
use std::rc::Rc;

use anyhow::{Context, Result};
use indexmap::{IndexMap, IndexSet};

use crate::Preparation;
use crate::library::{Contents, Coordinate, Dependency, Lib};
use crate::manifest::Manifest;
use crate::procure::Procurer;

/// What Clojure 1.12 itself depends on, which libraries therefore do not declare.
const COMPANIONS: [(&str, &str); 2] =
    [("org.clojure/spec.alpha", "0.5.238"), ("org.clojure/core.specs.alpha", "0.4.74")];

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

/// What the project's dependencies amount to.
#[derive(Default)]
pub(crate) struct Libraries {
    pub paths: Vec<PathBuf>,
    pub preparations: Vec<Preparation>,
    pub tree: String,
}

pub(crate) fn libraries(manifest: &Manifest, procurer: &Procurer) -> Result<Libraries> {
    let mut expansion = Expansion { manifest, procurer, exact: HashMap::new(), contents: HashMap::new() };
    let mut chosen = Choices::new();
    let mut tried = Vec::new();
    while !tried.contains(&chosen) {
        let next = expansion.walk(&chosen)?;
        tried.push(std::mem::replace(&mut chosen, next));
    }
    if chosen.values().any(|coordinate| matches!(coordinate, Coordinate::Maven { .. })) {
        add_companions(&mut chosen, manifest, procurer);
    }
    let replacement = |lib: &Lib| manifest.replaced_paths.iter().find(|(replaced, _)| replaced == lib);
    let mut jars = procurer.jars(chosen.iter().filter(|(lib, _)| replacement(lib).is_none()))?;
    let mut paths = IndexSet::new();
    let mut libraries = Libraries::default();
    for (lib, coordinate) in &chosen {
        if let Some((_, path)) = replacement(lib) {
            paths.extend(path.clone());
            continue;
        }
        let contents = expansion.contents(lib, coordinate)?;
        paths.extend(contents.paths.iter().cloned().chain(jars.remove(lib)));
        libraries.preparations.extend(contents.preparation.clone());
    }
    expansion.draw(&manifest.dependencies, 0, &chosen, &mut HashSet::new(), &mut libraries.tree)?;
    Ok(Libraries { paths: paths.into_iter().collect(), ..libraries })
}

/// Adds the libraries that come with Clojure. A project whose repositories lack them may not need them.
fn add_companions(chosen: &mut Choices, manifest: &Manifest, procurer: &Procurer) {
    for (name, version) in COMPANIONS {
        let lib = Lib::parse(name);
        let coordinate = Coordinate::Maven { version: version.into(), extension: "jar".into() };
        let is_named = manifest.dependencies.iter().chain(&manifest.overrides).any(|own| own.lib == lib);
        let is_newer =
            chosen.get(&lib).is_none_or(|other| procurer.is_newer(&coordinate, other).unwrap_or(false));
        let is_at_hand = || {
            procurer.contents(&lib, &coordinate).and_then(|_| procurer.jars([(&lib, &coordinate)])).is_ok()
        };
        if !is_named && is_newer && is_at_hand() {
            chosen.insert(lib, coordinate);
        }
    }
}

impl Expansion<'_> {
    /// The newest versions that are asked for, given that libraries have the `assumed` ones.
    fn walk(&mut self, assumed: &Choices) -> Result<Choices> {
        let mut own = self.manifest.dependencies.clone();
        own.sort_by(|a, b| a.lib.cmp(&b.lib));
        let edge = |dependency| Edge { dependency, parent: None, excluded: BTreeSet::new() };
        let mut queue: VecDeque<_> = own.iter().cloned().map(edge).collect();
        let mut chosen = Choices::new();
        let mut exclusions = HashMap::<Lib, BTreeSet<Lib>>::new();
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

    /// Adds a line to `tree` for each of `dependencies`, and those of each chosen library where it first appears.
    fn draw(
        &mut self,
        dependencies: &[Dependency],
        depth: usize,
        chosen: &Choices,
        drawn: &mut HashSet<Lib>,
        tree: &mut String,
    ) -> Result<()> {
        for dependency in dependencies.iter().filter(|dependency| !dependency.lib.is_clojure()) {
            let Dependency { lib, coordinate, .. } = self.with_aliases(dependency).clone();
            let Some(asked) = coordinate else { continue };
            let exact = self.exact.get(&(lib.clone(), asked.clone())).unwrap_or(&asked).clone();
            let is_own = self.manifest.dependencies.iter().any(|own| own.lib == lib);
            let refusal = match chosen.get(&lib) {
                None => " :excluded",
                Some(_) if is_own && depth > 0 => " :use-top",
                Some(other) if *other != exact => " :older-version",
                Some(_) => "",
            };
            let mark = if depth == 0 {
                ""
            } else if refusal.is_empty() {
                ". "
            } else {
                "X "
            };
            *tree += &format!("{}{mark}{lib} {exact}{refusal}\n", "  ".repeat(depth));
            if refusal.is_empty() && drawn.insert(lib.clone()) {
                let contents = self.contents(&lib, &exact)?;
                self.draw(&contents.dependencies, depth + 1, chosen, drawn, tree)?;
            }
        }
        Ok(())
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
