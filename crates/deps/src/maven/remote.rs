//! One remote repository, and the files that it can be trusted to give.

use std::net::IpAddr;
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use ureq::http::Uri;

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

pub(crate) struct Remote {
    pub name: String,
    url: String,
    agent: OnceLock<ureq::Agent>,
}

impl Remote {
    /// Those of `:mvn/repos`, then the public ones that it neither replaces nor sets to `nil`.
    pub(crate) fn configured(repos: &Edn) -> Result<Vec<Remote>> {
        let remote = |name: &str, url: &str| Remote {
            name: name.into(),
            url: url.trim_end_matches('/').into(),
            agent: OnceLock::new(),
        };
        let (mut remotes, mut public) = (Vec::new(), PUBLIC.to_vec());
        for (name, settings) in repos.entries()? {
            let name = name.string()?;
            public.retain(|(known, _)| *known != name);
            if settings.non_nil().is_some() {
                let url = settings.string_at(&["url"])?.with_context(|| format!("{name:?} needs a :url"))?;
                remotes.push(remote(name, url));
            }
        }
        Ok(remotes.into_iter().chain(public.into_iter().map(|(name, url)| remote(name, url))).collect())
    }

    /// The file at `path`, given that it matches its checksum, or `None` if there is no such file.
    pub(super) fn verified(&self, path: &str, on_found: impl FnOnce()) -> Result<Option<Vec<u8>>, Failure> {
        let Some(bytes) = self.get(path, on_found).map_err(Failure::Unavailable)? else { return Ok(None) };
        for (extension, digest) in CHECKSUMS {
            if let Some(published) =
                self.get(&format!("{path}.{extension}"), || ()).map_err(Failure::Unavailable)?
            {
                // Some have the file's name before or after the digest.
                let (published, actual) =
                    (String::from_utf8_lossy(&published).to_ascii_lowercase(), digest(&bytes));
                if published.split_whitespace().any(|word| word == actual) {
                    return Ok(Some(bytes));
                }
                return Err(Failure::Untrusted(format!("does not match its {extension} checksum")));
            }
        }
        Err(Failure::Untrusted("has no checksum".into()))
    }

    fn get(&self, path: &str, on_found: impl FnOnce()) -> Result<Option<Vec<u8>>> {
        if let Some(folder) = self.url.strip_prefix("file:") {
            let bytes = files::read_if_present(&Path::new(folder).join(path))?;
            return Ok(bytes.inspect(|_| on_found()));
        }
        match self.agent()?.get(format!("{}/{path}", self.url)).call() {
            Err(ureq::Error::StatusCode(404 | 410)) => Ok(None),
            response => {
                let mut body = response?.into_body();
                on_found();
                Ok(Some(body.with_config().limit(MAX_FILE_SIZE).read_to_vec()?))
            }
        }
    }

    fn agent(&self) -> Result<&ureq::Agent> {
        let uri: Uri = self.url.parse().context("its :url is not a URL")?;
        let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
        let is_loopback =
            host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback());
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
            let tls = ureq::tls::TlsConfig::builder().unversioned_rustls_crypto_provider(provider).build();
            let config = ureq::Agent::config_builder()
                .tls_config(tls)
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
