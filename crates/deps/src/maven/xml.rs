//! The little of XML that POMs and repository listings use.

use anyhow::Result;
use roxmltree::{Document, Node, ParsingOptions};

/// Deeper elements configure plugins.
const MAX_DEPTH: usize = 10;

/// Old POMs spell names with HTML's entities, which Maven accepts.
const XML_ENTITIES: [&str; 6] = ["amp;", "lt;", "gt;", "quot;", "apos;", "#"];

#[derive(Clone, Default)]
pub(super) struct Element {
    pub name: String,
    pub text: String,
    pub children: Vec<Element>,
}

impl Element {
    /// The root of a document. Only ASCII matters in it, so any encoding that extends ASCII will do.
    pub(super) fn parse(bytes: &[u8]) -> Result<Element> {
        let text = String::from_utf8_lossy(bytes);
        let mut pieces = text.trim_start_matches('\u{feff}').trim_start().split('&');
        let mut text = String::from(pieces.next().unwrap_or_default());
        for piece in pieces {
            let is_known = XML_ENTITIES.iter().any(|entity| piece.starts_with(entity));
            text.extend([if is_known { "&" } else { "&amp;" }, piece]);
        }
        let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
        Ok(Element::of(Document::parse_with_options(&text, options)?.root_element(), MAX_DEPTH))
    }

    fn of(node: Node, depth: usize) -> Element {
        let text: String = node.children().filter(Node::is_text).filter_map(|child| child.text()).collect();
        let children = node.children().filter(|child| child.is_element() && depth > 0);
        Element {
            name: node.tag_name().name().into(),
            text: text.trim().into(),
            children: children.map(|child| Element::of(child, depth - 1)).collect(),
        }
    }

    /// The element at a path such as `parent/version`.
    pub(super) fn at(&self, path: &str) -> Option<&Element> {
        path.split('/')
            .try_fold(self, |element, name| element.children.iter().find(|child| child.name == name))
    }

    pub(super) fn text_at(&self, path: &str) -> Option<&str> {
        Some(self.at(path)?.text.as_str()).filter(|text| !text.is_empty())
    }

    pub(super) fn children_at(&self, path: &str) -> &[Element] {
        self.at(path).map_or(&[], |element| &element.children)
    }
}
