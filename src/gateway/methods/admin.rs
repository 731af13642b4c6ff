//! Invite links, pairing and command approvals.

use crate::{
    engine::Engine,
    people,
    protocol::{
        ACK, Ack, ApprovalInfo, ApprovalList, BotLinks, DecideApproval, GatewayError, Links,
        PairedPerson, PairingList, PairingRequestInfo, StandingApprovalInfo, StandingApprovalList,
    },
};

/// The links for becoming the owner and for adding each bot to a server.
pub async fn links(engine: &Engine) -> Result<Links, GatewayError> {
    let owner_code = engine.people.owners.code(&engine.config.snapshot().config).await?;
    let snapshot = engine.config.snapshot();
    let bots = snapshot.bots.iter().map(|bot| {
        let identity = bot.identity().borrow().clone();
        let name = identity.as_ref().map(|identity| identity.name.clone());
        let identity = identity.unwrap_or_default();
        BotLinks {
            channel: bot.account.channel.clone(),
            account: bot.account.id.clone(),
            name,
            owner_link: identity.start_link.zip(owner_code.as_ref()).map(|(to, code)| to + code),
            invite_link: identity.invite_link,
        }
    });
    Ok(Links { bots: bots.collect(), owner_code })
}

pub(super) async fn pairings(engine: &Engine) -> Result<PairingList, GatewayError> {
    let paired = engine.people.grants().await?.into_iter().map(|grant| PairedPerson {
        person: grant.person.to_string(),
        name: grant.name,
        account: grant.account.to_string(),
        owner: grant.owner,
    });
    let requests = engine.people.pairings.open_requests().await?.into_iter().map(request).collect();
    Ok(PairingList { requests, paired: paired.collect() })
}

pub(super) async fn approve(
    engine: &Engine,
    code: &str,
) -> Result<PairingRequestInfo, GatewayError> {
    engine.pairing.approve(code).await?.map(request).ok_or_else(unknown_code)
}

pub(super) async fn deny(engine: &Engine, code: &str) -> Result<PairingRequestInfo, GatewayError> {
    engine.pairing.deny(code).await?.map(request).ok_or_else(unknown_code)
}

fn unknown_code() -> GatewayError {
    GatewayError::invalid("that code is unknown or has expired")
}

pub(super) async fn revoke(engine: &Engine, person: &str) -> Result<Ack, GatewayError> {
    let unknown = "that person is not paired; give an id in the form CHANNEL:ID";
    engine.people.revoke(person).await?.then_some(ACK).ok_or_else(|| GatewayError::invalid(unknown))
}

fn request(pairing: people::PairingRequest) -> PairingRequestInfo {
    PairingRequestInfo {
        name: pairing.full_name().to_string(),
        code: pairing.code,
        person: pairing.person.to_string(),
        account: pairing.address.account.to_string(),
        expires_at: pairing.expires_at,
    }
}

pub(super) async fn approvals(engine: &Engine) -> Result<ApprovalList, GatewayError> {
    let mut approvals = Vec::new();
    for approval in engine.approvals.pending().await? {
        approvals.push(ApprovalInfo {
            name: engine.people.names.get(&approval.person).await?.to_string(),
            id: approval.id,
            session_key: approval.session_key.to_string(),
            person: approval.person,
            command: approval.command,
            file: approval.file,
            host: approval.host,
            offers_always: approval.offers_always,
            expires_at: approval.expires_at,
        });
    }
    Ok(ApprovalList { approvals })
}

pub(super) async fn decide(engine: &Engine, decision: DecideApproval) -> Result<Ack, GatewayError> {
    if decision.allow && decision.always {
        let refusal = "that approval is no longer waiting, or cannot be given for always";
        let allowed = engine.approvals.allow_always(&decision.id).await?;
        return allowed.map(|_| ACK).ok_or_else(|| GatewayError::invalid(refusal));
    }
    let decided = engine.approvals.decide(&decision.id, decision.allow).await?;
    decided
        .map(|_| ACK)
        .ok_or_else(|| GatewayError::invalid("that command is no longer waiting for approval"))
}

pub(super) async fn standing_approvals(
    engine: &Engine,
) -> Result<StandingApprovalList, GatewayError> {
    let approvals =
        engine.approvals.standing().await?.into_iter().map(|row| StandingApprovalInfo {
            id: row.id,
            tool: row.tool,
            subject: row.subject,
            created_at: row.created_at,
        });
    Ok(StandingApprovalList { approvals: approvals.collect() })
}

pub(super) async fn revoke_approval(engine: &Engine, id: &str) -> Result<Ack, GatewayError> {
    let existed = engine.approvals.revoke(id).await?;
    existed.then_some(ACK).ok_or_else(|| GatewayError::invalid("no standing approval has that id"))
}
