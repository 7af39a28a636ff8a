//! The text of each top-level form that was evaluated, for error reports and `source`.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use clj_runtime::heap::lock;
use clj_runtime::io::Position;
use clj_runtime::{Result, Var, keyword};

/// Beyond this many forms of one file, as from an endless pipe, the earliest are forgotten.
const MAX_FORMS: usize = 20_000;

/// A top-level form within the text that it was read from.
#[derive(Clone)]
pub struct Excerpt {
    /// The whole text.
    pub text: Arc<str>,
    /// Where the form is in it.
    pub span: Range<usize>,
    /// The position of its first character.
    pub start: Position,
}

type Forms = BTreeMap<(u32, u32), Excerpt>;

static FILES: Mutex<BTreeMap<Arc<str>, Forms>> = Mutex::new(BTreeMap::new());

impl Excerpt {
    fn end(&self) -> Position {
        self.start.after(&self.text, self.span.clone())
    }

    /// The offset in the text of a position within the form.
    pub(crate) fn offset_of(&self, wanted: Position) -> Option<usize> {
        let mut position = self.start;
        self.text[self.span.clone()].char_indices().find_map(|(offset, c)| {
            let offset = self.span.start + offset;
            let here = position;
            position = here.after(&self.text, offset..offset + c.len_utf8());
            (here == wanted).then_some(offset)
        })
    }

    /// Keeps it as the source of that part of `file`, in place of whatever was there.
    pub fn remember(self, file: &Arc<str>) {
        let (start, end) = ((self.start.line, self.start.column), self.end());
        let mut files = lock(&FILES);
        let forms = files.entry(file.clone()).or_default();
        forms.extract_if(start..(end.line, end.column), |_, _| true).for_each(drop);
        forms.insert(start, self);
        if forms.len() > MAX_FORMS {
            forms.pop_first();
        }
    }
}

/// Every form remembered, by file.
pub(crate) fn all() -> Vec<(Arc<str>, Vec<Excerpt>)> {
    lock(&FILES).iter().map(|(file, forms)| (file.clone(), forms.values().cloned().collect())).collect()
}

/// The top-level form of `file` that `position` is in.
pub(crate) fn form_at(file: &str, position: Position) -> Option<Excerpt> {
    if let Some(image) = file.strip_suffix(".clj").and_then(|resource| crate::baked()?.image_of(resource))
        && !lock(&FILES).contains_key(file)
    {
        image.excerpts(file).into_iter().for_each(|excerpt| excerpt.remember(&file.into()));
    }
    let files = lock(&FILES);
    let (_, form) = files.get(file)?.range(..=(position.line, position.column)).next_back()?;
    form.offset_of(position).map(|_| form.clone())
}

/// The text of the top-level form that defined `var`.
pub(crate) fn definition_of(var: &Var) -> Result<Option<String>> {
    let meta = var.metadata()?;
    let file = meta.get(keyword!("file"))?.unwrap_or_default();
    let form = file
        .as_str()
        .zip(clj_analyzer::position_in(&meta)?)
        .and_then(|(file, position)| form_at(file, position));
    Ok(form.map(|form| form.text[form.span].into()))
}

/// The forms of one of the prelude's files, each on its own line.
pub(crate) fn of_built_in_file(file: &str) -> Option<String> {
    let mut forms = crate::baked()?.image_of(file.strip_suffix(".clj")?)?.excerpts(file);
    forms.sort_by_key(|form| form.start.line);
    let (mut text, mut line) = (String::new(), 1);
    for form in forms {
        text.extend(std::iter::repeat_n('\n', form.start.line.saturating_sub(line) as usize));
        text.push_str(&form.text[form.span.clone()]);
        line = form.end().line;
    }
    Some(text + "\n")
}
