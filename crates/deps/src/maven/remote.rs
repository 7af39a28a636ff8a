//! One remote repository, and the files that it can be trusted to give.

use std::net::IpAddr;
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use ureq::http::Uri;
use url::Url;

use super::Settings;
use crate::edn::Edn;
use crate::files::{self, digest};

const PUBLIC: [(&str, &str); 2] =
    [("central", "https://repo1.maven.org/maven2"), ("clojars", "https://repo.clojars.org")];

const MAX_FILE_SIZE: u64 = 1 << 30;
const CONNECTING: Duration = Duration::from_secs(15);
const ANSWERING: Duration = Duration::from_secs(60);
const DOWNLOADING: Duration = Duration::from_secs(1800);

type Digester = fn(&[u8]) -> String;

const CHECKSUMS: [(&str, Digester); 3] =
    [("sha1", digest::<sha1::Sha1>), ("sha256", digest::<sha2::Sha256>), ("sha512", digest::<sha2::Sha512>)];

/// The waits before asking again, of a server that says it is busy.
const RETRIES: [Duration; 3] = [Duration::from_millis(250), Duration::from_secs(1), Duration::from_secs(4)];
const MAX_RETRY_WAIT: Duration = Duration::from_secs(30);
const MAX_REDIRECTS: usize = 10;

pub(crate) struct Remote {
    pub name: String,
    url: String,
    /// They may hold secrets, so they go to no other host.
    headers: Vec<(String, String)>,
    releases: Policy,
    snapshots: Policy,
    agent: OnceLock<ureq::Agent>,
}

/// What a repository's `:releases` or `:snapshots` says.
pub(super) struct Policy {
    pub is_enabled: bool,
    /// How long a copy of a listing serves.
    pub lifetime: Duration,
    on_bad_checksum: Reaction,
}

enum Reaction {
    Fail,
    Warn,
    Ignore,
}

impl Policy {
    fn of(edn: &Edn) -> Result<Policy> {
        let minutes: u32 = match edn.get("update").to_string().as_str() {
            "nil" | ":daily" => 24 * 60,
            ":always" => 0,
            ":never" => u32::MAX,
            other => other.parse().ok().with_context(|| {
                format!(":update must be :daily, :always, :never or minutes, not {other}")
            })?,
        };
        let on_bad_checksum = match edn.get("checksum").to_string().as_str() {
            "nil" | ":fail" => Reaction::Fail,
            ":warn" => Reaction::Warn,
            ":ignore" => Reaction::Ignore,
            other => bail!(":checksum must be :fail, :warn or :ignore, not {other}"),
        };
        let is_enabled = edn.get("enabled").to_string() != "false";
        Ok(Policy { is_enabled, lifetime: Duration::from_secs(60) * minutes, on_bad_checksum })
    }
}

