//! Jars and `deps.edn`. Every project here turns the public repositories off, and uses only a git
//! repository in its sandbox and a Maven layout that it serves on loopback.

mod common;

use std::fs;
use std::io::{Cursor, Write};
use std::sync::Arc;

use common::Sandbox;
use sha1::{Digest, Sha1};

fn jar(entries: &[(&str, &str)]) -> Vec<u8> {
    let mut jar = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in entries {
        jar.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        jar.write_all(text.as_bytes()).unwrap();
    }
    jar.finish().unwrap().into_inner()
}

/// A sandbox that is its own home, and a server of its folder `remote`.
struct Project {
    sandbox: Sandbox,
    server: Arc<tiny_http::Server>,
}

/// A `<dependency>` on `t/NAME`, given as `NAME` or `NAME VERSION`.
fn needs(library: &str, more: &str) -> String {
    let (name, version) = library.split_once(' ').unwrap_or((library, ""));
    format!(
        "<dependency><groupId>t</groupId><artifactId>{name}</artifactId><version>{version}</version>{more}</dependency>"
    )
}

fn dependencies(each: &[String]) -> String {
    format!("<dependencies>{}</dependencies>", each.concat())
}

impl Project {
    fn new() -> Project {
        let sandbox = Sandbox::new();
        let server = Arc::new(tiny_http::Server::http("127.0.0.1:0").unwrap());
        let (serving, root) = (server.clone(), sandbox.path("remote"));
        std::thread::spawn(move || {
            for request in serving.incoming_requests() {
                let file = fs::read(root.join(&request.url()[1..]));
                let status = if file.is_ok() { 200 } else { 404 };
                _ = request.respond(
                    tiny_http::Response::from_data(file.unwrap_or_default()).with_status_code(status),
                );
            }
        });
        Project { sandbox, server }
    }

