//! Each member's effective settings. Nothing here holds a secret.

use serde::Serialize;

use super::{InputError, Location, ObjectId, Unchecked};

#[derive(Debug, Default, Serialize)]
pub(crate) struct Inspection {
    pub(crate) members: Vec<InspectedMember>,
    pub(crate) unchecked: Vec<Unchecked>,
    pub(crate) errors: Vec<InputError>,
    pub(crate) notes: Vec<String>,
}

#[derive(Debug, Serialize)]
pub(crate) struct InspectedMember {
    pub(crate) file: String,
    pub(crate) object: ObjectId,
    pub(crate) pod: String,
    pub(crate) etcd_version: Option<String>,
    pub(crate) launch: &'static str,
    /// `None` is unknown.
    pub(crate) has_data: Option<bool>,
    pub(crate) settings: Vec<InspectedSetting>,
}

#[derive(Debug, Serialize)]
pub(crate) struct InspectedSetting {
    /// The flag's name, without dashes.
    pub(crate) name: String,
    /// Unknown pieces read like `<pod IP>`.
    pub(crate) value: String,
    pub(crate) known: bool,
    /// `flag`, `variable`, `config file`, `image`, `default` or `unknown`.
    pub(crate) source: &'static str,
    pub(crate) location: Option<Location>,
}
