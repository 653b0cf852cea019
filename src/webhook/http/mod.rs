//! HTTPS: connections, their limits, and the routes.

mod body;
mod certificate;
mod paced;
mod routes;
mod server;

pub(super) use certificate::Certificate;
pub(super) use routes::App;
pub(super) use server::Server;

#[allow(
    deprecated,
    reason = "ring lacks post-quantum key exchange, but builds anywhere"
)]
fn cryptography() -> rustls::crypto::CryptoProvider {
    rustls::crypto::ring::default_provider()
}
