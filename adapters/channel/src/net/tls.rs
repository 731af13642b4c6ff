//! Which certificates a TLS connection accepts.

use std::sync::{Arc, LazyLock};

use rustls::{
    ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme,
    client::{
        danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
        verify_server_cert_signed_by_trust_anchor, verify_server_name,
    },
    crypto::{self, WebPkiSupportedAlgorithms},
    pki_types::{CertificateDer, ServerName, UnixTime},
    server::ParsedCertificate,
};

/// Mozilla's roots, which are built in, and the system's. `SSL_CERT_FILE` and `SSL_CERT_DIR` take
/// the place of the system's. The files are read on the first call.
fn trusted_roots() -> &'static RootCertStore {
    static ROOTS: LazyLock<RootCertStore> = LazyLock::new(|| {
        let system = rustls_native_certs::load_native_certs();
        for error in system.errors {
            tracing::warn!("cannot read trusted certificates: {error}");
        }
        let mut roots = RootCertStore { roots: webpki_roots::TLS_SERVER_ROOTS.to_vec() };
        roots.add_parsable_certificates(system.certs);
        roots
    });
    &ROOTS
}

/// Which certificates a connection accepts.
#[derive(Debug, Default)]
pub enum Trust {
    /// Those that a public authority, or one of the system's, has issued for the host.
    #[default]
    System,
    /// Those that one of these `roots` has issued. With `check_name`, they must name the host.
    Roots { roots: RootCertStore, check_name: bool },
    /// All of them, so the connection is encrypted but the server is not authenticated.
    Anyone,
}

/// The settings of a TLS client.
pub fn tls_config(trust: Trust) -> Result<ClientConfig, Error> {
    #[expect(deprecated, reason = "ring is the one provider of the whole daemon")]
    let provider = crypto::ring::default_provider();
    let verifier = Verifier { trust, algorithms: provider.signature_verification_algorithms };
    Ok(ClientConfig::builder_with_provider(Arc::new(provider))
        .with_safe_default_protocol_versions()?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier))
        .with_no_client_auth())
}

/// Makes those of rustls's checks that `trust` asks for. rustls's own verifier needs the roots when
/// a client is built, whereas this one loads the system's at the first handshake.
#[derive(Debug)]
struct Verifier {
    trust: Trust,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        end_entity: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        server_name: &ServerName<'_>,
        _ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let (roots, check_name) = match &self.trust {
            Trust::System => (trusted_roots(), true),
            Trust::Roots { roots, check_name } => (roots, *check_name),
            Trust::Anyone => return Ok(ServerCertVerified::assertion()),
        };
        let (parsed, algorithms) = (ParsedCertificate::try_from(end_entity)?, self.algorithms.all);
        verify_server_cert_signed_by_trust_anchor(&parsed, roots, intermediates, now, algorithms)?;
        if check_name {
            verify_server_name(&parsed, server_name)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        crypto::verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
