//! A session's settings, as ACP's config options.

use agent_client_protocol::{
    Error,
    v1::schema::{
        SessionConfigOption, SessionConfigOptionCategory as Category, SessionConfigOptionValue,
        SessionConfigSelectOption, SessionId, SetSessionConfigOptionRequest,
        SetSessionConfigOptionResponse,
    },
};

use super::{Bridge, invalid};
use crate::{
    client::Client,
    protocol::{DescribeSession, OverrideValue, PatchSession},
};

/// The options of `session`. Their values are the server's own ids and labels.
pub(super) async fn of(
    session: &SessionId,
    client: &mut Client,
) -> Result<Vec<SessionConfigOption>, Error> {
    let description = client.call(DescribeSession { key: session.to_string() }).await?;
    let mut settings = vec![
        ("thought_level", "Thinking", "think", Category::ThoughtLevel),
        ("model", "Model", "model", Category::Model),
    ];
    if description.session.offering.fast_tier {
        settings.push(("fast_mode", "Fast mode", "fast", Category::ModelConfig));
    }
    let options = settings.into_iter().filter_map(|(id, name, setting, category)| {
        let current = &description.session.settings.get(setting)?.value;
        let choices = description.choices.get(setting).filter(|_| !current.is_empty())?;
        let mut values: Vec<_> = choices
            .iter()
            .map(|choice| SessionConfigSelectOption::new(choice.id.clone(), &choice.label))
            .collect();
        // An owner may have named a model that the menu lacks.
        if choices.iter().all(|choice| choice.id != *current) {
            values.push(SessionConfigSelectOption::new(current.clone(), current));
        }
        Some(SessionConfigOption::select(id, name, current.clone(), values).category(category))
    });
    Ok(options.collect())
}

impl Bridge {
    pub(super) async fn set_option(
        &self,
        request: SetSessionConfigOptionRequest,
    ) -> Result<SetSessionConfigOptionResponse, Error> {
        let mut patch = PatchSession { key: request.session_id.to_string(), ..Default::default() };
        let field = match &*request.config_id.0 {
            "thought_level" => &mut patch.thinking_level,
            "model" => &mut patch.model,
            "fast_mode" => &mut patch.fast_mode,
            _ => return Err(invalid("the options are thought_level, model and fast_mode")),
        };
        let SessionConfigOptionValue::ValueId { value } = request.value else {
            return Err(invalid("the value must be one of the option's ids"));
        };
        *field = Some(Some(OverrideValue::Text(value.to_string())));
        let mut client = self.connect().await?;
        client.call(patch).await?;
        Ok(SetSessionConfigOptionResponse::new(of(&request.session_id, &mut client).await?))
    }
}