fn is_loopback(uri: &Uri) -> bool {
    let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

impl Remote {
    /// Those of `:mvn/repos`, then the public ones that it neither replaces nor sets to `nil`.
    pub(crate) fn configured(repos: &Edn, settings: &Settings) -> Result<Vec<Remote>> {
        let remote = |name: &str, url: &str, edn: &Edn| {
            let is_external = url.parse().is_ok_and(|uri| !is_loopback(&uri)) && !url.starts_with("file:");
            let (name, url) = settings.mirror_of(name, is_external).unwrap_or((name.into(), url.into()));
            Ok(Remote {
                headers: settings.headers_for(&name),
                name,
                url: url.trim_end_matches('/').into(),
                releases: Policy::of(edn.get("releases"))?,
                snapshots: Policy::of(edn.get("snapshots"))?,
                agent: OnceLock::new(),
            })
        };
        let mut remotes = Vec::new();
        let mut public = PUBLIC.to_vec();
        for (name, edn) in repos.entries()? {
            let name = name.string()?;
            public.retain(|(known, _)| *known != name);
            if edn.non_nil().is_some() {
                let url = edn.string_at(&["url"])?.with_context(|| format!("{name:?} needs a :url"))?;
                remotes.push(remote(name, url, edn));
            }
        }
        remotes
            .into_iter()
            .chain(public.into_iter().map(|(name, url)| remote(name, url, &Edn::Nil)))
            .collect()
    }

    /// The policy for the file or folder at `path`.
    pub(super) fn policy(&self, path: &str) -> &Policy {
        if path.contains("SNAPSHOT") { &self.snapshots } else { &self.releases }
    }

    /// The file at `path`, given that its policy accepts it, or `None` if there is no such file.
    pub(super) fn verified(&self, path: &str, say: &dyn Fn(&str)) -> Result<Option<Vec<u8>>, Failure> {
        let name = &self.name;
        let policy = self.policy(path);
        if !policy.is_enabled {
            return Ok(None);
        }
        let announce = || say(&format!("Downloading {path} from {name}"));
        let Some(bytes) = self.get(path, announce).map_err(Failure::Unavailable)? else { return Ok(None) };
        if !matches!(policy.on_bad_checksum, Reaction::Ignore)
            && let Some(doubt) = self.doubt(path, &bytes).map_err(Failure::Unavailable)?
        {
            match policy.on_bad_checksum {
                Reaction::Warn => say(&format!("Warning: {path} from {name} {doubt}")),
                _ => return Err(Failure::Untrusted(doubt)),
            }
        }
        Ok(Some(bytes))
    }

    /// What is wrong with the checksum of a file, if anything.
    fn doubt(&self, path: &str, bytes: &[u8]) -> Result<Option<String>> {
        for (extension, digest) in CHECKSUMS {
            if let Some(published) = self.get(&format!("{path}.{extension}"), || ())? {
                // Some have the file's name before or after the digest.
                let published = String::from_utf8_lossy(&published).to_ascii_lowercase();
                let actual = digest(bytes);
                let is_right = published.split_whitespace().any(|word| word == actual);
                return Ok((!is_right).then(|| format!("does not match its {extension} checksum")));
            }
        }
        Ok(Some("has no checksum".into()))
    }

    fn get(&self, path: &str, on_found: impl FnOnce()) -> Result<Option<Vec<u8>>> {
        if let Some(folder) = self.url.strip_prefix("file:") {
            let bytes = files::read_if_present(&Path::new(folder).join(path))?;
            return Ok(bytes.inspect(|_| on_found()));
        }
        let agent = self.agent()?;
        let first = Url::parse(&format!("{}/{path}", self.url))?;
        let mut url = first.clone();
        let mut waits = RETRIES.into_iter();
        let mut redirects = 0..MAX_REDIRECTS;
        loop {
            let headers = self.headers.iter().filter(|_| url.origin() == first.origin());
            let response = headers
                .fold(agent.get(url.as_str()), |request, (name, value)| request.header(name, value))
                .call()?;
            let header = |name| response.headers().get(name).and_then(|value| value.to_str().ok());
            match response.status().as_u16() {
                200 => {
                    on_found();
                    return Ok(Some(response.into_body().with_config().limit(MAX_FILE_SIZE).read_to_vec()?));
                }
                404 | 410 => return Ok(None),
                301..=308 if let Some(place) = header("location").filter(|_| redirects.next().is_some()) => {
                    url = url.join(place)?
                }
                429 | 503 if let Some(wait) = waits.next() => {
                    let asked = header("retry-after").and_then(|seconds| seconds.parse().ok());
                    std::thread::sleep(asked.map_or(wait, Duration::from_secs).min(MAX_RETRY_WAIT));
                }
                401 | 403 => {
                    bail!("{}; its <server> in ~/.m2/settings.xml gives credentials", response.status())
                }
                _ => bail!("{}", response.status()),
            }
        }
    }

    fn agent(&self) -> Result<&ureq::Agent> {
        let uri: Uri = self.url.parse().context("its :url is not a URL")?;
        let is_loopback = is_loopback(&uri);
        match uri.scheme_str() {
            Some("https") => {}
            Some("http") => ensure!(
                is_loopback || crate::variable("CLOJURE_CLI_ALLOW_HTTP_REPO").is_some(),
                "plain http: is refused unless CLOJURE_CLI_ALLOW_HTTP_REPO is set"
            ),
            _ => bail!("its :url must start with https:, http: or file:"),
        }
        Ok(self.agent.get_or_init(|| {
            #[allow(
                deprecated,
                reason = "ring has no post-quantum key exchange, but builds minutes sooner than aws-lc"
            )]
            let provider = Arc::new(rustls::crypto::ring::default_provider());
            let tls = ureq::tls::TlsConfig::builder()
                .root_certs(ureq::tls::RootCerts::PlatformVerifier)
                .unversioned_rustls_crypto_provider(provider)
                .build();
            let config = ureq::Agent::config_builder()
                .tls_config(tls)
                .http_status_as_error(false)
                .max_redirects(0)
                .https_only(uri.scheme_str() == Some("https"))
                .proxy(ureq::Proxy::try_from_env().filter(|_| !is_loopback))
                .user_agent(concat!("clj-jit/", env!("CARGO_PKG_VERSION")))
                .timeout_connect(Some(CONNECTING))
                .timeout_recv_response(Some(ANSWERING))
                .timeout_recv_body(Some(DOWNLOADING));
            config.build().into()
        }))
    }
}

/// Why a repository gave no file.
pub(super) enum Failure {
    /// It could not be asked, so another may be.
    Unavailable(anyhow::Error),
    /// What it gave may have been damaged or tampered with.
    Untrusted(String),
}
