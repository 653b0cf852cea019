use std::sync::Arc;

use super::{Type, scalar};
use crate::value::{Span, Text};

/// A node of a document. Clones share their children, so an alias costs nothing.
///
/// Lookups never fail: what is absent reads as a null without a span.
#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub(super) span: Option<Span>,
    pub(super) content: Content,
}

#[derive(Clone, Debug)]
pub(super) enum Content {
    Null,
    Scalar {
        /// Unlike other text, of any length.
        value: Text,
        /// Written so that it may be a number or a boolean.
        plain: bool,
    },
    Sequence(Arc<[Node]>),
    /// A long one also has the positions of its pairs, sorted by key.
    Mapping(Arc<[(Node, Node)]>, Option<Arc<Vec<usize>>>),
}

impl Content {
    /// A scalar without quotes or a tag.
    pub(super) fn plain(value: Text) -> Self {
        match scalar::is_null(value.raw()) {
            true => Self::Null,
            false => Self::Scalar { value, plain: true },
        }
    }

    pub(super) fn string(value: Text) -> Self {
        let plain = false;
        Self::Scalar { value, plain }
    }

    pub(super) fn mapping(pairs: Arc<[(Node, Node)]>) -> Self {
        const INDEXED_FROM: usize = 64;
        let index = (pairs.len() >= INDEXED_FROM).then(|| {
            let mut index: Vec<_> = (0..pairs.len()).collect();
            index.sort_by_key(|&at| pairs[at].0.as_str());
            index.into()
        });
        Self::Mapping(pairs, index)
    }
}

static ABSENT: Node = Node {
    span: None,
    content: Content::Null,
};

