//! Runs `clj-jit` in an empty folder that is also its home, with its cache and history.

#![allow(dead_code, reason = "each test program uses its own part")]

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::ServerConfig;
use rustls::pki_types::PrivatePkcs8KeyDer;
use wait_timeout::ChildExt;

pub const CLJ_JIT: &str = env!("CARGO_BIN_EXE_clj-jit");

/// Only to end a test that hangs.
const PATIENCE: Duration = Duration::from_secs(300);

/// Why the tests that compile Zig must be skipped, if so. Naming a Zig makes them run whatever it is.
pub fn zig_is_missing() -> Option<&'static str> {
    let is_pinned =
        |name| Command::new(name).arg("version").output().is_ok_and(|run| run.stdout == b"0.15.2\n");
    let is_present =
        std::env::var_os("CLJ_JIT_ZIG").is_some() || ["zig", "python-zig"].into_iter().any(is_pinned);
    (!is_present).then_some("The ignored tests below need Zig: pip install ziglang==0.15.2")
}

/// The settings of a server called `name`, and the certificate of the new authority that vouches for it.
pub fn certified(name: &str) -> (Arc<ServerConfig>, String) {
    let mut params = CertificateParams::default();
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params.distinguished_name.push(DnType::CommonName, "Trusted");
    let authority = CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap();
    let key = KeyPair::generate().unwrap();
    let certificate = CertificateParams::new([name.to_owned()]).unwrap().signed_by(&key, &authority).unwrap();
    let key = PrivatePkcs8KeyDer::from(key.serialize_der()).into();
    #[allow(deprecated, reason = "ring is the provider that the program is built with")]
    let config =
        ServerConfig::builder().with_no_client_auth().with_single_cert(vec![certificate.into()], key);
    (Arc::new(config.unwrap()), authority.pem())
}

pub struct Sandbox {
    folder: tempfile::TempDir,
    environment: Vec<(String, String)>,
    input: Vec<u8>,
}

#[derive(Debug)]
pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Sandbox {
        Sandbox { folder: tempfile::tempdir().unwrap(), environment: Vec::new(), input: Vec::new() }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// A child does the writing. If this process did, whatever another test forked meanwhile would inherit the
    /// open file, and until that had started its own program, running the file would fail with "Text file busy".
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        let mut command = Command::new("tee");
        let mut writer =
            command.arg(self.path(name)).stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
        writer.stdin.take().unwrap().write_all(contents.as_ref()).unwrap();
        assert!(writer.wait().unwrap().success(), "cannot write {name}");
    }

    pub fn file(self, name: &str, contents: impl AsRef<[u8]>) -> Sandbox {
        self.write(name, contents);
        self
    }

    pub fn env(mut self, name: &str, value: &str) -> Sandbox {
        self.environment.push((name.into(), value.into()));
        self
    }

    pub fn input(self, input: impl Into<Vec<u8>>) -> Sandbox {
        Sandbox { input: input.into(), ..self }
    }

    pub fn command(&self, program: impl AsRef<Path>, arguments: &[&str]) -> Command {
        let mut command = Command::new(program.as_ref());
        command.args(arguments).current_dir(self.folder.path()).env_remove("CLJ_JIT_PRELUDE");
        command.env("CLJ_JIT_CACHE_DIR", self.path("cache")).env("XDG_STATE_HOME", self.path("state"));
        command.env("HOME", self.folder.path());
        // Zig takes seconds to build its own libraries, so all tests share them.
        command.env("ZIG_GLOBAL_CACHE_DIR", concat!(env!("CARGO_TARGET_TMPDIR"), "/zig"));
        for outside in ["CLJ_CONFIG", "GITLIBS", "XDG_CONFIG_HOME"] {
            command.env_remove(outside);
        }
        for proxy in ["http_proxy", "https_proxy", "all_proxy", "no_proxy"] {
            command.env_remove(proxy).env_remove(proxy.to_uppercase());
        }
        command.envs(self.environment.iter().cloned());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        self.run_program(CLJ_JIT, arguments)
    }

    pub fn run_program(&self, program: impl AsRef<Path>, arguments: &[&str]) -> Run {
        let streams = tempfile::tempdir().unwrap();
        let [stdin, stdout, stderr] = ["in", "out", "err"].map(|name| streams.path().join(name));
        fs::write(&stdin, &self.input).unwrap();
        let mut command = self.command(program, arguments);
        command.stdin(File::open(stdin).unwrap());
        command.stdout(File::create(&stdout).unwrap()).stderr(File::create(&stderr).unwrap());
        let mut child = command.spawn().unwrap();
        if child.wait_timeout(PATIENCE).unwrap().is_none() {
            child.kill().unwrap();
        }
        let text = |path| String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned();
        Run { status: child.wait().unwrap().code(), stdout: text(stdout), stderr: text(stderr) }
    }
}

impl Run {
    /// What it printed, given that it succeeded without complaint.
    #[track_caller]
    pub fn output(&self) -> &str {
        assert_eq!((self.status, self.stderr.as_str()), (Some(0), ""), "{self:?}");
        &self.stdout
    }

    /// Its complaint, given that it failed.
    #[track_caller]
    pub fn error(&self) -> &str {
        assert_eq!(self.status, Some(1), "{self:?}");
        &self.stderr
    }
}
