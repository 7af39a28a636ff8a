//! `URI` and `URL`. Java follows RFC 2396 and keeps the text as it was given, unlike the URL crates.

use std::fmt;
use std::path::Path;

use clj_runtime::error::{Throwable, throw_detailed, throw_new};
use clj_runtime::io::Charset;
use clj_runtime::{
    Class, Object, Ref, Rest, Result, Str, Text, Trace, Value, builtins, heap_type, members, number, throw,
    vector,
};

use super::encoding::{escape, escaped_byte, unescape};
use super::{MALFORMED_URL_EXCEPTION, URI, URI_SYNTAX_EXCEPTION, URL};

/// The punctuation that each part may have, beyond what all may.
const IN_AUTHORITY: &str = "$,;:@&=+[]";
const IN_PATH: &str = "$,;:@&=+/";
const IN_QUERY: &str = "$,;:@&=+/?[]";

#[derive(Trace)]
struct Address {
    class: &'static Class,
    text: Ref<Str>,
}

heap_type!(Address);

/// The parts of an address, still escaped.
#[derive(Clone, Copy, Default)]
struct Parts<'a> {
    scheme: Option<&'a str>,
    authority: Option<&'a str>,
    path: &'a str,
    query: Option<&'a str>,
    fragment: Option<&'a str>,
}

fn split_off(text: &str, separator: char) -> (&str, Option<&str>) {
    text.split_once(separator).map_or((text, None), |(before, after)| (before, Some(after)))
}

fn is_allowed(c: char, punctuation: &str) -> bool {
    c.is_ascii_alphanumeric()
        || "_-!.~'()*".contains(c)
        || punctuation.contains(c)
        || !(c.is_ascii() || c.is_whitespace() || c.is_control())
}

impl<'a> Parts<'a> {
    fn of(text: &'a str) -> Parts<'a> {
        let (rest, fragment) = split_off(text, '#');
        let scheme = rest.split_once(':').filter(|(scheme, _)| !scheme.contains(['/', '?']));
        let (scheme, rest) = scheme.map_or((None, rest), |(scheme, rest)| (Some(scheme), rest));
        let (rest, query) =
            if scheme.is_some() && !rest.starts_with('/') { (rest, None) } else { split_off(rest, '?') };
        let (authority, path) = rest
            .strip_prefix("//")
            .map_or(("", rest), |rest| rest.split_at(rest.find('/').unwrap_or(rest.len())));
        Parts {
            scheme,
            authority: Some(authority).filter(|authority| !authority.is_empty()),
            path,
            query,
            fragment,
        }
    }

    /// Whether it is like `mailto:x`, whose `path` is no path.
    fn is_opaque(&self) -> bool {
        self.scheme.is_some() && self.authority.is_none() && !self.path.starts_with('/')
    }

    /// The user, host and port, whatever characters the host has.
    fn any_server(&self) -> Option<(Option<&'a str>, &'a str, i32)> {
        let (user, rest) = self
            .authority?
            .rsplit_once('@')
            .map_or((None, self.authority?), |(user, rest)| (Some(user), rest));
        let (host, port) = rest.rsplit_once(':').filter(|_| !rest.ends_with(']')).unwrap_or((rest, ""));
        Some((user, host, if port.is_empty() { -1 } else { port.parse().ok()? }))
    }

    /// The same, unless the authority is not a server's by the rules for a URI.
    fn server(&self) -> Option<(Option<&'a str>, &'a str, i32)> {
        self.any_server().filter(|(_, host, _)| {
            host.starts_with('[') || host.chars().all(|c| c.is_ascii_alphanumeric() || ".-".contains(c))
        })
    }

    /// What is wrong and where, as a slice that starts at the fault.
    fn fault(&self) -> Option<(String, &'a str)> {
        match self.scheme {
            Some(scheme @ "") => return Some(("Expected scheme name".into(), scheme)),
            Some(scheme) => {
                let is_wrong = |(at, c): &(usize, char)| {
                    !(c.is_ascii_alphabetic() || *at > 0 && (c.is_ascii_digit() || "+-.".contains(*c)))
                };
                if let Some((at, _)) = scheme.char_indices().find(is_wrong) {
                    return Some(("Illegal character in scheme name".into(), &scheme[at..]));
                }
            }
            None => {}
        }
        let parts = [
            ("authority", self.authority, IN_AUTHORITY),
            if self.is_opaque() {
                ("opaque part", Some(self.path), IN_QUERY)
            } else {
                ("path", Some(self.path), IN_PATH)
            },
            ("query", self.query, IN_QUERY),
            ("fragment", self.fragment, IN_QUERY),
        ];
        parts.into_iter().find_map(|(name, part, punctuation)| {
            let part = part?;
            let (at, c) = part
                .char_indices()
                .find(|&(at, c)| !is_allowed(c, punctuation) && escaped_byte(&part[at..]).is_none())?;
            Some((
                if c == '%' {
                    "Malformed escape pair".into()
                } else {
                    format!("Illegal character in {name}")
                },
                &part[at..],
            ))
        })
    }

    fn resolve(self, child: Parts) -> String {
        if child.scheme.is_some() || self.is_opaque() {
            return child.to_string();
        }
        if child.authority.is_none()
            && child.path.is_empty()
            && child.query.is_none()
            && child.fragment.is_some()
        {
            return Parts { fragment: child.fragment, ..self }.to_string();
        }
        let directory = self
            .path
            .rfind('/')
            .map_or(if self.authority.is_some() { "/" } else { "" }, |at| &self.path[..=at]);
        let is_whole = child.authority.is_some() || child.path.starts_with('/');
        let path = if is_whole { child.path.into() } else { without_dots(&[directory, child.path].concat()) };
        Parts { scheme: self.scheme, authority: child.authority.or(self.authority), path: &path, ..child }
            .to_string()
    }
}

impl fmt::Display for Parts<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [
            ("", self.scheme, ":"),
            ("//", self.authority, ""),
            ("", Some(self.path), ""),
            ("?", self.query, ""),
            ("#", self.fragment, ""),
        ];
        parts.into_iter().try_for_each(|(before, part, after)| {
            part.map_or(Ok(()), |part| write!(f, "{before}{part}{after}"))
        })
    }
}

