//! Where each key and each item of a YAML file stands.
//!
//! Values are read without their places. A place in YAML is the keys that lead to it from the top of the file,
//! and the file is parsed a second time only when a message needs the line.

use std::ops::Range;
use std::sync::Arc;

use libyaml_safer::{EventData, Parser};
use rustc_hash::{FxHashMap, FxHashSet};

use super::source::whole_word;
use crate::limits;

/// The keys and items that lead from the top of a file to one of its values.
#[derive(Debug)]
pub(super) struct KeyPath {
    pub before: Option<Arc<KeyPath>>,
    pub last: Step,
}

#[derive(Debug)]
pub(super) enum Step {
    Key(String),
    Item(usize),
    /// The item whose `name` is this.
    Named(String),
    /// The key with this name at the least depth, or else the first text that has the word.
    Mention(String),
}

#[derive(Debug, Default)]
pub(super) struct Outline {
    /// The file's scalars, lists and mappings. The first is the whole file.
    elements: Vec<Element>,
    /// The list or mapping that passes the limit on nesting. The outline ends there.
    pub too_deep: Option<Range<usize>>,
}

#[derive(Debug)]
struct Element {
    span: Range<usize>,
    shape: Shape,
    /// A list's items, or a mapping's keys and values in turn. An alias is the element it names.
    children: Vec<usize>,
}

impl Element {
    fn awaits_key(&self) -> bool {
        self.shape == Shape::Mapping && self.children.len().is_multiple_of(2)
    }
}

#[derive(Debug, PartialEq)]
enum Shape {
    /// Only the text of a key is ever compared, so that of any other scalar is not kept.
    Scalar(Box<str>),
    List,
    Mapping,
}

/// A value, with what a message about it underlines.
pub(super) struct Found {
    element: usize,
    pub span: Range<usize>,
}

impl Outline {
    /// Of a text that is not YAML, this is the part before the mistake.
    pub fn of(text: &str) -> Self {
        // The parser can panic at a tag, and at a last line without its end. Neither moves a place.
        let text = text.replace('!', "_") + "\n";
        let mut parser = Parser::new();
        parser.set_input(text.as_bytes());

        let mut elements: Vec<Element> = vec![];
        let mut open: Vec<usize> = vec![];
        let mut anchors = FxHashMap::default();
        while open.len() <= limits::YAML_NESTING
            && let Ok(event) = parser.parse()
        {
            let (shape, anchor) = match event.data {
                EventData::Scalar { value, anchor, .. } => {
                    let is_key = open.last().is_some_and(|&it| elements[it].awaits_key());
                    let kept = if is_key || anchor.is_some() {
                        &value
                    } else {
                        ""
                    };
                    (Shape::Scalar(kept.into()), anchor)
                }
                EventData::SequenceStart { anchor, .. } => (Shape::List, anchor),
                EventData::MappingStart { anchor, .. } => (Shape::Mapping, anchor),
                EventData::Alias { anchor } => {
                    if let Some(&parent) = open.last() {
                        elements[parent].children.extend(anchors.get(&anchor));
                    }
                    continue;
                }
                EventData::SequenceEnd | EventData::MappingEnd => {
                    open.pop();
                    continue;
                }
                EventData::DocumentEnd { .. } | EventData::StreamEnd => break,
                _ => continue,
            };

            let at = elements.len();
            if let Some(&parent) = open.last() {
                elements[parent].children.push(at);
            }
            if !matches!(shape, Shape::Scalar(_)) {
                open.push(at);
            }
            anchors.extend(anchor.map(|name| (name, at)));
            elements.push(Element {
                span: event.start_mark.index as usize..event.end_mark.index as usize,
                shape,
                children: vec![],
            });
        }

        let too_deep = open.get(limits::YAML_NESTING);
        let too_deep = too_deep.map(|&at| elements[at].span.clone());

        // It lasts as long as the file.
        elements.shrink_to_fit();
        Self { elements, too_deep }
    }

    /// A step that leads nowhere is passed over, so a missing key is reported at its parent.
    pub fn follow(&self, key_path: &KeyPath, text: &str) -> Found {
        let from = match &key_path.before {
            Some(before) => self.follow(before, text),
            None => Found {
                element: 0,
                span: 0..0,
            },
        };
        if self.elements.is_empty() {
            return from;
        }

        let found = match &key_path.last {
            Step::Key(name) => self.key(from.element, name, text),
            Step::Item(number) => self.item(from.element, *number, text),
            Step::Named(name) => self.named(from.element, name, text),
            Step::Mention(word) => self.mention(from.element, word, text),
        };
        found.unwrap_or(from)
    }

