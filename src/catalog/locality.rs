//! Whether a model may run on the user's own machines.

use url::{Host, Url};

use super::{Model, Vendor, config::Api};

impl Model {
    /// Whether its server may be the user's own. Only HTTPS to a public name rules that
    /// out, and not even that for a kind of server that people run themselves.
    pub(crate) fn may_be_local(&self) -> bool {
        let Some(endpoint) = &self.endpoint else { return false };
        endpoint.api == Api::Ollama
            || Vendor::named(&self.id.provider).is_some_and(|vendor| vendor.keyless)
            || !is_public(&endpoint.base)
    }
}

fn is_public(base: &str) -> bool {
    const PRIVATE_DOMAINS: [&str; 6] =
        [".localhost", ".local", ".lan", ".internal", ".home.arpa", ".ts.net"];
    let url = Url::parse(base).ok().filter(|url| url.scheme() == "https");
    // Hosted services have names, so an address counts as the user's own.
    matches!(url.as_ref().and_then(Url::host), Some(Host::Domain(name))
        if name.contains('.') && !PRIVATE_DOMAINS.iter().any(|end| name.ends_with(end)))
}