fn without_dots(path: &str) -> String {
    let mut kept: Vec<&str> = Vec::new();
    for segment in path.split('/').filter(|segment| !matches!(*segment, "" | ".")) {
        if segment != ".." || kept.pop_if(|last| *last != "..").is_none() {
            kept.push(segment);
        }
    }
    let is_directory = matches!(path.rsplit('/').next(), Some("" | "." | ".."))
        && kept.last().is_some_and(|last| *last != ".." || path.ends_with('/'));
    [if path.starts_with('/') { "/" } else { "" }, &kept.join("/"), if is_directory { "/" } else { "" }]
        .concat()
}

fn new_uri(text: &str) -> Result<Value> {
    if let Some((fault, at)) = Parts::of(text).fault() {
        let index = text[..at.as_ptr().addr() - text.as_ptr().addr()].chars().count();
        let details = vector::from_iter([text.into(), fault.to_string().into(), Value::int(index as i32)]);
        return Err(throw_detailed(
            &URI_SYNTAX_EXCEPTION,
            format!("{fault} at index {index}: {text}").into(),
            details,
        ));
    }
    Ok(Ref::new(Address { class: &URI, text: Str::new(text) }).into())
}

/// The same, for callers that Java has throw an unchecked exception.
pub fn create(text: &str) -> Result<Value> {
    new_uri(text).map_err(|thrown| {
        let cause = thrown.take();
        let message = cause.downcast::<Throwable>().map(|cause| cause.message.clone()).into();
        clj_runtime::error::throw(
            Throwable::new(&clj_runtime::classes::ILLEGAL_ARGUMENT_EXCEPTION, message, Value::NIL, cause)
                .into(),
        )
    })
}

fn new_url(text: &str) -> Result<Value> {
    let trimmed = text.trim_matches(|c| c <= ' ');
    let fault = match Parts::of(trimmed).scheme.map(str::to_ascii_lowercase).as_deref() {
        Some(scheme @ ("file" | "http" | "https" | "ftp" | "jar" | "mailto")) => {
            let text = Str::new(&[scheme, &trimmed[scheme.len()..]].concat());
            return Ok(Ref::new(Address { class: &URL, text }).into());
        }
        Some(scheme) => format!("unknown protocol: {scheme}"),
        None => format!("no protocol: {text}"),
    };
    Err(throw_new(&MALFORMED_URL_EXCEPTION, fault.into()))
}

/// A URI of parts that are not escaped yet.
fn assemble([scheme, authority, path, query, fragment]: [Option<&str>; 5]) -> Result<Value> {
    let quote = |part: Option<&str>, punctuation| {
        part.map(|part| escape(part, Charset::Utf8, |c| is_allowed(c, punctuation)))
    };
    let [authority, path, query, fragment] = [
        quote(authority, IN_AUTHORITY),
        quote(path, IN_PATH),
        quote(query, IN_QUERY),
        quote(fragment, IN_QUERY),
    ];
    let (authority, query, fragment) = (authority.as_deref(), query.as_deref(), fragment.as_deref());
    new_uri(&Parts { scheme, authority, path: &path.unwrap_or_default(), query, fragment }.to_string())
}

