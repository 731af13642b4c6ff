//! Proxies and certificates, for every outgoing connection.

use crate::harness::*;

/// Sends both bots and the provider through the proxy at `url`.
fn behind(url: &str) -> Value {
    json!({
        "channels": {"telegram": {"proxy": url}, "discord": {"proxy": url, "streaming": "off"}},
        "models": {"providers": {"fake": {"proxy": url}}},
    })
}

fn assert_both_bots_answer(fixture: &Fixture) {
    for chat in [fixture.telegram.direct(7), fixture.discord.direct(7)] {
        assert_eq!(chat.ask("hi"), "ok");
    }
}

#[test]
fn a_proxy_key_carries_every_connection_of_its_bot_or_provider() {
    for (scheme, tunnel) in [("http", "CONNECT"), ("socks5", "SOCKS"), ("socks5h", "SOCKS")] {
        let (proxy, socket_host) = (Proxy::new(), Discord::new());
        let fixture = Fixture::new(behind(&proxy.url(scheme)));
        // The gateway gets a port of its own, which tells its connection from REST's.
        fixture.discord.gateway().change(|it| it.url = Some(socket_host.url().into()));
        let _daemon = fixture.start();
        socket_host.connected();
        assert_eq!(proxy.connections_to(socket_host.url()), [tunnel]);
        assert_eq!(fixture.telegram.direct(7).ask("hi"), "ok");
        for server in [fixture.telegram.url(), fixture.discord.url(), fixture.model.url()] {
            assert!(!proxy.connections_to(server).is_empty(), "{scheme} to {server}");
        }
    }
}

#[test]
fn a_proxy_key_applies_to_the_discovery_of_models() {
    let proxy = Proxy::new();
    let fixture =
        Fixture::new(json!({"models": {"providers": {"ollama": {"proxy": proxy.url("http")}}}}));
    fixture.run(&["models", "list"]);
    assert!(proxy.connections_to(fixture.model.url()).contains(&"GET".to_owned()));
}

#[test]
fn loopback_goes_direct_whatever_the_variables_say() {
    let proxy = Proxy::new();
    let mut fixture = Fixture::new(json!({"channels": {"discord": {"streaming": "off"}}}));
    fixture.env.remove("NO_PROXY");
    for variable in ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"] {
        fixture.set(variable, proxy.url("http"));
    }
    let daemon = fixture.start();
    assert_both_bots_answer(&fixture);
    fixture.run(&["status"]).ok();
    let gateway = daemon.address();
    for server in [fixture.telegram.url(), fixture.discord.url(), fixture.model.url(), &gateway] {
        assert_eq!(proxy.connections_to(server), [""; 0]);
    }
}

#[test]
fn doctor_blames_a_proxy_that_refuses_and_never_shows_its_password() {
    let proxy = Proxy::new();
    for scheme in ["http", "socks5h"] {
        let fixture = Fixture::new(behind(&proxy.url(scheme).replace("me:", "you:")));
        let Output { status, stdout, .. } = fixture.run(&["doctor"]);
        let line = stdout.lines().find(|line| line.contains("discord:")).unwrap();
        assert!(!status.success() && line.contains("proxy"), "{line}");
        assert_lacks(stdout, "canary");
    }
}

#[test]
fn a_bad_proxy_key_is_a_config_error_that_hides_the_address() {
    let bad = json!({"proxy": "ftp://me:canary@127.0.0.1:1"});
    for patch in
        [json!({"channels": {"discord": bad}}), json!({"models": {"providers": {"fake": bad}}})]
    {
        let error = Fixture::new(patch).run(&["config", "check"]).failed();
        assert_has(&error, "proxy: must be an http://");
    }
}

#[test]
#[ignore = "needs openssl"]
fn a_private_authority_is_trusted_only_through_ssl_cert_file_and_for_its_own_names() {
    let proxy = Proxy::new();
    let mut fixture = Fixture::new(behind(&proxy.url("http")));
    make_certificates(&fixture);
    let fronts = [fixture.telegram.url(), fixture.discord.url(), fixture.model.url()]
        .map(|url| TlsFront::new(url, &fixture.path("server.crt"), &fixture.path("server.key")));
    for (variable, front) in ["TELEGRAM_URL", "DISCORD_URL", "MODEL_URL"].iter().zip(&fronts) {
        fixture.set(variable, &front.url);
    }
    fixture.discord.gateway().change(|gateway| gateway.url = Some(fronts[1].url.clone()));
    assert_eq!(fixture.run(&["doctor"]).stdout.matches("UnknownIssuer").count(), 3);

    fixture.set("SSL_CERT_FILE", fixture.path("ca.crt").display());
    let daemon = fixture.start();
    assert_both_bots_answer(&fixture);
    drop(daemon);

    fixture.set("DISCORD_URL", fronts[1].url.replace("127.0.0.1", "localhost"));
    assert_has(fixture.run(&["doctor"]).stdout, "not valid for name");
}
