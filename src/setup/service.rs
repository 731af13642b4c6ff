//! A systemd user service that runs the daemon as this shell would.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use crate::{catalog::Vendor, config::LoadContext, daemon};

/// Variables that the daemon or its libraries read, beside those of bots and providers.
const OTHER_VARIABLES: [&str; 17] = [
    "THINKD_LOG",
    "AWS_ACCESS_KEY_ID",
    "AWS_SECRET_ACCESS_KEY",
    "AWS_SESSION_TOKEN",
    "AWS_REGION",
    "AWS_DEFAULT_REGION",
    "ALL_PROXY",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "NO_PROXY",
    "all_proxy",
    "http_proxy",
    "https_proxy",
    "no_proxy",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "TZ",
];

/// The files of the service.
pub struct Service {
    pub unit_file: PathBuf,
    /// The unit, which holds no secret.
    pub unit: String,
    pub variables_file: PathBuf,
    /// The variables of this environment that the daemon uses, with their values.
    pub variables: Vec<(String, String)>,
}

impl Service {
    /// The service that runs `program` in `load_context`.
    pub fn new(program: &Path, load_context: &LoadContext) -> anyhow::Result<Self> {
        let folder = daemon::config_folder().context("there is no home folder")?;
        let variables_file = folder.join("thinkd.env");
        let search_path = load_context.environment.get("PATH").map(PathBuf::from);
        let mut settings = vec![quoted("THINKD_STATE_DIR=", &load_context.state)?];
        for (name, value) in [("THINKD_CONFIG=", &load_context.file), ("PATH=", &search_path)] {
            settings.extend(value.as_deref().map(|value| quoted(name, value)).transpose()?);
        }
        let (_, template) =
            include_str!("../../config/thinkd.service").split_once('\n').unwrap_or_default();
        let unit = template
            .replace("{program}", &quoted("", program)?)
            .replace("{settings}", &settings.join(" "))
            .replace("{variables}", &literal(&variables_file)?);
        let unit_file = folder.with_file_name("systemd").join("user/thinkd.service");
        Ok(Self { unit_file, unit, variables_file, variables: variables(load_context)? })
    }

    /// The variables, as systemd's `EnvironmentFile` takes them.
    pub fn variables_text(&self) -> String {
        let line = |(name, value): &(String, String)| {
            let escape = |text: String, c| text.replace(c, &format!("\\{c}"));
            format!(
                "{name}=\"{}\"\n",
                ['\\', '"', '$', '`'].into_iter().fold(value.clone(), escape)
            )
        };
        self.variables.iter().map(line).collect()
    }
}

fn variables(load_context: &LoadContext) -> anyhow::Result<Vec<(String, String)>> {
    let config = load_context.file.as_deref().map(crate::config::ConfigFile::parse).transpose()?;
    let config = config.unwrap_or_default().to_string();
    let used = |name: &String| {
        let of_vendor = |vendor: &Vendor| {
            vendor
                .keys
                .iter()
                .chain(&vendor.tokens)
                .chain(&vendor.url_variable)
                .any(|key| key == name)
        };
        config.contains(&format!("${{{name}}}"))
            || OTHER_VARIABLES.iter().any(|other| other.eq_ignore_ascii_case(name))
            || load_context.platforms.iter().any(|platform| platform.token_variable == name)
            || Vendor::all().any(|(_, vendor)| of_vendor(vendor))
    };
    Ok(load_context.environment.clone().into_iter().filter(|(name, _)| used(name)).collect())
}

/// `path`, with `%` escaped so that systemd does not read it as a specifier.
fn literal(path: &Path) -> anyhow::Result<String> {
    let text = path.to_str().unwrap_or("\0");
    ensure!(!text.contains(char::is_control), "a unit cannot name {}", path.display());
    Ok(text.replace('%', "%%"))
}

/// `prefix` and `path` as one word of a unit.
fn quoted(prefix: &str, path: &Path) -> anyhow::Result<String> {
    Ok(format!("\"{prefix}{}\"", literal(path)?.replace('\\', "\\\\").replace('"', "\\\"")))
}
