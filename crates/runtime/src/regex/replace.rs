//! Replacing matches, and the `$1` and `${name}` syntax of replacement strings.

use super::Search;
use crate::heap::check_capacity;
use crate::{Ref, Result, Str, Text, throw};

/// `Pattern.quote`: a pattern that matches `text` itself.
pub fn quote(text: &str) -> String {
    format!(r"\Q{}\E", text.replace(r"\E", r"\E\\E\Q"))
}

/// `Matcher.quoteReplacement`: a replacement that gives `text` itself.
pub fn quote_replacement(text: &str) -> String {
    text.replace('\\', r"\\").replace('$', r"\$")
}

impl Search {
    /// The text with the first match, or `all` of them, replaced by what `write` appends for it.
    pub fn replace(
        &mut self,
        all: bool,
        mut write: impl FnMut(&Search, &mut Text) -> Result<()>,
    ) -> Result<Ref<Str>> {
        if !self.find_from(0)? {
            return Ok(self.text().clone());
        }
        let mut out = Text::with_capacity(self.text().as_str().len());
        loop {
            self.append_up_to_match(&mut out)?;
            write(self, &mut out)?;
            check_capacity(out.as_str().len())?;
            if !all || !self.find()? {
                out.push_str(self.tail());
                return Ok(Str::new(out.as_str()));
            }
        }
    }

    /// The same, with each match replaced by `template` expanded for it.
    pub fn replace_with(&mut self, all: bool, template: &str) -> Result<Ref<Str>> {
        self.replace(all, |found, out| found.expand(template, out))
    }

    /// Appends what lies between the last match that was replaced and this one.
    pub fn append_up_to_match(&mut self, out: &mut Text) -> Result<()> {
        let found = self.matched()?;
        out.push_str(self.text().as_str().get(self.appended..found.start).unwrap_or_default());
        self.appended = found.end;
        Ok(())
    }

    /// What follows the last match that was replaced.
    pub fn tail(&self) -> &str {
        &self.text().as_str()[self.appended..]
    }

    /// Appends `template` with this match's groups filled in.
    pub fn expand(&self, mut template: &str, out: &mut Text) -> Result<()> {
        while let Some(at) = template.find(['\\', '$']) {
            out.push_str(&template[..at]);
            let is_group = template[at..].starts_with('$');
            let mut rest = template[at + 1..].chars();
            template = if is_group {
                let (number, rest) = self.group_reference(rest.as_str())?;
                out.push_str(self.group(number as i64)?.unwrap_or_default());
                rest
            } else {
                out.push(rest.next().ok_or_else(|| {
                    throw!(ILLEGAL_ARGUMENT_EXCEPTION, "character to be escaped is missing")
                })?);
                rest.as_str()
            };
        }
        out.push_str(template);
        Ok(())
    }

    /// The group that is named at the start of `text`, and what follows.
    fn group_reference<'a>(&self, text: &'a str) -> Result<(usize, &'a str)> {
        if let Some(braced) = text.strip_prefix('{') {
            let unclosed =
                || throw!(ILLEGAL_ARGUMENT_EXCEPTION, "named capturing group is missing trailing '}}'");
            let (name, rest) = braced.split_once('}').ok_or_else(unclosed)?;
            let unknown = || throw!(ILLEGAL_ARGUMENT_EXCEPTION, "No group with name {{{name}}}");
            return Ok((self.pattern().group_named(name).ok_or_else(unknown)?, rest));
        }
        // Digits after the first count only while they name a group.
        let numbers = (1..=text.len()).map_while(|length| {
            let number = text.get(..length).filter(|digits| !digits.starts_with('+'))?.parse().ok()?;
            (length == 1 || number <= self.pattern().group_count()).then(|| (number, &text[length..]))
        });
        let detail = if text.is_empty() { ": group index is missing" } else { "" };
        numbers.last().ok_or_else(|| throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Illegal group reference{detail}"))
    }
}
