//! Imports go down the layers of `ARCHITECTURE.md` only, and files stay small.
#![allow(clippy::unwrap_used, reason = "a failed step fails its test")]

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

/// The modules of each layer, from the bottom up.
const LAYERS: [&str; 5] = [
    "access budget catalog code config conversation directive encoding keyword level money overrides protocol present session settings tags text time",
    "agent approvals clock documents images open_files parser_process people provider store usage",
    "engine",
    "acp client gateway scheduler",
    "cli daemon lib main setup",
];
const RULES: usize = 0;
const WIRING: usize = 4;
const MAX_LINES: usize = 400;

/// A file of the product, without its comments and its tests.
struct Source {
    path: PathBuf,
    module: String,
    code: String,
}

impl Source {
    fn all() -> Vec<Self> {
        let is_test =
            |path: &Path| path.iter().any(|part| part.to_str().unwrap().starts_with("test"));
        let sources =
            files("src").into_iter().filter(|path| has_ending(path, &["rs"]) && !is_test(path));
        sources.map(Self::read).collect()
    }

    fn read(path: PathBuf) -> Self {
        let text = fs::read_to_string(&path).unwrap();
        let product = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let code = product.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
        let module = path.iter().nth(1).unwrap().to_str().unwrap().trim_end_matches(".rs").into();
        Self { path, module, code }
    }

    fn layer(&self) -> usize {
        layer(&self.module).unwrap_or_else(|| panic!("{} is in no layer", self.module))
    }

    /// Fails if the code names any of `words`.
    fn assert_never_names(&self, words: &[&str]) {
        let named = words.iter().find(|word| self.code.contains(**word));
        assert_eq!(named, None, "in {}", self.path.display());
    }
}

fn layer(module: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| layer.split(' ').any(|name| name == module))
}

/// The first part of each path that starts at `crate`.
fn imports(code: &str) -> Vec<&str> {
    let mut names = Vec::new();
    for rest in code.split("crate::").skip(1) {
        let mut depth = 0;
        names.extend(first_word(rest));
        for (at, sign) in rest.char_indices() {
            depth += i32::from(sign == '{') - i32::from(sign == '}');
            match (depth, sign) {
                (0, _) => break,
                (1, '{' | ',') => names.extend(first_word(&rest[at + 1..])),
                _ => {}
            }
        }
    }
    names
}

fn first_word(code: &str) -> Option<&str> {
    let mut words = code.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_');
    words.next().filter(|word| !word.is_empty())
}

