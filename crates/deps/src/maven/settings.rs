//! The user's `~/.m2/settings.xml`: mirrors, and the credentials of servers.

use anyhow::{Context, Result};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::xml::Element;
use crate::files::Inputs;

pub(crate) struct Settings(Element);

/// The text at `path`, with each `${env.NAME}` replaced.
fn text(element: &Element, path: &str) -> Option<String> {
    let mut pieces = element.text_at(path)?.split("${env.");
    let start = String::from(pieces.next()?);
    Some(pieces.fold(start, |done, piece| {
        let (name, rest) = piece.split_once('}').unwrap_or((piece, ""));
        done + &std::env::var(name).unwrap_or_default() + rest
    }))
}

impl Settings {
    pub(crate) fn read(inputs: &Inputs) -> Result<Settings> {
        let Some(path) = crate::in_home(".m2/settings.xml") else { return Ok(Settings(Element::default())) };
        let root = inputs.bytes(&path)?.map(|bytes| Element::parse(&bytes)).transpose();
        Ok(Settings(root.with_context(|| format!("Cannot read {}", path.display()))?.unwrap_or_default()))
    }

    /// The name and URL of the mirror that stands in for a repository. One that names it alone comes first.
    pub(super) fn mirror_of(&self, name: &str, is_external: bool) -> Option<(String, String)> {
        let mirrors = || self.0.children_at("mirrors").iter();
        let covers = |mirror: &&Element| {
            let patterns = mirror.text_at("mirrorOf").unwrap_or_default().split(',').map(str::trim);
            let matches =
                |pattern| pattern == name || pattern == "*" || pattern == "external:*" && is_external;
            patterns.clone().any(matches)
                && patterns.clone().all(|pattern| pattern.strip_prefix('!') != Some(name))
        };
        let mirror = mirrors()
            .find(|mirror| mirror.text_at("mirrorOf") == Some(name))
            .or_else(|| mirrors().find(covers))?;
        Some((text(mirror, "id").unwrap_or_else(|| name.into()), text(mirror, "url")?))
    }

    /// The headers that the server with this name wants.
    pub(super) fn headers_for(&self, name: &str) -> Vec<(String, String)> {
        let mut servers = self.0.children_at("servers").iter();
        let Some(server) = servers.find(|server| server.text_at("id") == Some(name)) else {
            return Vec::new();
        };
        let login = text(server, "username").map(|user| {
            let secret =
                BASE64_STANDARD.encode(format!("{user}:{}", text(server, "password").unwrap_or_default()));
            ("Authorization".into(), format!("Basic {secret}"))
        });
        let listed = server.children_at("configuration/httpHeaders").iter();
        listed.filter_map(|header| text(header, "name").zip(text(header, "value"))).chain(login).collect()
    }
}