fn construct(args: &[Value]) -> Result<Value> {
    match args.iter().map(Value::as_str).collect::<Vec<_>>()[..] {
        [scheme, host, path, fragment] => assemble([scheme, host, path, None, fragment]),
        [scheme, authority, path, query, fragment] => assemble([scheme, authority, path, query, fragment]),
        [scheme, user, host, _, path, query, fragment] => {
            let port =
                Some(number::to_int(&args[3])?).filter(|&port| port != -1).map(|port| format!(":{port}"));
            let authority = host.map(|host| {
                format!(
                    "{}{host}{}",
                    user.map(|user| format!("{user}@")).unwrap_or_default(),
                    port.unwrap_or_default()
                )
            });
            assemble([scheme, authority.as_deref(), path, query, fragment])
        }
        [scheme, specific, fragment] => {
            let Parts { authority, path, query, .. } = Parts::of(specific.unwrap_or_default());
            assemble([scheme, authority, Some(path), query, fragment])
        }
        _ => Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "No matching ctor found for class {}", URI.name())),
    }
}

/// The URI of an absolute path.
pub fn of_file(path: &str) -> Result<Value> {
    assemble([Some("file"), None, Some(path), None, None])
}

/// The path of `value`, if it is a `file:` address.
pub fn file_path(value: &Value) -> Option<String> {
    let parts = Parts::of(value.downcast::<Address>()?.text.as_str());
    (parts.scheme == Some("file")).then(|| unescape(parts.path, Charset::Utf8))
}

/// The URL of the file at an absolute path, or of an entry of the jar there.
fn resource_url(file: &Path, entry: Option<&str>) -> Result<Value> {
    let escaped = |path: &str| escape(path, Charset::Utf8, |c| c.is_ascii() && is_allowed(c, IN_PATH));
    let file = escaped(&file.to_string_lossy());
    new_url(&match entry {
        Some(entry) => format!("jar:file:{file}!/{}", escaped(entry)),
        None => format!("file:{file}"),
    })
}

fn parts(this: &Value) -> Result<Parts<'_>> {
    Ok(Parts::of(this.expect::<Address>(&URI)?.text.as_str()))
}

fn decoded(part: Option<&str>) -> Option<String> {
    part.map(|part| unescape(part, Charset::Utf8))
}

fn raw_path(this: &Value) -> Result<Option<&str>> {
    parts(this).map(|parts| (!parts.is_opaque()).then_some(parts.path))
}

fn specific_part(this: &Value) -> Result<String> {
    Ok(Parts { scheme: None, fragment: None, ..parts(this)? }.to_string())
}

/// A part with its escapes in upper case, as equal addresses share it.
fn canonical(part: &str) -> String {
    let is_in_escape = |at: usize| part.as_bytes()[at.saturating_sub(2)..at].contains(&b'%');
    part.char_indices().map(|(at, c)| if is_in_escape(at) { c.to_ascii_uppercase() } else { c }).collect()
}

/// What addresses are compared by, in order. A part that is absent comes first.
struct Key {
    scheme: Option<String>,
    is_opaque: bool,
    /// The user and the host of a server, or else the whole authority as the user.
    user: Option<String>,
    host: Option<String>,
    port: i32,
    path: String,
    query: Option<String>,
    fragment: Option<String>,
}

impl Key {
    fn of(address: &Address) -> Key {
        let parts = Parts::of(address.text.as_str());
        let (user, host, port) =
            parts.server().map_or((parts.authority, None, -1), |(user, host, port)| (user, Some(host), port));
        Key {
            scheme: parts.scheme.map(str::to_lowercase),
            is_opaque: parts.is_opaque(),
            user: user.map(canonical),
            host: host.map(str::to_lowercase),
            port,
            path: canonical(parts.path),
            query: parts.query.map(canonical),
            fragment: parts.fragment.map(canonical),
        }
    }

