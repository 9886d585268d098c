//! How Proviso calls other servers.

use std::time::Duration;

use ureq::Agent;
use ureq::config::ConfigBuilder;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::AgentScope;

/// It trusts the machine's own certificates, a company's included.
pub fn client(timeout: Duration) -> ConfigBuilder<AgentScope> {
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build();
    Agent::config_builder().tls_config(tls).timeout_global(Some(timeout))
}

/// For requests that carry a secret, which a redirect would take to a host that nobody named. Any status is a reply.
pub fn confiding_client(timeout: Duration) -> ConfigBuilder<AgentScope> {
    client(timeout).http_status_as_error(false).max_redirects(0)
}
