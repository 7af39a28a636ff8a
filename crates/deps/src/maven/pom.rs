//! What a POM says that a library needs, once its parents, properties and managed versions apply.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use indexmap::IndexMap;

use super::activation::active_profiles;
use super::repositories::{Missing, Repositories};
use super::xml::Element;
use crate::files::Inputs;
use crate::library::{Contents, Coordinate, Dependency, Lib};

/// Parents, imports and properties can each form a ring.
const MAX_DEPTH: usize = 32;
const MAX_TEXT: usize = 1024;

/// A POM's folder, for one that is a project's and not a repository's.
type Home<'a> = Option<(&'a Path, &'a Inputs)>;

/// What a published library needs. As in Maven, one that has no POM needs nothing.
pub(crate) fn published(repositories: &Repositories, lib: &Lib, version: &str) -> Result<Contents> {
    let pom = match fetch(repositories, lib, version) {
        Err(error) if error.downcast_ref().is_some_and(|missing: &Missing| missing.is_certain) => {
            return Ok(Contents::default());
        }
        pom => pom?,
    };
    Ok(Contents { dependencies: Model::of(repositories, pom, None)?.dependencies()?, ..Contents::default() })
}

/// What the `pom.xml` of a project or a jar declares.
pub(crate) fn unpublished(repositories: &Repositories, pom: &[u8], home: Home) -> Result<Contents> {
    let model = Model::of(repositories, Element::parse(pom).context("cannot read its pom.xml")?, home)?;
    let mut folders =
        vec![model.inherited("build/sourceDirectory").unwrap_or("src/main/java"), "src/main/clojure"];
    let resources = model.lineage.iter().find_map(|pom| pom.at("build/resources"));
    match resources {
        Some(listed) => {
            folders.extend(listed.children.iter().filter_map(|resource| resource.text_at("directory")))
        }
        None => folders.push("src/main/resources"),
    }
    let paths = folders.into_iter().filter_map(|folder| Some(home?.0.join(model.expand(folder))));
    Ok(Contents { paths: paths.collect(), dependencies: model.dependencies()?, preparation: None })
}

fn fetch(repositories: &Repositories, lib: &Lib, version: &str) -> Result<Element> {
    let path = repositories.file(lib, version, "pom")?;
    let cannot = || format!("cannot read {}", path.display());
    Element::parse(&std::fs::read(&path).with_context(cannot)?).with_context(cannot)
}

/// A POM with its ancestors.
struct Model<'a> {
    repositories: &'a Repositories<'a>,
    /// The POM itself comes first.
    lineage: Vec<Element>,
}

/// One `<dependency>`, with its properties expanded.
#[derive(Clone)]
struct Declaration {
    lib: Lib,
    kind: String,
    version: Option<String>,
    scope: Option<String>,
    is_optional: bool,
    exclusions: Vec<Lib>,
}

type Declarations = IndexMap<(Lib, String), Declaration>;

