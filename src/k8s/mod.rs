//! Kubernetes alone: objects, API defaults, the pods a workload makes, and what the kubelet gives them.

mod container;
mod data;
mod effort;
mod expand;
mod image;
mod lookup;
mod mounts;
mod names;
mod object;
mod pod;
mod probe;
mod projection;
mod scan;
mod scheduling;
mod selector;
mod source;
mod store;
mod workload;

pub(crate) use container::Container;
pub(crate) use effort::Effort;
pub(crate) use expand::unexpanded;
pub(crate) use image::Image;
pub(crate) use mounts::{Entry, Mount, Volume};
pub(crate) use names::{ClusterName, Resolution};
pub(crate) use object::Object;
pub(crate) use pod::Pod;
pub(crate) use probe::{Handler, Probe, ProbeKind};
pub(crate) use scan::Problem;
pub(crate) use scheduling::pod_count;
pub(crate) use selector::selects;
pub(crate) use source::{Purpose, Source};
pub(crate) use store::Store;
pub(crate) use workload::{Kind, MAX_PODS, Workload};
