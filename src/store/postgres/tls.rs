//! Implements `sslmode` and `sslrootcert` as libpq does. tokio-postgres does not verify
//! certificates.

use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{self, WebPkiSupportedAlgorithms};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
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
        let roots = match file {
            Some(file) => Some(read_roots(file)?),
            None => (system || name.starts_with("verify"))
                .then(|| thinkd_channel::net::trusted_roots().clone()),
        };
        #[expect(deprecated, reason = "ring is the one provider of the whole daemon")]
        let provider = crypto::ring::default_provider();
        // Anyone can get a certificate from a public authority, so with public roots the host name
        // must be checked too.
        let check_name = name == "verify-full" || file.is_none();
        let verifier = CertificateVerifier {
            roots,
            check_name,
            algorithms: provider.signature_verification_algorithms,
        };
        let mut config = ClientConfig::builder_with_provider(Arc::new(provider))
            .with_safe_default_protocol_versions()
            .map_err(|error| StoreError::Invalid(format!("TLS cannot be set up: {error}")))?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(verifier))
            .with_no_client_auth();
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

/// Checks as much of the server's certificate as the mode asks for.
#[derive(Debug)]
struct CertificateVerifier {
    /// Without roots, the connection is encrypted but the server is not authenticated.
    roots: Option<RootCertStore>,
    /// Whether the certificate must also name the host.
    check_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for CertificateVerifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        host: &ServerName<'_>,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        if let Some(roots) = &self.roots {
            let parsed = ParsedCertificate::try_from(certificate)?;
            let algorithms = self.algorithms.all;
            verify_server_cert_signed_by_trust_anchor(&parsed, roots, chain, now, algorithms)?;
            if self.check_name {
                verify_server_name(&parsed, host)?;
            }
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
