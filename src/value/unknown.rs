/// A piece of text that a manifest does not settle.
///
/// Inside a [`Text`](super::Text) each is one private-use character, so that ordinary string
/// operations work on partly known values: `http://<pod IP>:2380` still splits at its colons.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Unknown {
    PodIp,
    NodeIp,
    NodeName,
    Namespace,
    /// The random end of the name of a pod that no StatefulSet made.
    PodSuffix,
    PodUid,
    ClusterDomain,
    /// The address of the Service behind a `*_SERVICE_HOST` variable.
    ServiceIp,
    /// Held by a Secret that is not in the input.
    Secret,
    /// Held by a ConfigMap, file or image that is not in the input.
    Unseen,
    /// Filled in after rendering, by Flux or envsubst.
    Placeholder,
    /// Decided when the container runs, such as the output of a command.
    Runtime,
    TooLarge,
}

const FIRST: u32 = 0x10_FF00;
/// The characters from [`FIRST`], four bytes each.
const CHARACTERS: &str = "\u{10FF00}\u{10FF01}\u{10FF02}\u{10FF03}\u{10FF04}\u{10FF05}\u{10FF06}\
    \u{10FF07}\u{10FF08}\u{10FF09}\u{10FF0A}\u{10FF0B}\u{10FF0C}";

const ALL: [(Unknown, &str); 13] = [
    (Unknown::PodIp, "pod IP"),
    (Unknown::NodeIp, "node IP"),
    (Unknown::NodeName, "node name"),
    (Unknown::Namespace, "namespace"),
    (Unknown::PodSuffix, "random"),
    (Unknown::PodUid, "pod UID"),
    (Unknown::ClusterDomain, "cluster domain"),
    (Unknown::ServiceIp, "Service IP"),
    (Unknown::Secret, "secret"),
    (Unknown::Unseen, "not in the input"),
    (Unknown::Placeholder, "placeholder"),
    (Unknown::Runtime, "set at run time"),
    (Unknown::TooLarge, "over 1 MiB"),
];

impl Unknown {
    pub(crate) fn to_char(self) -> char {
        self.as_str().chars().next().unwrap_or_default()
    }

    #[inline]
    pub(crate) fn as_str(self) -> &'static str {
        &CHARACTERS[4 * self as usize..][..4]
    }

    pub(crate) fn from_char(c: char) -> Option<Self> {
        ALL.get((c as u32).checked_sub(FIRST)? as usize)
            .map(|entry| entry.0)
    }

    /// Every unknown in `text`, in order.
    pub(crate) fn within(text: &str) -> impl Iterator<Item = Self> {
        let searched = if text.is_ascii() { "" } else { text };
        searched.chars().filter_map(Self::from_char)
    }

    pub(crate) fn describe(self) -> &'static str {
        ALL[self as usize].1
    }

    /// Whether it may stand for any text at all: empty, several words, a whole list. The others
    /// are one non-empty name or address without spaces, commas, slashes or `=`.
    pub(crate) fn is_opaque(self) -> bool {
        self >= Self::Secret
    }

    /// Whether two occurrences in one pod are the same text.
    pub(crate) fn is_symbol(self) -> bool {
        self < Self::ServiceIp
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_unknown_round_trips_through_its_character() {
        for (unknown, description) in ALL {
            assert_eq!(Unknown::from_char(unknown.to_char()), Some(unknown));
            assert_eq!(unknown.describe(), description);
        }
        assert_eq!(Unknown::from_char('a'), None);
    }
}
