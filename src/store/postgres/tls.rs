//! Implements `sslmode` and `sslrootcert` as libpq does. tokio-postgres does not verify
//! certificates.

use rustls::RootCertStore;
use rustls::pki_types::{CertificateDer, pem::PemObject};
use thinkd_channel::net::{Trust, tls_config};
use tokio_postgres::config::SslMode;
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::store::StoreError;

#[derive(Default)]
pub(super) struct TlsOptions {
    mode: Option<String>,
    roots: Option<String>,
}

impl TlsOptions {
    /// Returns the URL without the TLS options, and those options.
    pub(super) fn split_from_url(url: &str) -> (String, Self) {
        let mut options = Self::default();
        let host = url.find('@').unwrap_or(0);
        let Some(mark) = url[host..].find('?') else { return (url.to_owned(), options) };
        let (start, query) = url.split_at(host + mark + 1);
        let mut others = Vec::new();
        for pair in query.split('&') {
            match url::form_urlencoded::parse(pair.replace('+', "%2B").as_bytes()).next() {
                Some((key, value)) if key == "sslmode" => options.mode = Some(value.into()),
                Some((key, value)) if key == "sslrootcert" => options.roots = Some(value.into()),
                _ => others.push(pair),
            }
        }
        (start.to_owned() + &others.join("&"), options)
    }

    pub(super) fn connector(&self) -> Result<(SslMode, MakeRustlsConnect), StoreError> {
        let system = self.roots.as_deref() == Some("system");
        let file = self.roots.as_deref().filter(|_| !system);
        let name = self.mode.as_deref().unwrap_or(if system { "verify-full" } else { "prefer" });
        let mode = match name {
            "disable" => SslMode::Disable,
            "allow" | "prefer" => SslMode::Prefer,
            "require" | "verify-ca" | "verify-full" => SslMode::Require,
            _ => {
                return Err(StoreError::Invalid(
                    "sslmode must be disable, allow, prefer, require, verify-ca or verify-full"
                        .into(),
                ));
            }
        };
        let trust = match file {
            Some(file) => {
                Trust::Roots { roots: read_roots(file)?, check_name: name == "verify-full" }
            }
            // Anyone can get a certificate from a public authority, so even `verify-ca` checks the
            // host name.
            None if system || name.starts_with("verify") => Trust::System,
            None => Trust::Anyone,
        };
        let mut config = tls_config(trust)
            .map_err(|error| StoreError::Invalid(format!("TLS cannot be set up: {error}")))?;
        config.alpn_protocols = vec![b"postgresql".to_vec()];
        Ok((mode, MakeRustlsConnect::new(config)))
    }
}

fn read_roots(file: &str) -> Result<RootCertStore, StoreError> {
    let unusable =
        |why: String| StoreError::Invalid(format!("the file in sslrootcert cannot be used: {why}"));
    let certificates =
        CertificateDer::pem_file_iter(file).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(certificates.map_err(|error| unusable(error.to_string()))?);
    if roots.is_empty() {
        return Err(unusable("it holds no certificate".into()));
    }
    Ok(roots)
}