    /// As when the values are read, the last of a repeated key wins, and then what `<<` brings in.
    fn key(&self, mapping: usize, name: &str, text: &str) -> Option<Found> {
        let merged = |at: usize| match self.elements[at].shape {
            Shape::List if at != mapping => self.elements[at].children.clone(),
            _ => Vec::from_iter(self.own_key(at, "<<", text).map(|found| found.element)),
        };
        let mut mappings = reach(mapping, merged).into_iter();
        mappings.find_map(|at| self.own_key(at, name, text))
    }

    fn own_key(&self, mapping: usize, name: &str, text: &str) -> Option<Found> {
        let mapping = &self.elements[mapping];
        if mapping.shape != Shape::Mapping {
            return None;
        }
        let is_named = |pair: &&[usize]| matches!(&self.elements[pair[0]].shape, Shape::Scalar(key) if **key == *name);
        let pair = mapping.children.chunks_exact(2).rfind(is_named)?;
        Some(Found {
            element: pair[1],
            span: self.bare_span(pair[0], text),
        })
    }

    /// An entry is shown by its name, or else by its first key.
    fn item(&self, list: usize, number: usize, text: &str) -> Option<Found> {
        if self.elements[list].shape != Shape::List {
            return None;
        }
        let element = *self.elements[list].children.get(number)?;
        let name = self.own_key(element, "name", text).map(|name| name.element);
        let shown = name.or(self.elements[element].children.first().copied());
        Some(Found {
            element,
            span: self.bare_span(shown.unwrap_or(element), text),
        })
    }

    fn named(&self, list: usize, name: &str, text: &str) -> Option<Found> {
        let mut items = (0..self.elements[list].children.len())
            .filter_map(|number| self.item(list, number, text));
        items.find(|item| text.get(item.span.clone()) == Some(name))
    }

    fn mention(&self, top: usize, word: &str, text: &str) -> Option<Found> {
        let below = reach(top, |at| self.elements[at].children.clone());
        let with_plus = format!("+{word}");
        for &at in &below {
            let key = self
                .own_key(at, word, text)
                .or_else(|| self.own_key(at, &with_plus, text));
            if key.is_some() {
                return key;
            }
        }

        below.into_iter().find_map(|element| {
            let within = &self.elements[element].span;
            let found = whole_word(text.get(within.clone())?, word)?;
            let span = within.start + found.start..within.start + found.end;
            Some(Found { element, span })
        })
    }

    /// Without quotes, and without the `+` of a config key.
    fn bare_span(&self, element: usize, text: &str) -> Range<usize> {
        let span = self.elements[element].span.clone();
        let written = text.get(span.clone()).unwrap_or_default();
        let rest = written.trim_start_matches(['\'', '"', '+']);

        let start = span.start + written.len() - rest.len();
        start..start + rest.trim_end_matches(['\'', '"']).len()
    }

    /// Where the keys of every mapping stand.
    pub fn keys(&self) -> impl Iterator<Item = Range<usize>> {
        let mappings = self
            .elements
            .iter()
            .filter(|element| element.shape == Shape::Mapping);
        let keys = mappings.flat_map(|mapping| mapping.children.iter().step_by(2));
        keys.map(|&key| self.elements[key].span.clone())
    }
}

/// `start` and all that `next` leads to, nearest first. Aliases may lead to an element many times.
fn reach(start: usize, next: impl Fn(usize) -> Vec<usize>) -> Vec<usize> {
    let mut seen = FxHashSet::from_iter([start]);
    let mut reached = vec![start];
    let mut done = 0;
    while let Some(&at) = reached.get(done) {
        reached.extend(next(at).into_iter().filter(|&element| seen.insert(element)));
        done += 1;
    }
    reached
}

#[cfg(test)]
mod tests {
    use crate::diagnostic::SourceFile;

    const TEXT: &str = "\
# schema: in a comment
base: &base {schema: é, alias: b}
models:
  - {description: 'name: a, alias', name: \"a\", config: {<<: [*base], schema: x}}
  - name: b
    tags: one
    tags: two
    tests: [!!str unique, relationships: {to: ref('a')}]
    sql: |
      last";

    #[test]
    fn a_place_is_the_key_that_gave_the_value() {
        let models = SourceFile::new("schema.yml", TEXT).start().key("models");
        let config = models.item(0).key("config");

        assert_eq!(models.item(0).line_and_column(), (4, 44));
        assert_eq!(config.key("schema").line_and_column(), (4, 70));
        assert_eq!(config.key("alias").line_and_column(), (2, 25));
        assert_eq!(models.item(1).key("tags").line_and_column(), (7, 5));
        assert_eq!(
            models.item(1).key("tests").item(1).line_and_column(),
            (8, 27)
        );
    }

    #[test]
    fn a_search_stays_inside_its_entry() {
        let models = SourceFile::new("schema.yml", TEXT).start().key("models");

        assert_eq!(models.item(1).find("a").line_and_column(), (8, 52));
        assert_eq!(models.item(0).find("tags").line_and_column(), (4, 44));
        assert_eq!(models.item(9).key("name").line_and_column(), (3, 1));
    }
}
