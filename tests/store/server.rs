//! Connecting to PostgreSQL: URLs, passwords, TLS, formats, the pool, and how errors are
//! classified.

use futures_util::future::join_all;
use thinkd::store::Store;
use thinkd::store::postgres::PostgresStore;

use crate::helpers::*;
use crate::postgres::{PASSWORD, Postgres, output};

/// The message for a URL that must be refused as invalid.
async fn open_error(url: &str) -> String {
    let error = invalid(PostgresStore::open(url).await.err().expect("it is refused"));
    assert!(!error.contains("horse"), "{error}");
    error
}

#[tokio::test]
async fn a_bad_url_is_explained_and_not_quoted() {
    for (url, expected) in [
        ("mysql://me:horse@127.0.0.1/db", "must be postgres://"),
        ("postgres://me:x@horse@127.0.0.1/db", "%40"),
        ("postgres://me:horse@127.0.0.1:port/db", "must be postgres://"),
        ("postgres://me@127.0.0.1/db?password=x&horse=1", "known options"),
        ("postgres://me:horse@127.0.0.1/db?sslmode=always", "sslmode must be"),
        ("postgres://me:horse@127.0.0.1/db?sslrootcert=no.pem", "sslrootcert"),
    ] {
        let error = open_error(url).await;
        assert!(error.contains(expected), "{url}: {error}");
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
    assert!(open_error(&wrong).await.contains("password authentication failed"));
    assert!(open_error(&url.replace(&format!(":{PASSWORD}"), "")).await.contains("password"));
    assert!(open_error(&format!("{url}_other")).await.contains("does not exist"));
    server.sql("INSERT INTO thinkd_formats VALUES (3)");
    assert!(open_error(&url).await.contains("format 3, from a newer thinkd"));
}

#[tokio::test]
#[ignore = "needs PostgreSQL and openssl"]
async fn sslmode_checks_as_much_as_it_says() {
    let server = Postgres::start();
    let url = server.url();
    assert!(open_error(&format!("{url}?sslmode=require")).await.contains("does not support TLS"));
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
    for (url, expected) in [
        (format!("{url}?sslmode=disable"), "no encryption"),
        (format!("{url}?sslmode=verify-full"), "certificate"),
        (format!("{url}?sslmode=verify-ca&{other}"), "certificate"),
        (format!("{url}?sslmode=require&{other}"), "certificate"),
        (format!("{misnamed}&sslmode=verify-full&{own}"), "not valid for name"),
    ] {
        let error = open_error(&url).await;
        assert!(error.contains(expected), "{url}: {error}");
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn altered_tables_are_corruption_and_a_stopped_server_is_an_outage() {
    let server = Postgres::start();
    let store = PostgresStore::open(&server.url()).await.unwrap();
    server.sql(
        r"ALTER TABLE thinkd_values ALTER value DROP NOT NULL;
        INSERT INTO thinkd_values VALUES ('null', NULL), ('bad\377', '');
        DROP TABLE thinkd_seen",
    );
    corrupt(store.get("null").await.unwrap_err());
    corrupt(store.value_after("").await.unwrap_err());
    corrupt(store.seen("id").await.unwrap_err());
    server.crash();
    unavailable(PostgresStore::open(&server.url()).await.err().expect("the server is down"));
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn a_connection_is_reused_after_a_success_but_not_after_a_cancelled_call() {
    let server = Postgres::start();
    let store = PostgresStore::open(&server.url()).await.unwrap();
    // These views make `get` describe the connection that it runs on, and make `seen` block.
    server.sql(
        "DROP TABLE thinkd_values;
        CREATE VIEW thinkd_values (key, value) AS
        SELECT 'pid'::bytea, pg_backend_pid()::text::bytea
        UNION ALL SELECT 'lock_timeout', current_setting('lock_timeout')::bytea;
        DROP TABLE thinkd_seen;
        CREATE VIEW thinkd_seen (id) AS SELECT pg_sleep(3600)::text::bytea",
    );
    let first = store.get("pid").await.unwrap();
    assert_eq!(store.get("pid").await.unwrap(), first);
    assert_eq!(store.get("lock_timeout").await, Ok(Some("10s".into())));

    let sleeping = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'";
    tokio::select! {
        result = store.seen("id") => panic!("the call did not block: {result:?}"),
        () = wait_until(|| server.sql(sleeping) == "1") => {}
    }
    assert_ne!(store.get("pid").await.unwrap(), first);
}
