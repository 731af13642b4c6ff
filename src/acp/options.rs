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
    overrides::{AcpOption, Setting},
    protocol::{DescribeSession, PatchSession},
};

/// The settings that ACP clients can change, with the thinking level first.
fn settings() -> impl Iterator<Item = (Setting, AcpOption)> {
    let others = Setting::ALL.iter().copied().filter(|setting| *setting != Setting::Thinking);
    let ordered = [Setting::Thinking].into_iter().chain(others);
    ordered.filter_map(|setting| Some((setting, setting.descriptor().acp?)))
}

fn category(setting: Setting) -> Category {
    match setting {
        Setting::Thinking => Category::ThoughtLevel,
        Setting::Model => Category::Model,
        _ => Category::ModelConfig,
    }
}

/// The options of `session`. Their values are the server's own ids and labels.
pub(super) async fn of(
    session: &SessionId,
    client: &mut Client,
) -> Result<Vec<SessionConfigOption>, Error> {
    let description = client.call(DescribeSession { key: session.to_string() }).await?;
    let has_fast_tier = description.session.offering.fast_tier;
    let shown = settings().filter(|(setting, _)| *setting != Setting::Fast || has_fast_tier);
    let options = shown.filter_map(|(setting, AcpOption { id, name })| {
        let current = &description.session.settings.get(setting.word())?.value;
        let choices = description.choices.get(setting.word()).filter(|_| !current.is_empty())?;
        let mut values: Vec<_> = choices
            .iter()
            .map(|choice| SessionConfigSelectOption::new(choice.id.clone(), &choice.label))
            .collect();
        // An owner may have named a model that the menu lacks.
        if choices.iter().all(|choice| choice.id != *current) {
            values.push(SessionConfigSelectOption::new(current.clone(), current));
        }
        Some(
            SessionConfigOption::select(id, name, current.clone(), values)
                .category(category(setting)),
        )
    });
    Ok(options.collect())
}

impl Bridge {
    pub(super) async fn set_option(
        &self,
        request: SetSessionConfigOptionRequest,
    ) -> Result<SetSessionConfigOptionResponse, Error> {
        let Some((setting, _)) = settings().find(|(_, option)| option.id == &*request.config_id.0)
        else {
            let ids: Vec<_> = settings().map(|(_, option)| option.id).collect();
            return Err(invalid(format!("the options are {}", ids.join(", "))));
        };
        let SessionConfigOptionValue::ValueId { value } = request.value else {
            return Err(invalid("the value must be one of the option's ids"));
        };
        let patch =
            PatchSession::new(request.session_id.to_string(), [(setting, value.to_string())]);
        let mut client = self.connect_to_session(&request.session_id).await?;
        client.call(patch).await?;
        Ok(SetSessionConfigOptionResponse::new(of(&request.session_id, &mut client).await?))
    }
}
