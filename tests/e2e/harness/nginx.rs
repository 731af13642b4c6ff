//! A real nginx that serves a fake over TLS and HTTP/2, and the certificates for it.

use std::{
    fs,
    net::{TcpListener, TcpStream},
    path::PathBuf,
    process::{Child, Stdio},
};

use rustix::process::{Pid, Signal, kill_process};

use super::{Fixture, Output, eventually};

/// Writes `ca.crt`, and `server.crt` and `server.key` for 127.0.0.1, into the fixture's folder.
pub(crate) fn make_certificates(fixture: &Fixture) {
    let new_key = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256";
    let leaf = "-subj /CN=server -CA ca.crt -CAkey ca.key -addext subjectAltName=IP:127.0.0.1 \
        -addext basicConstraints=CA:FALSE -keyout server.key -out server.crt";
    for rest in ["-subj /CN=authority -keyout ca.key -out ca.crt", leaf] {
        let arguments: Vec<_> = new_key.split(' ').chain(rest.split(' ')).collect();
        Output::of(fixture.command("openssl", &arguments), "").ok();
    }
}

pub(crate) struct Nginx {
    /// `https://127.0.0.1:<port>`.
    pub(crate) url: String,
    log: PathBuf,
    process: Child,
}

/// A request that nginx has finished.
#[derive(Debug)]
pub(crate) struct Served {
    pub(crate) connection: u64,
    pub(crate) is_http2: bool,
    pub(crate) path: String,
}

impl Nginx {
    /// `directives` go into its `server` block. It needs [`make_certificates`].
    pub(crate) fn start(fixture: &Fixture, fake: &str, directives: &str) -> Self {
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let name = format!("nginx-{}", address.port());
        let folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
        let folders = folders.map(|kind| format!("{kind}_temp_path {name}-{kind};")).concat();
        let config = format!(
            "daemon off; master_process off; pid {name}.pid; events {{}}
            http {{
                {folders} log_format short '$connection $server_protocol $uri';
                server {{
                    listen {address} ssl http2; access_log {name}.log short; {directives}
                    ssl_certificate server.crt; ssl_certificate_key server.key;
                    location / {{ proxy_pass {fake}; proxy_http_version 1.1; proxy_buffering off; }}
                }}
            }}"
        );
        let (config, root) = (fixture.write(format!("{name}.conf"), config), fixture.path(""));
        let mut command = fixture.command("/usr/sbin/nginx", &["-e", "stderr"]);
        command.arg("-p").arg(root).arg("-c").arg(config).stderr(Stdio::null());
        let log = fixture.path(format!("{name}.log"));
        let nginx =
            Self { url: format!("https://{address}"), log, process: command.spawn().unwrap() };
        eventually("nginx listens", || TcpStream::connect(address).ok());
        nginx
    }

    pub(crate) fn served(&self) -> Vec<Served> {
        let parse = |line: &str| {
            let [connection, protocol, path] = line.split(' ').collect::<Vec<_>>()[..] else {
                return None;
            };
            let is_http2 = protocol == "HTTP/2.0";
            Some(Served { connection: connection.parse().ok()?, is_http2, path: path.into() })
        };
        fs::read_to_string(&self.log).unwrap().lines().filter_map(parse).collect()
    }

    pub(crate) fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.process), signal).unwrap();
    }
}

impl Drop for Nginx {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}