    fn declare(&self, entries: &str) {
        let url = format!("http://{}", self.server.server_addr());
        let repos = format!(r#"{{"central" nil "clojars" nil "own" {{:url "{url}"}}}}"#);
        self.sandbox.write("deps.edn", format!("{{:mvn/repos {repos} {entries}}}"));
    }

    fn serve(&self, path: &str, bytes: impl AsRef<[u8]>) {
        let digest: String = Sha1::digest(&bytes).iter().map(|byte| format!("{byte:02x}")).collect();
        self.sandbox.write(&format!("remote/t/{path}"), bytes);
        self.sandbox.write(&format!("remote/t/{path}.sha1"), digest + "  name\n");
    }

    /// Publishes `NAME VERSION`, whose namespace `NAME` has its `version`.
    fn publish(&self, library: &str, pom: &str) {
        let (name, version) = library.split_once(' ').unwrap();
        let path = format!("{name}/{version}/{name}-{version}");
        let identity =
            format!("<groupId>t</groupId><artifactId>{name}</artifactId><version>{version}</version>");
        self.serve(&format!("{path}.pom"), format!("<project>{identity}{pom}</project>"));
        let source = format!("(ns {name}) (def version \"{version}\")");
        self.serve(&format!("{path}.jar"), jar(&[(&format!("{name}.clj"), &source), ("note.txt", name)]));
    }

    /// The last part of each item of the class path.
    fn class_path(&self, options: &[&str]) -> String {
        let run = self.sandbox.run(&[options, &["-Spath"]].concat());
        assert_eq!(run.status, Some(0), "{run:?}");
        let names: Vec<_> = run.stdout.trim().split(':').filter_map(|path| path.rsplit('/').next()).collect();
        names.join(" ")
    }

    fn error(&self, entries: &str) -> String {
        self.declare(entries);
        self.sandbox.run(&["-e", "1"]).error().into()
    }

    fn git(&self, arguments: &[&str]) -> String {
        let identity = ["-C", "origin", "-c", "user.name=Test", "-c", "user.email=test@example.invalid"];
        self.sandbox.run_program("git", &[&identity, arguments].concat()).output().trim().into()
    }

    /// Commits a library whose namespace `g` has this `version`, and returns the commit.
    fn commit(&self, version: u32) -> String {
        self.sandbox.write("origin/deps.edn", r#"{:paths ["code"]}"#);
        self.sandbox.write("origin/code/g.clj", format!("(ns g) (def version {version})"));
        self.git(&["init", "--quiet"]);
        self.git(&["add", "."]);
        self.git(&["commit", "--quiet", "-m", "Change"]);
        self.git(&["rev-parse", "HEAD"])
    }

    fn git_dependency(&self, revision: &str) -> String {
        format!(r#"t/g {{:git/url "{}" {revision}}}"#, self.sandbox.path("origin").display())
    }
}

impl Drop for Project {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

#[test]
fn jars_give_namespaces_resources_and_data_readers() {
    let library = jar(&[
        ("units.cljc", "(ns units) (defn km [n] (* n 1000))"),
        ("units__init.class", "ignored"),
        ("data_readers.clj", "{unit/km units/km}"),
        ("a folder/note.txt", "héllo"),
    ]);
    let script =
        r#"(require 'units) (prn #unit/km 2 (slurp (clojure.java.io/resource "a folder/note.txt")))"#;
    let run = Sandbox::new().file("units.jar", library).run(&["-cp", "absent.jar:units.jar", "-e", script]);
    assert_eq!(run.output(), "2000 \"héllo\"\n");
}

#[test]
fn paths_and_local_roots_are_honoured_and_so_are_changes_to_them() {
    let project = Project::new();
    project
        .declare(r#":paths ["code" :more] :aliases {:more ["assets"]} :deps {t/near {:local/root "near"}}"#);
    let sandbox = &project.sandbox;
    sandbox.write("near/deps.edn", "\u{feff}{}\r\n");
    sandbox.write("near/src/near.clj", "(ns near) (def x 1)");
    assert_eq!(sandbox.run(&["-e", "(require 'near) near/x"]).output(), "1\n");
    sandbox
        .write("near/deps.edn", r#"{:deps {t/far {:local/root "../far.jar"} t/pom {:local/root "../pom"}}}"#);
    sandbox.write("far.jar", jar(&[]));
    sandbox.write("pom/pom.xml", "<project/>");
    sandbox.write("pom/src/main/clojure/p.clj", "");
    assert_eq!(project.class_path(&[]), "code assets src far.jar clojure");
    assert_eq!(project.class_path(&["-cp", "first"]), "first");
    assert_eq!(
        project.class_path(&["-cp", "first", "-A:test"]),
        "first test code assets src far.jar clojure"
    );
}

#[test]
fn maven_libraries_are_fetched_once_with_progress() {
    let project = Project::new();
    project.publish("a 1", &dependencies(&[needs("b 2", "")]));
    project.publish("b 2", "");
    project.declare(r#":deps {t/a {:mvn/version "1"} org.clojure/clojure {:mvn/version "1.12.0"}}"#);
    let script = ["-e", "(require 'b) b/version"];
    let first = project.sandbox.run(&script);
    assert_eq!(first.stdout, "\"2\"\n");
    assert!(first.stderr.contains("Downloading t/b/2/b-2.jar from own\n"), "{first:?}");
    fs::remove_dir_all(project.sandbox.path("remote")).unwrap();
    assert_eq!(project.sandbox.run(&script).output(), "\"2\"\n");
    fs::remove_dir_all(project.sandbox.path(".cpcache")).unwrap();
    assert_eq!(project.sandbox.run(&script).output(), "\"2\"\n");
    assert!(project.sandbox.path(".m2/repository/t/a/1/a-1.pom").exists());
}

#[test]
fn poms_have_parents_properties_managed_versions_and_scopes() {
    let project = Project::new();
    let managing =
        |each: &[String]| format!("<dependencyManagement>{}</dependencyManagement>", dependencies(each));
    project.publish("bom 1", &managing(&[needs("imported 4", ""), needs("managed 9", "")]));
    let managed = managing(&[
        needs("bom 1", "<type>pom</type><scope>import</scope>"),
        needs("managed ${chosen}", ""),
        needs("tested 1", "<scope>test</scope>"),
    ]);
    let inherited = dependencies(&[needs("inherited ${project.version}", "")]);
    project.publish("parent 7", &format!("<properties><chosen>2</chosen></properties>{managed}{inherited}"));
    let own = dependencies(&[
        needs("managed", ""),
        needs("imported", "<scope>runtime</scope>"),
        needs("tested", ""),
        needs("provided 1", "<scope>provided</scope>"),
        needs("optional 1", "<optional>true</optional>"),
    ]);
    let parent = "<parent><groupId>t</groupId><artifactId>parent</artifactId><version>7</version></parent>";
    project.publish(
        "a 1",
        &format!("{parent}<name>&oslash;</name><properties><chosen>3</chosen></properties>{own}"),
    );
    ["managed 3", "imported 4", "inherited 1"].iter().for_each(|library| project.publish(library, ""));
    project.declare(r#":deps {t/a {:mvn/version "1"}}"#);
    assert_eq!(project.class_path(&[]), "src a-1.jar imported-4.jar inherited-1.jar managed-3.jar");
}

#[test]
fn the_projects_version_wins_and_else_the_newest() {
    let project = Project::new();
    project.publish("a 1", &dependencies(&[needs("c 1.9", "")]));
    project.publish("b 1", &dependencies(&[needs("c 1.10", "")]));
    project.publish("c 1.9", &dependencies(&[needs("old 1", "")]));
    project.publish("c 1.10", &dependencies(&[needs("a 2", "")]));
    project.publish("old 1", "");
    project.declare(
        r#":deps {t/a {:mvn/version "1"} t/b {:mvn/version "1"}}
           :aliases {:pin {:extra-deps {t/c {:mvn/version "1.9"}}} :swap {:override-deps {t/c {:mvn/version "1.9"}}}}"#,
    );
    assert_eq!(project.class_path(&[]), "src a-1.jar b-1.jar c-1.10.jar");
    for alias in ["-A:pin", "-A:swap"] {
        assert_eq!(project.class_path(&[alias]), "src a-1.jar b-1.jar c-1.9.jar old-1.jar");
    }
}

#[test]
fn a_library_is_excluded_only_if_every_way_to_it_says_so() {
    let project = Project::new();
    let without_all =
        "<exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>";
    project.publish("a 1", &dependencies(&[needs("c 1", "")]));
    project.publish("b 1", &dependencies(&[needs("c 1", "")]));
    project.publish("b 2", &dependencies(&[needs("c 1", without_all)]));
    project.publish("c 1", &dependencies(&[needs("d 1", "")]));
    project.publish("d 1", "");
    let a = r#"t/a {:mvn/version "1" :exclusions [t/d]}"#;
    for (b, expected) in [
        ("", "src a-1.jar c-1.jar"),
        (r#"t/b {:mvn/version "1"}"#, "src a-1.jar b-1.jar c-1.jar d-1.jar"),
        (r#"t/b {:mvn/version "2" :exclusions [t/d]}"#, "src a-1.jar b-2.jar c-1.jar"),
    ] {
        project.declare(&format!(":deps {{{a} {b}}}"));
        assert_eq!(project.class_path(&[]), expected);
    }
    project.declare(r#":deps {t/b {:mvn/version "2"}}"#);
    assert_eq!(project.class_path(&[]), "src b-2.jar c-1.jar");
}

#[test]
fn ranges_and_snapshots_are_looked_up() {
    let project = Project::new();
    let listing = |inside: &str| format!("<metadata><versioning>{inside}</versioning></metadata>");
    let versions = ["1.0", "1.5", "2.0"].map(|version| format!("<version>{version}</version>")).concat();
    project.serve("a/maven-metadata.xml", listing(&format!("<versions>{versions}</versions>")));
    project.publish("a 1.5", "");
    let snapshot = "<snapshot><timestamp>20240101.120000</timestamp><buildNumber>3</buildNumber></snapshot>";
    project.serve("s/1-SNAPSHOT/maven-metadata.xml", listing(snapshot));
    project.serve("s/1-SNAPSHOT/s-1-20240101.120000-3.jar", jar(&[]));
    project.declare(r#":deps {t/a {:mvn/version "[1,2)"} t/s {:mvn/version "1-SNAPSHOT"}}"#);
    assert_eq!(project.class_path(&[]), "src a-1.5.jar s-1-SNAPSHOT.jar");
}

#[test]
fn a_file_that_fails_its_checksum_is_not_kept() {
    let project = Project::new();
    project.publish("a 1", "");
    let deps = r#":deps {t/a {:mvn/version "1"}}"#;
    project.sandbox.write("remote/t/a/1/a-1.jar", jar(&[]));
    assert!(project.error(deps).contains("t/a/1/a-1.jar from own does not match its sha1 checksum"));
    fs::remove_file(project.sandbox.path("remote/t/a/1/a-1.jar.sha1")).unwrap();
    assert!(project.error(deps).contains("has no checksum"));
    assert!(!project.sandbox.path(".m2/repository/t/a/1/a-1.jar").exists());
}

#[test]
fn mistakes_are_named() {
    let project = Project::new();
    let own_parent = "<parent><groupId>t</groupId><artifactId>ring</artifactId><version>1</version></parent>";
    project.publish("ring 1", own_parent);
    for (entries, expected) in [
        (":paths [", "Cannot read deps.edn, at line 1"),
        (r#":paths "src""#, ":paths: expected a vector, not \"src\""),
        (r#":deps {t/a "1"}"#, "t/a: expected a map with :mvn/version"),
        (r#":deps {t/a {:mvn/version "1"}}"#, "a-1.jar is not in the local repository; own does not have it"),
        (r#":deps {t/a {:mvn/version "../1"}}"#, "\"../1\" is not a valid name or version"),
        (r#":deps {t/ring {:mvn/version "1"}}"#, "its own ancestor"),
        (r#":deps {t/a {:local/root "gone"}}"#, "Cannot get t/a: its :local/root"),
        (r#":deps {t/a {:git/url "origin"}}"#, "needs a :git/sha"),
    ] {
        let error = project.error(entries);
        assert!(error.contains(expected), "{entries}: {error}");
    }
    project.declare(":aliases {:dev {}}");
    assert!(project.sandbox.run(&["-A:deb", "-e", "1"]).error().contains("no alias :deb, only :test :dev"));
}

#[test]
fn git_libraries_are_checked_out_by_commit_or_tag() {
    let project = Project::new();
    let version = |deps: &str| {
        project.declare(&format!(":deps {{{deps}}}"));
        project.sandbox.run(&["-e", "(require 'g) g/version"]).stdout
    };
    let first = project.git_dependency(&format!(":git/sha {:?}", project.commit(1)));
    assert_eq!(version(&first), "1\n");
    let second = project.commit(2);
    project.git(&["tag", "-a", "v2", "-m", "Two"]);
    let tagged = project.git_dependency(&format!(r#":git/tag "v2" :git/sha {:?}"#, &second[..7]));
    assert_eq!(version(&tagged), "2\n");
    let mistagged = project.git_dependency(r#":git/tag "v2" :git/sha "0000000""#);
    assert!(project.error(&format!(":deps {{{mistagged}}}")).contains(&format!("v2 is commit {second}")));
    project.sandbox.write("x/deps.edn", format!("{{:deps {{{first}}}}}"));
    project.sandbox.write("y/deps.edn", format!("{{:deps {{{tagged}}}}}"));
    fs::remove_dir_all(project.sandbox.path("origin")).unwrap();
    assert_eq!(version(r#"t/x {:local/root "x"} t/y {:local/root "y"}"#), "2\n");
}

#[test]
fn aliases_add_paths_and_main_options() {
    let project = Project::new();
    project.declare(
        r#":aliases {:dev {:extra-paths ["dev"] :jvm-opts ["-Xmx1g" "-Dmode=dev"] :main-opts ["-e" ":unused"]}
                     :run {:main-opts ["-m" "app" "first"]}}"#,
    );
    let sandbox = &project.sandbox;
    sandbox.write("dev/app.clj", r#"(ns app) (defn -main [& args] (prn (System/getProperty "mode") args))"#);
    sandbox.write("s.clj", "(prn *command-line-args*)");
    let output = |arguments: &[&str]| sandbox.run(arguments).output().to_owned();
    assert_eq!(output(&["-M:dev:run", "--second", "-M:x"]), "\"dev\" (\"first\" \"--second\" \"-M:x\")\n");
    assert_eq!(output(&["-A:dev", "-m", "app", "-Spath"]), "\"dev\" (\"-Spath\")\n");
    assert_eq!(output(&["-M", "s.clj", "-A:x"]), "(\"-A:x\")\n");
    assert_eq!(output(&["s.clj", "-M:run"]), "(\"-M:run\")\n");
    assert_eq!(project.class_path(&["-Sdeps", r#"{:paths ["other"]}"#, "-A:test:dev"]), "test dev other");
}

#[test]
fn a_built_program_has_its_dependencies_and_their_resources() {
    let project = Project::new();
    project.publish("a 1", &dependencies(&[needs("b 2", "")]));
    project.publish("b 2", "");
    project.declare(r#":deps {t/a {:mvn/version "1"}}"#);
    let sandbox = &project.sandbox;
    sandbox.write("src/own.txt", "own");
    sandbox.write(
        "src/app.clj",
        r#"(ns app (:require a [clojure.java.io :as io]))
           (defn -main [] (prn a/version @(requiring-resolve 'b/version) (map (comp slurp io/resource) ["own.txt" "note.txt"])))"#,
    );
    assert_eq!(sandbox.run(&["build", "-m", "app", "-o", "app"]).status, Some(0));
    for folder in ["src", ".m2", "remote"] {
        fs::remove_dir_all(sandbox.path(folder)).unwrap();
    }
    assert_eq!(sandbox.run_program(sandbox.path("app"), &[]).output(), "\"1\" \"2\" (\"own\" \"a\")\n");
}
