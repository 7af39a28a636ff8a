//! The meaning of a `deps.edn` and its aliases.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use indexmap::IndexSet;

use crate::edn::Edn;
use crate::git;
use crate::library::{Contents, Coordinate, Dependency, Lib, ManifestKind, Project};
use crate::maven::Remote;

pub(crate) const FILE: &str = "deps.edn";

/// Aliases can name each other in `:paths`.
const MAX_ALIAS_DEPTH: usize = 16;

/// The project's `deps.edn`, with the aliases applied.
pub(crate) struct Manifest {
    pub paths: Vec<PathBuf>,
    pub dependencies: Vec<Dependency>,
    pub overrides: Vec<Dependency>,
    pub defaults: Vec<Dependency>,
    pub main_options: Vec<String>,
    pub properties: Vec<(String, String)>,
    pub remotes: Vec<Remote>,
    pub local_repository: Option<PathBuf>,
}

impl Manifest {
    pub(crate) fn of_project(layers: [Edn; 4], names: &[String], folder: &Path) -> Result<Manifest> {
        let mut edn = Edn::Nil;
        layers.into_iter().for_each(|layer| edn.merge(layer, 2));
        let alias = |name: &String| {
            let alias = edn.get("aliases").get(name).non_nil();
            alias.with_context(|| {
                let known = edn.get("aliases").entries().unwrap_or_default();
                let known: Vec<_> = known.iter().map(|(name, _)| name.to_string()).collect();
                format!("there is no alias :{name}, only {}", known.join(" "))
            })
        };
        let aliases = names.iter().map(alias).collect::<Result<Vec<_>>>()?;
        let each = |keys: &[&str]| -> Vec<&Edn> {
            aliases.iter().flat_map(|alias| keys.iter().filter_map(|key| alias.get(key).non_nil())).collect()
        };
        let replacing = |keys: [&str; 2]| {
            Some(each(&keys)).filter(|found| !found.is_empty()).unwrap_or_else(|| vec![edn.get(keys[0])])
        };
        let merged = |maps: Vec<&Edn>| {
            let mut all = Edn::Nil;
            maps.into_iter().for_each(|map| all.merge(map.clone(), 1));
            dependencies(&all, folder)
        };
        let mut paths = IndexSet::new();
        for listed in [each(&["extra-paths"]), replacing(["paths", "replace-paths"])].concat() {
            add_paths(&mut paths, listed, &edn, 0).context(":paths")?;
        }
        let jvm_options = each(&["jvm-opts"]).into_iter().map(strings).collect::<Result<Vec<_>>>();
        let property = |option: &String| {
            let setting = option.strip_prefix("-D")?;
            let (name, value) = setting.split_once('=').unwrap_or((setting, ""));
            Some((name.into(), value.into()))
        };
        let local_repository = edn.string_at(&["mvn/local-repo"]).context(":mvn/local-repo")?;
        Ok(Manifest {
            paths: paths.into_iter().collect(),
            dependencies: merged([replacing(["deps", "replace-deps"]), each(&["extra-deps"])].concat())
                .context(":deps")?,
            overrides: merged(each(&["override-deps"])).context(":override-deps")?,
            defaults: merged(each(&["default-deps"])).context(":default-deps")?,
            main_options: strings(each(&["main-opts"]).pop().unwrap_or(&Edn::Nil)).context(":main-opts")?,
            properties: jvm_options.context(":jvm-opts")?.iter().flatten().filter_map(property).collect(),
            remotes: Remote::configured(edn.get("mvn/repos")).context(":mvn/repos")?,
            local_repository: local_repository.map(|path| folder.join(path)),
        })
    }
}

/// What the `deps.edn` of the library in `folder` declares.
pub(crate) fn contents(edn: &Edn, folder: &Path) -> Result<Contents> {
    let mut paths = IndexSet::new();
    match edn.get("paths") {
        Edn::Nil => _ = paths.insert(PathBuf::from("src")),
        listed => add_paths(&mut paths, listed, edn, 0).context(":paths")?,
    }
    Ok(Contents {
        dependencies: dependencies(edn.get("deps"), folder).context(":deps")?,
        paths: paths.iter().map(|path| folder.join(path)).collect(),
    })
}

fn strings(edn: &Edn) -> Result<Vec<String>> {
    edn.items()?.iter().map(|item| item.string().map(String::from)).collect()
}

fn add_paths(paths: &mut IndexSet<PathBuf>, listed: &Edn, whole: &Edn, depth: usize) -> Result<()> {
    ensure!(depth < MAX_ALIAS_DEPTH, "an alias in it refers to itself");
    listed.items()?.iter().try_for_each(|item| match item {
        Edn::Keyword(alias) => add_paths(paths, whole.get("aliases").get(alias), whole, depth + 1),
        path => path.string().map(|path| _ = paths.insert(path.into())),
    })
}

fn lib(name: &Edn) -> Result<Lib> {
    let Edn::Symbol(name) = name else { bail!("expected the name of a library, not {name}") };
    Ok(Lib::parse(name))
}

fn dependencies(map: &Edn, folder: &Path) -> Result<Vec<Dependency>> {
    let dependency = |name: &Edn, edn: &Edn| -> Result<Dependency> {
        let lib = lib(name)?;
        let coordinate = edn.non_nil().map(|edn| coordinate(&lib, edn, folder)).transpose()?;
        let exclusions = edn.get("exclusions").items()?.iter().map(self::lib).collect::<Result<_>>()?;
        Ok(Dependency { lib, coordinate, exclusions })
    };
    map.entries()?.iter().map(|(name, edn)| dependency(name, edn).with_context(|| name.to_string())).collect()
}

fn coordinate(lib: &Lib, edn: &Edn, folder: &Path) -> Result<Coordinate> {
    if let Some(version) = edn.string_at(&["mvn/version"])? {
        let extension = edn.string_at(&["extension"])?.unwrap_or("jar");
        return Ok(Coordinate::Maven { version: version.into(), extension: extension.into() });
    }
    let manifest = match edn.get("deps/manifest") {
        Edn::Nil => None,
        Edn::Keyword(kind) if kind == "deps" => Some(ManifestKind::Deps),
        Edn::Keyword(kind) if kind == "pom" => Some(ManifestKind::Pom),
        other => bail!(":deps/manifest must be :deps or :pom, not {other}"),
    };
    let root = PathBuf::from(edn.string_at(&["deps/root"])?.unwrap_or_default());
    if let Some(local) = edn.string_at(&["local/root"])? {
        let root = folder.join(local).components().chain(root.components()).collect();
        return Ok(Coordinate::Local(Project { root, manifest }));
    }
    let (url, tag) = (edn.string_at(&["git/url"])?, edn.string_at(&["git/tag", "tag"])?);
    let Some(sha) = edn.string_at(&["git/sha", "sha"])? else {
        ensure!(url.or(tag).is_none(), "a git dependency needs a :git/sha");
        bail!("expected a map with :mvn/version, :git/sha or :local/root, not {edn}");
    };
    let url = url.map(String::from).or_else(|| git::url_of(lib)).context("it needs a :git/url")?;
    let (sha, tag) = (sha.to_ascii_lowercase(), tag.map(String::from));
    Ok(Coordinate::Git { url, sha, tag, project: Project { root, manifest } })
}
