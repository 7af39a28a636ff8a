//! Jars and `deps.edn`. Every project here turns the public repositories off, and uses only a git
//! repository in its sandbox and a Maven layout that it serves on loopback.

mod common;

use std::fs;
use std::io::{BufRead, BufReader, Cursor, Write};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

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

    fn url(&self) -> String {
        format!("http://{}", self.server.server_addr())
    }

    fn declare(&self, entries: &str) {
        self.declare_with(&format!(":url {:?}", self.url()), entries);
    }

    fn declare_with(&self, repository: &str, entries: &str) {
        let repos = format!(r#"{{"central" nil "clojars" nil "own" {{{repository}}}}}"#);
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
    assert_eq!(project.class_path(&[]), "code assets src far.jar java clojure resources");
    assert_eq!(project.class_path(&["-cp", "first"]), "first");
    assert_eq!(
        project.class_path(&["-cp", "first", "-A:test"]),
        "first test code assets src far.jar java clojure resources"
    );
}

#[test]
fn downloads_show_a_bar_in_a_terminal() {
    let project = Project::new();
    project.publish("a 1", "");
    project.publish("b 1", "");
    project.declare(r#":deps {t/a {:mvn/version "1"} t/b {:mvn/version "1"}}"#);
    let mut command = project.sandbox.command(common::CLJ_JIT, &["-P"]);
    command.env("TERM", "xterm");
    let shown = rexpect::session::spawn_command(command, Some(60_000)).unwrap().exp_eof().unwrap();
    assert!((0..=2).any(|done| shown.contains(&format!(" {done}/2"))), "{shown:?}");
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
fn the_newest_snapshot_wins_whether_installed_or_remote() {
    let project = Project::new();
    let listing = |inside: String| format!("<metadata><versioning>{inside}</versioning></metadata>");
    let library = |origin: &str| jar(&[("s.clj", &format!("(ns s) (def origin :{origin})"))]);
    let deploy = |repository: &str, year: u32| {
        let version = format!("1-{year}0101.120000-1");
        let file =
            format!("<extension>jar</extension><value>{version}</value><updated>{year}0101120000</updated>");
        let files = format!("<snapshotVersions><snapshotVersion>{file}</snapshotVersion></snapshotVersions>");
        let folder = format!("../{repository}/t/s/1-SNAPSHOT");
        project.serve(&format!("{folder}/maven-metadata.xml"), listing(files));
        project.serve(&format!("{folder}/s-{version}.jar"), library(&format!("{repository}-{year}")));
    };
    let url = project.url();
    let repos = format!(r#""central" nil "clojars" nil "a" {{:url "{url}/a"}} "local" {{:url "{url}/b"}}"#);
    let sandbox = &project.sandbox;
    sandbox.write(
        "deps.edn",
        format!(r#"{{:mvn/repos {{{repos}}} :deps {{t/s {{:mvn/version "1-SNAPSHOT"}}}}}}"#),
    );
    sandbox.write(".m2/repository/t/s/1-SNAPSHOT/s-1-SNAPSHOT.jar", library("installed"));
    let installed =
        "<snapshot><localCopy>true</localCopy></snapshot><lastUpdated>20220101120000</lastUpdated>";
    sandbox.write(".m2/repository/t/s/1-SNAPSHOT/maven-metadata-local.xml", listing(installed.into()));
    sandbox.write("remote/t/.keep", "");
    let origin = || sandbox.run(&["-Sforce", "-e", "(require 's) s/origin"]).stdout;
    for (a, b, expected) in
        [(2020, 2021, ":installed\n"), (2022, 2021, ":installed\n"), (2023, 2024, ":b-2024\n")]
    {
        deploy("a", a);
        deploy("b", b);
        assert_eq!(origin(), expected);
    }
    fs::remove_dir_all(sandbox.path("remote/b")).unwrap();
    assert_eq!(origin(), ":b-2024\n");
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
    project.declare_with(&format!(r#":url "{}" :releases {{:checksum :warn}}"#, project.url()), deps);
    let run = project.sandbox.run(&["-P"]);
    assert!(
        run.status == Some(0) && run.stderr.contains("Warning: t/a/1/a-1.jar from own has no checksum"),
        "{run:?}"
    );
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
    let run = project.sandbox.run(&["-A:deb", "-e", "1"]);
    assert!(run.stdout == "1\n" && run.stderr.contains("Warning: no deps.edn has the alias :deb"), "{run:?}");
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
    let third = project.commit(3);
    project.git(&["tag", "-f", "v2"]);
    assert_eq!(
        version(&project.git_dependency(&format!(r#":git/tag "v2" :git/sha {:?}"#, &third[..7]))),
        "3\n"
    );
    project.git(&["tag", "-f", "v2", &second]);
    assert_eq!(version(&tagged), "2\n");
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
    assert_eq!(output(&["-A:dev", "-m", "app", "-Spath"]), ":unused\n\"dev\" (\"-Spath\")\n");
    assert_eq!(output(&["-A:dev:run", "-J-Dmode=own", "--second"]), "\"own\" (\"first\" \"--second\")\n");
    assert_eq!(output(&["-A:run", "run", "s.clj", "1"]), "(\"1\")\n");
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

fn spec_jar(version: &str) -> Vec<u8> {
    jar(&[("clojure/spec/alpha.clj", &format!("(ns clojure.spec.alpha) (def version \"{version}\")"))])
}

const SPEC_VERSION: &str = "(require 'clojure.spec.alpha) (print clojure.spec.alpha/version)";

#[test]
fn a_project_with_maven_libraries_gets_spec() {
    let project = Project::new();
    project.publish("a 1", "");
    let spec = "../org/clojure/spec.alpha/0.5.238/spec.alpha-0.5.238";
    project.serve(&format!("{spec}.pom"), "<project/>");
    project.serve(&format!("{spec}.jar"), spec_jar("served"));
    project.declare("");
    assert_eq!(project.class_path(&[]), "src");
    project.declare(r#":deps {t/a {:mvn/version "1"}}"#);
    assert_eq!(project.class_path(&[]), "src a-1.jar spec.alpha-0.5.238.jar");
    assert_eq!(project.sandbox.run(&["-e", SPEC_VERSION]).output(), "served");
}

#[test]
fn spec_comes_from_the_local_repository_or_the_error_says_how_to_get_it() {
    let sandbox = Sandbox::new();
    assert!(sandbox.run(&["-e", SPEC_VERSION]).error().contains("-Sdeps '{:deps {org.clojure/spec.alpha"));
    for version in ["0.9.1", "0.10.2"] {
        let path = format!(".m2/repository/org/clojure/spec.alpha/{version}/spec.alpha-{version}.jar");
        sandbox.write(&path, spec_jar(version));
    }
    assert_eq!(sandbox.run(&["-e", SPEC_VERSION]).output(), "0.10.2");
}

#[test]
fn a_property_chooses_the_folder_of_temporary_files() {
    let project = Project::new();
    project.sandbox.write("scratch/kept", "");
    project.declare(r#":aliases {:a {:jvm-opts ["-Djava.io.tmpdir=scratch"]}}"#);
    let script = r#"(print (.getParent (java.io.File/createTempFile "abc" nil)))"#;
    assert_eq!(project.sandbox.run(&["-A:a", "-e", script]).output(), "scratch");
}

#[test]
fn spec_checks_the_calls_of_macros() {
    let spec = "(ns clojure.spec.alpha) (defn macroexpand-check [v args] (prn v args))";
    let sandbox = Sandbox::new().file("clojure/spec/alpha.clj", spec);
    let script = "(require 'clojure.spec.alpha) (defmacro m [x y] nil) (when 1 (m a 2))";
    assert!(sandbox.run(&["-cp", ".", "-e", script]).output().contains("#'user/m (a 2)\n"));
}

#[test]
fn poms_have_profiles_repeats_and_test_jars() {
    let project = Project::new();
    let conditions = [
        ("new", "<jdk>[1.8,)</jdk>"),
        ("old", "<jdk>1.8</jdk>"),
        ("unix", "<os><family>!windows</family></os>"),
        ("both", "<jdk>[1.8,)</jdk><os><family>windows</family></os>"),
        ("unset", "<property><name>!skip</name></property>"),
        ("set", "<property><name>skip</name></property>"),
        ("default", "<activeByDefault>true</activeByDefault>"),
    ];
    let profiles = conditions.map(|(name, condition)| {
        project.publish(&format!("{name} 1"), "");
        format!(
            "<profile><activation>{condition}</activation>{}</profile>",
            dependencies(&[needs(&format!("{name} 1"), "")])
        )
    });
    let own = dependencies(&[needs("c 2", ""), needs("c 1", ""), needs("c 1", "<type>test-jar</type>")]);
    project.publish("a 1", &format!("{own}<profiles>{}</profiles>", profiles.concat()));
    project.publish("c 1", "");
    project.serve("c/1/c-1-tests.jar", jar(&[]));
    project.declare(
        r#":deps {t/a {:mvn/version "1"}} :aliases {:x {:classpath-overrides {t/new "mine" t/unix nil}}}"#,
    );
    assert_eq!(project.class_path(&[]), "src a-1.jar c-1.jar c-1-tests.jar new-1.jar unix-1.jar unset-1.jar");
    assert_eq!(project.class_path(&["-A:x"]), "src a-1.jar c-1.jar c-1-tests.jar mine unset-1.jar");
}

#[test]
fn the_tree_shows_the_versions_that_lost() {
    let project = Project::new();
    project.publish("a 1", &dependencies(&[needs("b 2", ""), needs("c 1.0", "")]));
    project.publish("b 1", &dependencies(&[needs("c 1.0.0-jre", "")]));
    ["c 1.0", "c 1.0.0-jre"].iter().for_each(|library| project.publish(library, ""));
    project.declare(r#":deps {t/a {:mvn/version "1"} t/b {:mvn/version "1"}}"#);
    let tree = "t/a 1\n  X t/b 2 :use-top\n  X t/c 1.0 :older-version\nt/b 1\n  . t/c 1.0.0-jre\n";
    assert_eq!(project.sandbox.run(&["-Stree"]).stdout, tree);
}

#[test]
fn the_newest_release_is_a_listed_one_and_is_looked_up_daily() {
    let project = Project::new();
    let release = |version: &str| {
        project.publish(&format!("a {version}"), "");
        let listing = format!(
            "<metadata><versioning><versions><version>{version}</version></versions></versioning></metadata>"
        );
        project.serve("a/maven-metadata.xml", listing);
    };
    release("1");
    project.sandbox.write(".m2/repository/t/a/9/a-9.pom.lastUpdated", "");
    project.declare(r#":deps {t/a {:mvn/version "RELEASE"}}"#);
    assert_eq!(project.class_path(&[]), "src a-1.jar");
    release("2");
    assert_eq!(project.class_path(&["-A:test"]), "test src a-1.jar");
    let copy = fs::File::open(project.sandbox.path(".m2/repository/t/a/maven-metadata-own.xml")).unwrap();
    copy.set_modified(SystemTime::now() - Duration::from_secs(25 * 3600)).unwrap();
    assert_eq!(project.class_path(&["-Srepro"]), "src a-2.jar");
    let always = format!(":url {:?} :releases {{:update :always}}", project.url());
    project.declare_with(&always, r#":deps {t/a {:mvn/version "RELEASE"}}"#);
    assert_eq!(project.class_path(&[]), "src a-2.jar");
    release("3");
    assert_eq!(project.class_path(&[]), "src a-3.jar");
}

#[test]
fn a_private_mirror_gets_its_password_over_https_and_may_be_busy() {
    let project = Project::new();
    project.publish("a 1", "");
    let (config, roots) = common::certified("localhost");
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let (port, root) = (listener.local_addr().unwrap().port(), project.sandbox.path("remote"));
    std::thread::spawn(move || {
        let mut refusals = ["429 Later", "503 Busy"].into_iter();
        for stream in listener.incoming().flatten() {
            let mut stream =
                rustls::StreamOwned::new(rustls::ServerConnection::new(config.clone()).unwrap(), stream);
            let head: Vec<_> = BufReader::new(&mut stream)
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .collect();
            let Some(path) = head.first().and_then(|line| line.split(' ').nth(1)) else { continue };
            let (status, body) = match fs::read(root.join(&path[1..])) {
                _ if !head.iter().any(|line| line.ends_with(": Basic bWU6c2VjcmV0")) => {
                    ("401 Who", Vec::new())
                }
                Ok(file) => (refusals.next().unwrap_or("200 OK"), file),
                Err(_) => ("404 None", Vec::new()),
            };
            let head =
                format!("HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", body.len());
            _ = stream.write_all(&[head.as_bytes(), &body].concat());
        }
    });
    project.declare_with(r#":url "file:/nowhere""#, r#":deps {t/a {:mvn/version "1"}}"#);
    let mirror =
        format!("<mirror><id>firm</id><mirrorOf>*</mirrorOf><url>https://localhost:{port}</url></mirror>");
    let server = "<server><id>firm</id><username>me</username><password>${env.WORD}</password></server>";
    project.sandbox.write(
        ".m2/settings.xml",
        format!("<settings><mirrors>{mirror}</mirrors><servers>{server}</servers></settings>"),
    );
    project.sandbox.write("roots/all.pem", roots);
    let fetch = |roots: &str, word: &str| {
        let run = project.sandbox.run_program(
            "env",
            &[&format!("SSL_CERT_FILE={roots}"), &format!("WORD={word}"), common::CLJ_JIT, "-P"],
        );
        (run.status, run.stderr)
    };
    project.sandbox.write("other.pem", common::certified("localhost").1);
    assert!(matches!(fetch("other.pem", "secret"), (Some(1), error) if error.contains("certificate")));
    assert!(matches!(fetch("roots/all.pem", "wrong"), (Some(1), error) if error.contains("401")));
    assert!(
        matches!(fetch("roots/all.pem", "secret"), (Some(0), said) if said.contains("a-1.jar from firm"))
    );
}

#[test]
fn a_function_is_called_with_a_map() {
    let project = Project::new();
    project.declare(
        r#":aliases {:a {:exec-fn show :ns-default app :exec-args {:n 1 :deep {:set #{"a\\b"}}}}
                     :b {:exec-args :data :ns-aliases {short app}} :data {:n 2} :tool {:ns-default job}}"#,
    );
    let sandbox = &project.sandbox;
    sandbox.write("src/app.clj", "(ns app) (defn show [m] (prn (into (sorted-map) m)))");
    sandbox
        .write("job.clj", r#"(ns job) (defn path [m] (println (System/getProperty "java.class.path") m))"#);
    let output = |arguments: &[&str]| sandbox.run(arguments).output().to_owned();
    assert_eq!(output(&["-X:a"]), "{:deep {:set #{\"a\\\\b\"}}, :n 1}\n");
    assert_eq!(
        output(&["-X:a:b", "short/show", "[:deep :set]", "-3", "{:z x}"]),
        "{:deep {:set -3}, :n 2, :z x}\n"
    );
    assert_eq!(output(&["-X", "app/show", ":m", "{:a 1}"]), "{:m {:a 1}}\n");
    assert_eq!(output(&["-T:tool", "path"]), ". nil\n");
    assert!(sandbox.run(&["-X:a", ":n"]).error().contains("The key :n has no value"));
    assert!(sandbox.run(&["-X"]).error().contains("No function is named"));
}

#[test]
fn a_library_is_prepared_only_when_asked() {
    let project = Project::new();
    project.declare(r#":deps {t/made {:local/root "made"}}"#);
    let sandbox = &project.sandbox;
    sandbox.write("made/deps.edn", r#"{:paths ["out"] :deps/prep-lib {:alias :build :fn make :ensure "out"} :aliases {:build {:ns-default build}}}"#);
    sandbox.write("made/build.clj", r#"(ns build) (defn make [_] (.mkdir (java.io.File. "out")) (spit "out/made.clj" "(ns made) (def x 1)"))"#);
    let script = ["-e", "(require 'made) made/x"];
    assert!(sandbox.run(&script).error().contains("-X:deps prep"));
    assert_eq!(sandbox.run(&["-X:deps", "prep"]).status, Some(0));
    assert_eq!(sandbox.run(&script).output(), "1\n");
}

#[test]
fn the_users_own_file_and_a_folder_of_jars() {
    let project = Project::new();
    project.declare("");
    project.sandbox.write(".clojure/deps.edn", r#"{:paths ["mine"]}"#);
    assert_eq!([project.class_path(&[]), project.class_path(&["-Srepro"])], ["mine", "src"]);
    ["lib/b.jar", "lib/a.jar", "lib/notes.txt"].iter().for_each(|name| project.sandbox.write(name, jar(&[])));
    assert_eq!(project.class_path(&["-cp", "src:lib/*"]), "src a.jar b.jar");
}

#[test]
fn a_running_program_adds_libraries() {
    let project = Project::new();
    project.publish("a 1", &dependencies(&[needs("b 2", "")]));
    project.publish("b 2", "");
    project.declare(r#":aliases {:more {:extra-deps {t/a {:mvn/version "1"}}}}"#);
    for adding in [r#"(add-lib 't/a {:mvn/version "1"})"#, "(sync-deps :aliases [:more])"] {
        let script = format!("(do (use 'clojure.repl.deps) {adding} (require 'b) (print (eval 'b/version)))");
        assert_eq!(project.sandbox.run(&["-e", &script]).stdout, "2");
    }
}
