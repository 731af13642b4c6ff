//! The turns of a schedule: an errand, and the relay of what it said.

use super::{Ending, Run, close::said};
use crate::{
    conversation::{Entry, History, Question, Reply},
    present::commands,
    session::{Errand, Relay, Report, Task},
    store::StoreError,
};

impl Run<'_> {
    pub(super) fn errand(&self) -> Option<&Errand> {
        if let Task::Errand(errand) = &self.queued.task { Some(errand) } else { None }
    }

    pub(super) fn errand_question(&self, errand: &Errand) -> Question {
        let context = [self.heading()].into_iter().chain(errand.context.clone()).collect();
        Question { context, text: errand.text.clone(), parts: Vec::new() }
    }

    pub(super) async fn errand_history(&self, errand: &Errand) -> Result<History, StoreError> {
        let Some(recipient) = errand.recipient.as_ref().filter(|_| errand.reads_history) else {
            return Ok(History::default());
        };
        let view = self.live.engine.view(&recipient.session).await?;
        self.live.engine.history(&view.key, &view.session).await
    }

    pub(super) fn report_key(&self) -> String {
        format!("{}{}", Report::PREFIX, self.queued.run)
    }

    pub(super) fn report_on(&self, errand: &Errand, ending: &Ending, steps: &[Entry]) -> Report {
        let (text, reasoning) = said(steps);
        let (answer, ran) = match ending {
            Ending::Answered(answer) => {
                (Ok(text), Some((answer.model.id.to_string(), answer.level)))
            }
            Ending::Failed(cause) => (Err(cause.to_string()), None),
            _ => (Err(commands::stopped(0)), None),
        };
        let tokens = self.tally.lock().usage.total();
        Report { recipient: errand.recipient.clone(), answer, reasoning, ran, tokens }
    }

    /// Ends a turn that only passes words on.
    pub(super) fn pass_on(&self, relay: &Relay, steps: &mut Vec<Entry>) -> Ending {
        match relay.clone() {
            Relay::Notice(text) => Ending::Done(text.into()),
            Relay::Said { occasion, text, reasoning } => {
                let question =
                    Question { context: vec![self.heading(), occasion], ..Question::default() };
                let reply = Reply { text: text.clone(), ..Reply::default() };
                *steps = vec![Entry::Question(question), Entry::Reply(reply)];
                Ending::Relayed(text, reasoning)
            }
        }
    }
}