impl<'a> Model<'a> {
    fn of(repositories: &'a Repositories, pom: Element, home: Home) -> Result<Model<'a>> {
        let mut model = Model { repositories, lineage: vec![pom] };
        let mut folder = home.map(|(folder, _)| folder.to_path_buf());
        while let Some(parent) = model.lineage.last().and_then(|pom| pom.at("parent")) {
            ensure!(model.lineage.len() < MAX_DEPTH, "its POM is its own ancestor");
            let (lib, version) = (model.lib(parent), model.text(parent, "version").unwrap_or_default());
            let beside =
                folder.take().map(|folder| folder.join(parent.text_at("relativePath").unwrap_or("..")));
            let beside = beside.map(|path| if path.is_dir() { path.join("pom.xml") } else { path });
            let local =
                beside.as_ref().zip(home).map(|(path, (_, inputs))| inputs.bytes(path)).transpose()?;
            let local = local.flatten().and_then(|bytes| Element::parse(&bytes).ok());
            let pom = match local.filter(|pom| pom.text_at("artifactId") == Some(&lib.artifact)) {
                Some(pom) => {
                    folder = beside.and_then(|path| Some(path.parent()?.into()));
                    pom
                }
                None => model.fetch(&lib, &version).with_context(|| format!("its parent, {lib}"))?,
            };
            model.lineage.push(pom);
        }
        Ok(model)
    }

    fn fetch(&self, lib: &Lib, version: &str) -> Result<Element> {
        fetch(self.repositories, lib, &self.repositories.exact_version(lib, version)?)
    }

    /// The POMs and their active profiles. What an earlier one says overrides a later one.
    fn sections(&self) -> impl Iterator<Item = &Element> {
        self.lineage.iter().flat_map(|pom| active_profiles(pom).into_iter().rev().chain([pom]))
    }

    fn inherited(&self, path: &str) -> Option<&str> {
        self.sections().find_map(|section| section.text_at(path))
    }

    fn property(&self, name: &str) -> Option<&str> {
        let field = name.strip_prefix("project.").or_else(|| name.strip_prefix("pom."));
        let of_model = |field: &str| match field {
            "basedir" => Some("."),
            "version" | "groupId" => {
                self.lineage[0].text_at(field).or_else(|| self.inherited(&format!("parent/{field}")))
            }
            _ => self.inherited(&field.replace('.', "/")),
        };
        let declared = || {
            let mut properties = self.sections().flat_map(|section| section.children_at("properties"));
            properties.find(|property| property.name == name).map(|property| property.text.as_str())
        };
        field.and_then(of_model).or_else(declared).or_else(|| of_model(name))
    }

    /// `text` with each `${property}` that is known replaced.
    fn expand(&self, text: &str) -> String {
        let mut text = String::from(text);
        for _ in 0..MAX_DEPTH {
            let next = text.split_once("${").and_then(|(before, rest)| {
                let (name, after) = rest.split_once('}')?;
                Some([before, self.property(name)?, after].concat())
            });
            let Some(next) = next.filter(|next| next.len() <= MAX_TEXT) else { break };
            text = next;
        }
        text
    }

    fn text(&self, element: &Element, path: &str) -> Option<String> {
        Some(self.expand(element.text_at(path)?)).filter(|text| !text.is_empty())
    }

    fn lib(&self, element: &Element) -> Lib {
        let [group, artifact, classifier] =
            ["groupId", "artifactId", "classifier"].map(|name| self.text(element, name));
        Lib { group: group.unwrap_or_default(), artifact: artifact.unwrap_or_default(), classifier }
    }

    fn declarations(&self, path: &str) -> Declarations {
        let mut all = Declarations::new();
        // Of two in one list, the later wins.
        for element in self.sections().flat_map(|section| section.children_at(path).iter().rev()) {
            let declaration = Declaration {
                lib: self.lib(element),
                kind: self.text(element, "type").unwrap_or_else(|| "jar".into()),
                version: self.text(element, "version"),
                scope: self.text(element, "scope"),
                is_optional: self.text(element, "optional").is_some_and(|flag| flag == "true"),
                exclusions: element
                    .children_at("exclusions")
                    .iter()
                    .map(|excluded| self.lib(excluded))
                    .collect(),
            };
            all.entry((declaration.lib.clone(), declaration.kind.clone())).or_insert(declaration);
        }
        all
    }

    /// Adds its `<dependencyManagement>`, and then that of each POM that it imports and `seen` lacks.
    fn add_managed(&self, managed: &mut Declarations, seen: &mut HashSet<Lib>) -> Result<()> {
        let (imports, own): (Vec<_>, _) =
            (self.declarations("dependencyManagement/dependencies").into_iter().rev())
                .partition(|(_, declaration)| declaration.scope.as_deref() == Some("import"));
        for (key, declaration) in own {
            managed.entry(key).or_insert(declaration);
        }
        for (_, Declaration { lib, version, .. }) in imports {
            let version = version.unwrap_or_default();
            if seen.insert(lib.clone()) {
                let pom =
                    self.fetch(&lib, &version).with_context(|| format!("the POM that it imports, {lib}"))?;
                Model::of(self.repositories, pom, None)?.add_managed(managed, seen)?;
            }
        }
        Ok(())
    }

    /// What a user of the library needs to run it.
    fn dependencies(&self) -> Result<Vec<Dependency>> {
        let declared = self.declarations("dependencies");
        let mut managed = Declarations::new();
        if !declared.is_empty() {
            self.add_managed(&mut managed, &mut HashSet::new())?;
        }
        let needed = declared.into_iter().filter_map(|(key, own)| {
            let managed = managed.get(&key).unwrap_or(&own).clone();
            let scope = own.scope.or(managed.scope);
            let is_needed =
                matches!(scope.as_deref(), None | Some("compile" | "runtime")) && !own.is_optional;
            let (extension, implied) = match own.kind.as_str() {
                "bundle" | "ejb" | "maven-plugin" => ("jar".into(), None),
                "test-jar" => ("jar".into(), Some("tests".into())),
                _ => (own.kind, None),
            };
            let exclusions = if own.exclusions.is_empty() { managed.exclusions } else { own.exclusions };
            is_needed.then(|| Dependency {
                lib: Lib { classifier: own.lib.classifier.or(implied), ..own.lib },
                coordinate: own
                    .version
                    .or(managed.version)
                    .map(|version| Coordinate::Maven { version, extension }),
                exclusions: exclusions.into_iter().collect(),
            })
        });
        Ok(needed.collect())
    }
}