impl Node {
    pub(crate) fn absent() -> &'static Self {
        &ABSENT
    }

    pub(crate) fn span(&self) -> Option<Span> {
        self.span
    }

    pub(crate) fn is_set(&self) -> bool {
        !matches!(self.content, Content::Null)
    }

    /// This node, or `other` if this one is null or absent.
    pub(crate) fn or<'a>(&'a self, other: &'a Self) -> &'a Self {
        if self.is_set() { self } else { other }
    }

    pub(crate) fn is_mapping(&self) -> bool {
        matches!(self.content, Content::Mapping(..))
    }

    pub(crate) fn is_sequence(&self) -> bool {
        matches!(self.content, Content::Sequence(_))
    }

    /// Every pair as written, repeated keys included.
    pub(crate) fn pairs(&self) -> &[(Self, Self)] {
        match &self.content {
            Content::Mapping(pairs, _) => pairs,
            _ => &[],
        }
    }

    fn pair(&self, key: &str) -> Option<&(Self, Self)> {
        let is_it = |(written, _): &&(Self, Self)| written.is(key);
        let Content::Mapping(pairs, Some(index)) = &self.content else {
            return self.pairs().iter().rfind(is_it);
        };
        let end = index.partition_point(|&at| pairs[at].0.as_str() <= Some(key));
        index[..end].last().map(|&at| &pairs[at]).filter(is_it)
    }

    /// The value of a key. Of repeated keys the last wins.
    pub(crate) fn get(&self, key: &str) -> &Self {
        self.pair(key).map_or(&ABSENT, |(_, value)| value)
    }

    /// The value at a path of keys joined by dots.
    pub(crate) fn at(&self, path: &str) -> &Self {
        let (mut node, mut rest) = (self, path);
        while node.is_mapping() {
            match rest.bytes().position(|byte| byte == b'.') {
                Some(dot) => (node, rest) = (node.get(&rest[..dot]), &rest[dot + 1..]),
                None => return node.get(rest),
            }
        }
        &ABSENT
    }

    /// Where a key is written, with its value if that is a scalar.
    pub(crate) fn place(&self, key: &str) -> Option<Span> {
        let (key, value) = self.pair(key)?;
        match (key.span, value.span) {
            (Some(key), Some(span)) if value.as_str().is_some() && key.end <= span.start => {
                Some(key.to(span))
            }
            _ => key.span,
        }
    }

    /// The key, its node and its value, for each key that counts.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (&str, &Self, &Self)> {
        self.pairs().iter().filter_map(|pair @ (key, value)| {
            let name = key.as_str()?;
            std::ptr::eq(pair, self.pair(name)?).then_some((name, key, value))
        })
    }

    pub(crate) fn items(&self) -> &[Self] {
        match &self.content {
            Content::Sequence(items) => items,
            _ => &[],
        }
    }

    /// Every key, value and item.
    pub(crate) fn children(&self) -> impl Iterator<Item = &Self> {
        let pairs = self.pairs().iter().flat_map(|(key, value)| [key, value]);
        pairs.chain(self.items())
    }

    /// The item of a list whose `name` is this one.
    pub(crate) fn named(&self, name: &str) -> &Self {
        self.items()
            .iter()
            .rfind(|item| item.get("name").is(name))
            .unwrap_or(&ABSENT)
    }

    /// The type of a scalar.
    pub(crate) fn ty(&self) -> Option<Type> {
        match self.content {
            Content::Null => Some(Type::Null),
            Content::Scalar {
                ref value, plain, ..
            } => Some(if plain {
                scalar::resolve(value.raw())
            } else {
                Type::String
            }),
            _ => None,
        }
    }

    /// Any scalar but null, as written.
    pub(crate) fn as_str(&self) -> Option<&str> {
        match &self.content {
            Content::Scalar { value, .. } => Some(value.raw()),
            _ => None,
        }
    }

    /// A scalar that is not empty: Kubernetes reads an empty string as an absent field.
    pub(crate) fn non_empty(&self) -> Option<&str> {
        self.as_str().filter(|text| !text.is_empty())
    }

    #[inline]
    pub(crate) fn is(&self, text: &str) -> bool {
        matches!(&self.content, Content::Scalar { value, .. } if value.is(text))
    }

    pub(crate) fn as_int(&self) -> Option<i64> {
        match self.ty()? {
            Type::Int(int) => int.try_into().ok(),
            Type::Float(float) if float.fract() == 0.0 => Some(float as i64),
            _ => None,
        }
    }

    pub(crate) fn is_true(&self) -> bool {
        self.ty() == Some(Type::Bool(true))
    }

    /// A scalar's value with the place of each piece. Empty for anything else.
    pub(crate) fn text(&self) -> Text {
        match &self.content {
            Content::Scalar { value, .. } => value.limited(),
            _ => Text::default(),
        }
    }

    /// Whether both hold the same data, however it is written.
    pub(crate) fn same(&self, other: &Self) -> bool {
        match (&self.content, &other.content) {
            (Content::Sequence(a), Content::Sequence(b)) => {
                a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| a.same(b))
            }
            (Content::Mapping(..), Content::Mapping(..)) => {
                let [a, b] = [self, other].map(|node| {
                    let mut entries: Vec<_> = node
                        .entries()
                        .filter(|(.., value)| value.is_set())
                        .collect();
                    entries.sort_by_key(|(name, ..)| *name);
                    entries
                });
                a.len() == b.len() && a.iter().zip(&b).all(|(a, b)| a.0 == b.0 && a.2.same(b.2))
            }
            _ => {
                self.ty().is_some()
                    && self.ty() == other.ty()
                    && (self.ty() != Some(Type::String) || self.as_str() == other.as_str())
            }
        }
    }

    /// The path from this node to the deepest one that covers `span`, such as `spec.ports[0].name`.
    pub(crate) fn path_to(&self, span: Span) -> String {
        let covers = |node: &Self| {
            node.span.is_some_and(|own| {
                own.contains(Span {
                    end: span.start + 1,
                    ..span
                })
            })
        };
        let (mut node, mut path) = (self, String::new());
        loop {
            if let Some((key, value)) = node
                .pairs()
                .iter()
                .rfind(|(key, value)| covers(key) || covers(value))
            {
                path.push_str(if path.is_empty() { "" } else { "." });
                path.push_str(key.as_str().unwrap_or_default());
                node = value;
            } else if let Some(index) = node.items().iter().position(covers) {
                path += &format!("[{index}]");
                node = &node.items()[index];
            } else {
                return path;
            }
            if node.span == Some(span) {
                return path;
            }
        }
    }
}
