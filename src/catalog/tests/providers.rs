//! Keys and addresses.

use secrecy::ExposeSecret;

use super::*;

fn endpoint(name: &str, config: Value, env: &[(&str, &str)]) -> Result<Arc<Endpoint>, ConfigError> {
    let models = models_in(providers(json!({ name: config })), env)?;
    Ok(models.find(&format!("{name}/m"), Reach::Any).unwrap().endpoint.clone().unwrap())
}

#[test]
fn each_usual_variable_alone_gives_a_model_that_has_a_row() {
    for (name, vendor) in Vendor::all().filter(|(_, it)| !it.keyless && !it.needs_url()) {
        for variable in vendor.keys.iter().chain(&vendor.tokens) {
            let model =
                models_in(json!({}), &[(variable, "key")]).unwrap().default_model().unwrap();
            assert_eq!(model.id.provider, name);
            assert!(model.profile.offers().len() > 1, "{}", model.id);
            assert!(models_in(json!({}), &[(variable, " ")]).unwrap().default_model().is_none());
        }
    }
}

#[test]
fn a_provider_without_a_fixed_address_needs_its_url_too() {
    let key = ("AZURE_OPENAI_API_KEY", "key");
    for env in [&[key][..], &[key, ("AZURE_OPENAI_ENDPOINT", "not a URL")]] {
        assert!(models_in(json!({}), env).unwrap().default_model().is_none());
    }
    let env = [key, ("AZURE_OPENAI_ENDPOINT", "https://acme.example/")];
    let model = models_in(json!({}), &env).unwrap().default_model().unwrap();
    assert_eq!(model.endpoint.as_ref().unwrap().base, "https://acme.example/openai/v1");
    assert!(labels(&model).contains("xhigh"));
}

#[test]
fn a_later_providers_key_changes_no_default_that_the_config_had() {
    let default = |config, env| models_in(config, env).unwrap().default_model().unwrap();
    let env = [("GROQ_API_KEY", "key"), ("MINIMAX_API_KEY", "key")];
    assert_eq!(default(json!({}), &env).id.provider, "minimax");
    let named = json!({ "agents": { "defaults": { "models": { "ollama/qwen3": {} } } } });
    assert_eq!(default(named, &env[..1]).id.provider, "ollama");
}

#[test]
fn an_opaque_id_is_looked_up_by_its_name() {
    let arn = "arn:aws:bedrock:us-east-1:1:application-inference-profile/x";
    let models = json!([{ "id": arn, "name": "Claude Opus 4.7" }]);
    let config = providers(json!({ "amazon-bedrock": { "models": models } }));
    assert!(labels(&model_in(config, &format!("amazon-bedrock/{arn}"))).contains("xhigh"));
}

#[test]
fn the_config_beats_the_variables_and_a_key_loses_its_white_space() {
    let env = [("GEMINI_API_KEY", "gemini"), ("GOOGLE_API_KEY", "google\r\n")];
    for (config, expected) in [(json!({}), "google"), (json!({ "apiKey": " own\n" }), "own")] {
        let endpoint = endpoint("google", config, &env).unwrap();
        assert!(
            matches!(&endpoint.credential, Credential::Key(key) if key.expose_secret() == expected)
        );
    }
}

#[test]
fn an_address_is_read_as_people_copy_it() {
    for (written, expected) in [
        (" http://127.0.0.1:8080/v1/ ", "http://127.0.0.1:8080/v1"),
        ("http://127.0.0.1:8080/v1/chat/completions", "http://127.0.0.1:8080/v1"),
        ("HTTP://LocalHost/anthropic/v1/messages", "http://localhost/anthropic"),
    ] {
        assert_eq!(endpoint("own", json!({ "baseUrl": written }), &[]).unwrap().base, expected);
    }
    for written in [json!("localhost:8080"), json!("http://localhost/v1?key=canary"), Value::Null] {
        let error = endpoint("own", json!({ "baseUrl": written }), &[]).unwrap_err();
        assert_eq!(error.path, "models.providers.own.baseUrl");
        assert!(!error.problem.contains("canary"));
    }
}

#[test]
fn ollama_host_is_read_as_ollama_reads_it() {
    for (host, expected) in [
        ("localhost", "http://localhost:11434"),
        (":9000", "http://127.0.0.1:9000"),
        ("127.0.0.2:9000/", "http://127.0.0.2:9000"),
        ("[::1]", "http://[::1]:11434"),
        ("https://localhost", "https://localhost"),
    ] {
        assert_eq!(endpoint("ollama", json!({}), &[("OLLAMA_HOST", host)]).unwrap().base, expected);
    }
}

#[test]
fn bedrocks_region_comes_from_the_config_its_address_or_the_environment() {
    let env =
        [("AWS_ACCESS_KEY_ID", "a"), ("AWS_SECRET_ACCESS_KEY", "b"), ("AWS_REGION", "eu-west-1")];
    for (config, expected) in [
        (json!({}), "eu-west-1"),
        (json!({ "region": "us-west-2" }), "us-west-2"),
        (json!({ "baseUrl": "https://bedrock-runtime.ap-south-1.amazonaws.com" }), "ap-south-1"),
    ] {
        let endpoint = endpoint("amazon-bedrock", config, &env).unwrap();
        assert_eq!(endpoint.base, format!("https://bedrock-runtime.{expected}.amazonaws.com"));
        assert!(
            matches!(&endpoint.credential, Credential::Aws { region, .. } if region == expected)
        );
    }
}

#[test]
fn an_unknown_provider_is_told_from_the_known_ones_with_how_to_add_it() {
    let mut config = providers(json!({ "deepseek": {} }));
    config["agents"] = json!({ "defaults": { "model": "elsewhere/m" } });
    let problem = models_in(config, &[]).unwrap_err().problem;
    assert_eq!(problem.matches("deepseek").count(), 1, "{problem}");
    assert!(problem.contains("models.providers.<name>.baseUrl"), "{problem}");
}