fn files(path: impl AsRef<Path>) -> Vec<PathBuf> {
    let path = path.as_ref();
    match fs::read_dir(path) {
        _ if path.ends_with("node_modules") => Vec::new(),
        Ok(entries) => entries.flat_map(|entry| files(entry.unwrap().path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

fn has_ending(path: &Path, endings: &[&str]) -> bool {
    path.extension().is_some_and(|own| endings.iter().any(|ending| own == *ending))
}

/// Which modules each module imports.
type ImportGraph = BTreeMap<String, BTreeSet<String>>;

fn import_graph(sources: &[Source]) -> ImportGraph {
    let mut graph = ImportGraph::new();
    for source in sources {
        let others = imports(&source.code).into_iter().filter(|name| *name != source.module);
        graph.entry(source.module.clone()).or_default().extend(others.map(String::from));
    }
    graph
}

/// Returns the modules that are on an import cycle.
fn modules_in_cycles(graph: &ImportGraph) -> Vec<&str> {
    let reaches_itself = |start: &&String| {
        let mut seen = BTreeSet::new();
        let mut pending = Vec::from_iter(&graph[*start]);
        while let Some(module) = pending.pop() {
            if seen.insert(module) {
                pending.extend(graph.get(module).into_iter().flatten());
            }
        }
        seen.contains(*start)
    };
    graph.keys().filter(reaches_itself).map(String::as_str).collect()
}

#[test]
fn an_indirect_cycle_is_found_without_the_modules_beside_it() {
    let sources = [("a", "b"), ("b", "{c, e}"), ("c", "a"), ("d", "a"), ("e", "e")].map(
        |(module, import)| Source {
            path: PathBuf::new(),
            module: module.into(),
            code: format!("use crate::{import};"),
        },
    );
    assert_eq!(modules_in_cycles(&import_graph(&sources)), ["a", "b", "c"]);
}

#[test]
fn top_level_modules_have_no_import_cycle() {
    let graph = import_graph(&Source::all());
    assert_eq!(modules_in_cycles(&graph), [""; 0]);
}

#[test]
fn imports_are_found_in_every_form() {
    let code = "use crate::{a::{x, y}, b, c::z,}; use crate::d::{e, f}; crate::g::h(i, j)";
    assert_eq!(imports(code), ["a", "b", "c", "d", "g"]);
}

#[test]
fn no_module_imports_from_a_layer_above_its_own() {
    for source in Source::all() {
        for import in imports(&source.code) {
            let path = source.path.display();
            assert!(layer(import) <= Some(source.layer()), "{path} imports {import}");
        }
    }
}

#[test]
fn the_agent_never_reads_sessions_and_clients_know_no_engine() {
    for source in Source::all() {
        let unknown: &[&str] = match source.module.as_str() {
            "agent" | "provider" => &["session"],
            "acp" | "client" => &["agent", "engine", "gateway", "provider", "scheduler", "store"],
            _ => &[],
        };
        let known = imports(&source.code).into_iter().find(|name| unknown.contains(name));
        assert_eq!(known, None, "in {}", source.path.display());
    }
}

#[test]
fn the_rules_have_no_async_code_and_no_clock() {
    for source in Source::all().iter().filter(|source| source.layer() == RULES) {
        source.assert_never_names(&["async fn", ".await", "tokio::", "::now()"]);
    }
}

#[test]
fn only_the_wiring_names_an_adapter_or_a_store_backend() {
    for source in Source::all().iter().filter(|source| source.layer() != WIRING) {
        source.assert_never_names(&["thinkd_telegram", "thinkd_discord"]);
        if source.module != "store" {
            source.assert_never_names(&["SledStore", "PostgresStore", "sled::", "postgres::"]);
        }
    }
}

#[test]
fn only_the_list_of_adapters_and_the_import_name_a_platform() {
    let folders = fs::read_dir("adapters").unwrap();
    let names = folders.map(|folder| folder.unwrap().file_name().into_string().unwrap());
    let platforms: Vec<_> = names.filter(|name| name != "channel").collect();
    let mut naming = Source::all();
    naming.retain(|source| platforms.iter().any(|name| source.code.to_lowercase().contains(name)));
    let mut paths: Vec<_> = naming.iter().map(|source| source.path.to_str().unwrap()).collect();
    paths.sort_unstable();
    // OpenClaw has spellings of its own for these platforms' ids.
    assert_eq!(paths, ["src/daemon/platforms.rs", "src/setup/openclaw/ids.rs"]);
}

#[test]
fn no_adapter_has_an_import_cycle() {
    for folder in fs::read_dir("adapters").unwrap() {
        let sources = files(folder.unwrap().path().join("src"));
        let mut edges = Vec::new();
        for path in sources.into_iter().filter(|path| !path.ends_with("tests.rs")) {
            let module = Path::new(path.iter().nth(3).unwrap()).with_extension("");
            let module = module.to_str().unwrap().to_owned();
            let code = Source::read(path).code;
            edges.extend(imports(&code).into_iter().map(|to| (module.clone(), to.to_owned())));
        }
        // An import of a module that has no imports left is in no cycle.
        while let Some(index) =
            edges.iter().position(|(_, to)| edges.iter().all(|(from, _)| from != to))
        {
            edges.swap_remove(index);
        }
        assert!(edges.is_empty(), "these imports are in a cycle or lead to one: {edges:?}");
    }
}

#[test]
fn adapters_depend_on_nothing_of_ours_but_the_contract() {
    for manifest in files("adapters").into_iter().filter(|path| path.ends_with("Cargo.toml")) {
        let text = fs::read_to_string(&manifest).unwrap();
        let ours = text.lines().filter(|line| line.starts_with("thinkd"));
        assert!(ours.into_iter().all(|line| line.starts_with("thinkd-channel")), "{manifest:?}");
    }
}

#[test]
fn no_source_file_is_long() {
    let folders =
        [".ci", "adapters", "benches", "examples", "fuzz/fuzz_targets", "src", "tests", "web"];
    let is_vendored =
        |path: &Path| ["web/markdown-it.js", "web/highlight.js"].iter().any(|it| path == *it);
    let sources = folders.into_iter().flat_map(files);
    let long: Vec<_> = sources
        .filter(|path| {
            has_ending(path, &["rs", "js", "mjs", "css", "py", "sql"]) && !is_vendored(path)
        })
        .filter(|path| fs::read_to_string(path).unwrap().lines().count() > MAX_LINES)
        .collect();
    assert!(long.is_empty(), "over {MAX_LINES} lines: {long:?}");
}
