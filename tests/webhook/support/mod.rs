mod api;
mod client;
mod review;
mod server;

pub(crate) use api::Api;
pub(crate) use client::Connection;
pub(crate) use review::{Review, edit};
pub(crate) use server::{Pair, Server};