    fn compare(self, other: Key) -> i32 {
        let texts = |ours: Option<String>, theirs: Option<String>| match (ours, theirs) {
            (Some(ours), Some(theirs)) => Str::new(&ours).compare(&Str::new(&theirs)),
            (ours, theirs) => i32::from(ours.is_some()) - i32::from(theirs.is_some()),
        };
        let orders = [
            texts(self.scheme, other.scheme),
            i32::from(self.is_opaque) - i32::from(other.is_opaque),
            i32::from(self.host.is_some() || self.user.is_some())
                - i32::from(other.host.is_some() || other.user.is_some()),
            texts(self.user, other.user),
            texts(self.host, other.host),
            self.port.wrapping_sub(other.port),
            texts(Some(self.path), Some(other.path)),
            texts(self.query, other.query),
            texts(self.fragment, other.fragment),
        ];
        orders.into_iter().find(|&order| order != 0).unwrap_or(0)
    }

    /// The JVM's hash, on which the order of a map of addresses depends.
    fn hash_code(self) -> i32 {
        let continued = |hash: i32, text: &str| {
            text.encode_utf16().fold(hash, |hash, unit| hash.wrapping_mul(31).wrapping_add(unit.into()))
        };
        let parts = [self.fragment, Some(self.path), self.query, self.user].into_iter().flatten();
        let start = continued(0, &self.scheme.unwrap_or_default());
        let hash = parts.fold(start, |hash, part| hash.wrapping_mul(127).wrapping_add(continued(0, &part)));
        self.host.map_or(hash, |host| continued(hash, &host).wrapping_add(self.port.wrapping_mul(1949)))
    }
}

impl Object for Address {
    fn class(this: &Ref<Self>) -> &'static Class {
        this.class
    }

    fn equals(this: &Ref<Self>, other: &Value) -> Result<bool> {
        let other = other.downcast::<Address>().filter(|other| other.class == this.class);
        Ok(other.is_some_and(|other| Key::of(this).compare(Key::of(other)) == 0))
    }

    fn hash_code(this: &Ref<Self>) -> Result<i32> {
        Ok(Key::of(this).hash_code())
    }

    fn compare_to(this: &Ref<Self>, other: &Value) -> Result<i32> {
        Ok(Key::of(this).compare(Key::of(other.expect::<Address>(&URI)?)))
    }

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        // A URL is put together again from its parts, which loses the slashes of an empty authority.
        let text = if this.class == &URL {
            Str::new(&Parts::of(this.text.as_str()).to_string())
        } else {
            this.text.clone()
        };
        text.as_value().write_string(out)
    }
}

#[members]
impl java::net::URI {
    fn new(text: &str) -> Result<Value> {
        new_uri(text)
    }

    #[overload]
    fn new_with_more(scheme: Value, second: Value, more: Rest) -> Result<Value> {
        construct(&[Ok(scheme), Ok(second)].into_iter().chain(more).collect::<Result<Vec<_>>>()?)
    }

    fn create(text: &str) -> Result<Value> {
        create(text)
    }

    fn get_host(this: &Value) -> Result<Value> {
        Ok(parts(this)?.server().map(|(_, host, _)| host).into())
    }

    fn get_port(this: &Value) -> Result<i32> {
        Ok(parts(this)?.server().map_or(-1, |(_, _, port)| port))
    }

    fn get_user_info(this: &Value) -> Result<Option<String>> {
        Ok(decoded(parts(this)?.server().and_then(|(user, _, _)| user)))
    }

    fn get_authority(this: &Value) -> Result<Option<String>> {
        Ok(decoded(parts(this)?.authority))
    }

    fn get_scheme(this: &Value) -> Result<Value> {
        Ok(parts(this)?.scheme.into())
    }

    fn get_path(this: &Value) -> Result<Option<String>> {
        raw_path(this).map(decoded)
    }

    fn get_query(this: &Value) -> Result<Option<String>> {
        Ok(decoded(parts(this)?.query))
    }

    fn get_fragment(this: &Value) -> Result<Option<String>> {
        Ok(decoded(parts(this)?.fragment))
    }

    fn get_scheme_specific_part(this: &Value) -> Result<Option<String>> {
        Ok(decoded(Some(&specific_part(this)?)))
    }

    fn get_raw_authority(this: &Value) -> Result<Value> {
        Ok(parts(this)?.authority.into())
    }

    fn get_raw_user_info(this: &Value) -> Result<Value> {
        Ok(parts(this)?.server().and_then(|(user, _, _)| user).into())
    }

    fn parse_server_authority(this: &Value) -> Result<Value> {
        let parts = parts(this)?;
        if parts.authority.is_some() && parts.server().is_none() {
            let reason = "Illegal character in hostname";
            let details = vector::from_iter([this.to_string().into(), reason.into(), Value::int(-1)]);
            return Err(throw_detailed(&URI_SYNTAX_EXCEPTION, format!("{reason}: {this}").into(), details));
        }
        Ok(this.clone())
    }

