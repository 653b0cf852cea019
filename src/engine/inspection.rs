//! Each member's effective settings. Nothing here holds a secret.

use serde::Serialize;

use super::finding::{object_id, sentence};
use super::locate::Locator;
use super::run::{Inputs, Run};
use super::{Input, InputError, Location, ObjectId, Settings, Unchecked, reading, unchecked};
use crate::k8s::{Purpose, Store, Workload};
use crate::model::{Member, Server};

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

/// Shown even at their defaults.
const ALWAYS_SHOWN: [&str; 8] = [
    "name",
    "data-dir",
    "initial-cluster",
    "initial-cluster-state",
    "initial-advertise-peer-urls",
    "advertise-client-urls",
    "listen-peer-urls",
    "listen-client-urls",
];

/// Resolves every member in `inputs` without judging it.
pub(crate) fn inspect(inputs: Vec<Input>, previous: Vec<Input>, settings: &Settings) -> Inspection {
    let inputs = Inputs::decode(inputs, previous, settings);
    let store = Store::new(&inputs.sources, &settings.placeholders, false);
    let (run, locator) = (Run::new(&store, settings), Locator::new(&store));
    let describe = |server: &Server| {
        let members: Vec<_> = server
            .iter()
            .filter(|member| member.workload().replicas != Some(0))
            .map(|member| inspected(member, &store, &locator))
            .collect();
        (
            server[0].object().span(),
            members,
            unchecked::of_server(server, &store),
        )
    };
    let clusters = run.clusters(Purpose::Current, |cluster| {
        cluster.servers.iter().map(describe).collect::<Vec<_>>()
    });
    let mut servers: Vec<_> = clusters.into_iter().flatten().collect();
    servers.sort_by_key(|(place, ..)| *place);
    let (errors, notes) = reading::remarks(&inputs, &store, &locator);
    let mut inspection = Inspection {
        errors,
        notes,
        ..Inspection::default()
    };
    for (_, members, gaps) in servers {
        inspection.members.extend(members);
        inspection.unchecked.extend(gaps);
    }
    inspection.unchecked.extend(
        run.objects(Purpose::Current)
            .chain(run.objects(Purpose::Patch))
            .filter_map(|object| unchecked::fragment(&Workload::of(object, &store)?, &store))
            .chain(run.over_limit().into_iter().map(|(_, gap)| gap)),
    );
    inspection
}

fn inspected(member: &Member, store: &Store, locator: &Locator) -> InspectedMember {
    let config = member.config();
    let others = config
        .iter()
        .filter(|setting| !ALWAYS_SHOWN.contains(&setting.name))
        .cloned();
    let settings = ALWAYS_SHOWN
        .iter()
        .map(|name| config.get(name))
        .chain(others)
        .map(|setting| InspectedSetting {
            name: setting.name.to_owned(),
            value: sentence(setting.value.to_string()),
            known: setting.value.known().is_some(),
            source: setting.source.describe(),
            location: setting.place.map(|place| locator.location(place)),
        });
    InspectedMember {
        file: store.source(member.object().file).name.clone(),
        object: object_id(member.object()),
        pod: member.pod.name.to_string(),
        etcd_version: member.version().map(|version| version.to_string()),
        launch: member.launch.name(),
        has_data: member.has_data,
        settings: settings.collect(),
    }
}
