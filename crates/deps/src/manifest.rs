//! The meaning of a `deps.edn` and its aliases.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use indexmap::IndexSet;

use crate::edn::Edn;
use crate::library::{Contents, Coordinate, Dependency, Lib, ManifestKind, Project};
use crate::maven::{Remote, Settings};
use crate::{Launch, Preparation, Request, git};

pub(crate) const FILE: &str = "deps.edn";

/// A tool runs apart from the project's own code and libraries.
const FOR_TOOLS: &str = r#"{:replace-paths ["."] :replace-deps {}}"#;

/// Aliases can name each other in `:paths`.
const MAX_ALIAS_DEPTH: usize = 16;

/// The project's `deps.edn`, with the aliases applied.
pub(crate) struct Manifest {
    pub paths: Vec<PathBuf>,
    pub dependencies: Vec<Dependency>,
    pub overrides: Vec<Dependency>,
    pub defaults: Vec<Dependency>,
    /// The libraries that a folder or a jar stands in for, or nothing does.
    pub replaced_paths: Vec<(Lib, Option<PathBuf>)>,
    pub launch: Launch,
    pub remotes: Vec<Remote>,
    pub local_repository: Option<PathBuf>,
}

impl Manifest {
    pub(crate) fn of_project(
        layers: [Edn; 4],
        request: &Request,
        settings: &Settings,
        folder: &Path,
    ) -> Result<Manifest> {
        let mut edn = Edn::Nil;
        layers.into_iter().for_each(|layer| edn.merge(layer, 2));
        let alias = |name: &str| edn.get("aliases").get(name).non_nil();
        let tool = request.is_tool.then(|| Edn::read_map(FOR_TOOLS, "the defaults")).transpose()?;
        let aliases: Vec<_> =
            tool.iter().chain(request.aliases.iter().filter_map(|name| alias(name))).collect();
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
        let replaced_path = |(name, path): &(Edn, Edn)| {
            let path = path.non_nil().map(Edn::string).transpose()?.filter(|path| !path.is_empty());
            Ok((lib(name)?, path.map(PathBuf::from)))
        };
        let replaced =
            each(&["classpath-overrides"]).into_iter().map(Edn::entries).collect::<Result<Vec<_>>>();
        let replaced =
            replaced.and_then(|maps| maps.into_iter().flatten().rev().map(replaced_path).collect());
        let launch = Launch {
            main_options: strings(each(&["main-opts"]).pop().unwrap_or(&Edn::Nil)).context(":main-opts")?,
            jvm_options: jvm_options.context(":jvm-opts")?.concat(),
            execution: aliases.iter().map(|own| execution(own, &edn)).collect(),
            unknown_aliases: request.aliases.iter().filter(|name| alias(name).is_none()).cloned().collect(),
        };
        let local_repository = edn.string_at(&["mvn/local-repo"]).context(":mvn/local-repo")?;
        Ok(Manifest {
            paths: paths.into_iter().collect(),
            dependencies: merged([replacing(["deps", "replace-deps"]), each(&["extra-deps"])].concat())
                .context(":deps")?,
            overrides: merged(each(&["override-deps"])).context(":override-deps")?,
            defaults: merged(each(&["default-deps"])).context(":default-deps")?,
            replaced_paths: replaced.context(":classpath-overrides")?,
            launch,
            remotes: Remote::configured(edn.get("mvn/repos"), settings).context(":mvn/repos")?,
            local_repository: local_repository.map(|path| folder.join(path)),
        })
    }
}

/// What `alias` says to `-X`, as EDN. A keyword for `:exec-args` names the alias that holds them.
fn execution(alias: &Edn, whole: &Edn) -> String {
    let entry = |key| match (key, alias.get(key)) {
        ("exec-args", Edn::Keyword(name)) => format!(":{key} {} ", whole.get("aliases").get(name)),
        (_, Edn::Nil) => String::new(),
        (_, value) => format!(":{key} {value} "),
    };
    format!("{{{}}}", ["exec-fn", "exec-args", "ns-default", "ns-aliases"].map(entry).concat())
}

fn preparation(edn: &Edn, folder: &Path) -> Result<Preparation> {
    let (Edn::Keyword(alias), Edn::Symbol(function)) = (edn.get("alias"), edn.get("fn")) else {
        bail!("expected an :alias and a :fn in {edn}");
    };
    let result = folder.join(edn.get("ensure").string().context(":ensure")?);
    Ok(Preparation { folder: folder.into(), alias: alias.clone(), function: function.clone(), result })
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
        preparation: (edn.get("deps/prep-lib").non_nil().map(|edn| preparation(edn, folder)).transpose())
            .context(":deps/prep-lib")?,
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
