//! Reaching PostgreSQL: its URL, passwords, TLS and formats.

use futures_util::future::join_all;
use thinkd::store::postgres::PostgresStore;

use crate::postgres::{PASSWORD, Postgres, output};

async fn refusal(url: &str) -> String {
    let error = PostgresStore::open(url).await.err().expect("it is refused").to_string();
    assert!(!error.contains("horse"), "{error}");
    error
}

#[tokio::test]
async fn a_bad_url_is_explained_and_not_quoted() {
    for (url, fault) in [
        ("mysql://me:horse@127.0.0.1/db", "must be postgres://"),
        ("postgres://me:x@horse@127.0.0.1/db", "%40"),
        ("postgres://me:horse@127.0.0.1:port/db", "must be postgres://"),
        ("postgres://me@127.0.0.1/db?password=x&horse=1", "known options"),
        ("postgres://me:horse@127.0.0.1/db?sslmode=always", "sslmode must be"),
        ("postgres://me:horse@127.0.0.1/db?sslrootcert=no.pem", "sslrootcert"),
    ] {
        let error = refusal(url).await;
        assert!(error.contains(fault), "{url}: {error}");
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn replicas_may_start_together_but_not_on_a_newer_format() {
    let server = Postgres::start();
    let url = server.url();
    for opened in join_all((0..4).map(|_| PostgresStore::open(&url))).await {
        assert_eq!(opened.err(), None);
    }
    let wrong = url.replace(PASSWORD, "wr0ng-horse");
    assert!(refusal(&wrong).await.contains("password authentication failed"));
    server.sql("INSERT INTO thinkd_formats VALUES (2)");
    assert!(refusal(&url).await.contains("format 2, from a newer thinkd"));
}

#[tokio::test]
#[ignore = "needs PostgreSQL and openssl"]
async fn sslmode_checks_as_much_as_it_says() {
    let server = Postgres::start();
    let url = server.url();
    assert!(refusal(&format!("{url}?sslmode=require")).await.contains("does not support TLS"));
    for name in ["data/server", "other"] {
        let request = format!(
            "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=test \
             -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE \
             -keyout {name}.key -out {name}.crt"
        );
        output(server.command("openssl").args(request.split_whitespace()));
    }
    server.sql("ALTER SYSTEM SET ssl = on");
    server.crash();
    let only_tls = "hostssl all all 127.0.0.1/32 scram-sha-256\n";
    std::fs::write(server.folder().join("data/pg_hba.conf"), only_tls).unwrap();
    server.resume();

    let root = |name| format!("sslrootcert={}/{name}.crt", server.folder().display());
    let (own, other) = (root("data/server"), root("other"));
    let misnamed = url.replace("127.0.0.1", "localhost") + "?hostaddr=127.0.0.1";
    for url in [
        url.clone(),
        format!("{url}?sslmode=require&channel_binding=require"),
        format!("{url}?sslmode=verify-full&{own}"),
        format!("{misnamed}&sslmode=verify-ca&{own}"),
    ] {
        assert_eq!(PostgresStore::open(&url).await.err(), None, "{url}");
    }
    for (url, fault) in [
        (format!("{url}?sslmode=disable"), "no encryption"),
        (format!("{url}?sslmode=verify-full"), "certificate"),
        (format!("{url}?sslmode=verify-ca&{other}"), "certificate"),
        (format!("{url}?sslmode=require&{other}"), "certificate"),
        (format!("{misnamed}&sslmode=verify-full&{own}"), "not valid for name"),
    ] {
        let error = refusal(&url).await;
        assert!(error.contains(fault), "{url}: {error}");
    }
}