    fn get_raw_path(this: &Value) -> Result<Value> {
        raw_path(this).map(Value::from)
    }

    fn get_raw_query(this: &Value) -> Result<Value> {
        Ok(parts(this)?.query.into())
    }

    fn get_raw_fragment(this: &Value) -> Result<Value> {
        Ok(parts(this)?.fragment.into())
    }

    fn get_raw_scheme_specific_part(this: &Value) -> Result<String> {
        specific_part(this)
    }

    fn is_absolute(this: &Value) -> Result<bool> {
        Ok(parts(this)?.scheme.is_some())
    }

    fn is_opaque(this: &Value) -> Result<bool> {
        Ok(parts(this)?.is_opaque())
    }

    #[name("toASCIIString")]
    fn to_ascii_string(this: &Value) -> Result<String> {
        Ok(escape(this.to_str()?.as_str(), Charset::Utf8, |c| c.is_ascii()))
    }

    fn normalize(this: &Value) -> Result<Value> {
        let Some(path) = raw_path(this)? else { return Ok(this.clone()) };
        new_uri(&Parts { path: &without_dots(path), ..parts(this)? }.to_string())
    }

    fn resolve(this: &Value, child: &Value) -> Result<Value> {
        create(&parts(this)?.resolve(Parts::of(child.to_str()?.as_str())))
    }

    fn relativize(this: &Value, other: &Value) -> Result<Value> {
        let (base, child) = (parts(this)?, parts(other)?);
        let (directory, path) = (without_dots(&[base.path, "/"].concat()), without_dots(child.path));
        let relative = path.strip_prefix(&directory).or((path == without_dots(base.path)).then_some(""));
        match relative.filter(|_| {
            (base.scheme, base.authority) == (child.scheme, child.authority) && !child.is_opaque()
        }) {
            Some(path) => create(&Parts { scheme: None, authority: None, path, ..child }.to_string()),
            None => Ok(other.clone()),
        }
    }

    #[name("toURL")]
    fn to_url(this: &Value) -> Result<Value> {
        parts(this)?.scheme.ok_or_else(|| throw!(ILLEGAL_ARGUMENT_EXCEPTION, "URI is not absolute"))?;
        new_url(this.to_str()?.as_str())
    }
}

#[members]
impl java::net::URL {
    fn new(text: &str) -> Result<Value> {
        new_url(text)
    }

    #[overload]
    fn new_with_base(base: &Value, text: &str) -> Result<Value> {
        new_url(&parts(base)?.resolve(Parts::of(text)))
    }

    fn get_host(this: &Value) -> Result<Value> {
        Ok(parts(this)?.any_server().map_or("", |(_, host, _)| host).into())
    }

    fn get_port(this: &Value) -> Result<i32> {
        Ok(parts(this)?.any_server().map_or(-1, |(_, _, port)| port))
    }

    fn get_user_info(this: &Value) -> Result<Value> {
        Ok(parts(this)?.any_server().and_then(|(user, _, _)| user).into())
    }

    fn get_authority(this: &Value) -> Result<Value> {
        let (_, rest) = split_off(this.expect::<Address>(&URL)?.text.as_str(), ':');
        Ok(parts(this)?.authority.or(rest.filter(|rest| rest.starts_with("//")).map(|_| "")).into())
    }

    fn get_protocol(this: &Value) -> Result<Value> {
        Ok(parts(this)?.scheme.into())
    }

    fn get_path(this: &Value) -> Result<Value> {
        Ok(parts(this)?.path.into())
    }

    fn get_query(this: &Value) -> Result<Value> {
        Ok(parts(this)?.query.into())
    }

    fn get_ref(this: &Value) -> Result<Value> {
        Ok(parts(this)?.fragment.into())
    }

    fn get_file(this: &Value) -> Result<String> {
        parts(this).map(|Parts { path, query, .. }| Parts { path, query, ..Parts::default() }.to_string())
    }

    fn to_external_form(this: &Value) -> Result<Ref<Str>> {
        this.to_str()
    }

    #[name("toURI")]
    fn to_uri(this: &Value) -> Result<Value> {
        new_uri(this.to_str()?.as_str())
    }
}

#[builtins]
impl clj_jit::rt {
    /// Returns the URL of a file, or of the entry in it unless that is nil.
    fn resource_url(file: &str, entry: &Value) -> Result<Value> {
        resource_url(Path::new(file), entry.as_str())
    }
}
