//! Computes a member's permissions in a channel, in the order that Discord documents. serenity does
//! this only with its `model` feature, which brings in its HTTP client.

use std::collections::HashMap;

use serenity::model::{
    Permissions,
    channel::{PermissionOverwrite, PermissionOverwriteType as Target},
    id::{GuildId, RoleId, UserId},
};

/// Who owns a server, and what each of its roles allows.
pub(crate) struct GuildRoles {
    pub(crate) id: GuildId,
    pub(crate) owner: Option<UserId>,
    pub(crate) roles: HashMap<RoleId, Permissions>,
}

impl GuildRoles {
    /// `overwrites` are the channel's, or for a thread its parent's.
    pub(crate) fn permissions(
        &self,
        user: UserId,
        roles: &[RoleId],
        overwrites: &[PermissionOverwrite],
    ) -> Permissions {
        // The role `@everyone` has the server's id.
        let everyone = RoleId::new(self.id.get());
        let held = roles.iter().chain([&everyone]).filter_map(|role| self.roles.get(role));
        let base: Permissions = held.copied().collect();
        if self.owner == Some(user) || base.contains(Permissions::ADMINISTRATOR) {
            return Permissions::all();
        }
        let apply = |permissions: Permissions, applies: &dyn Fn(Target) -> bool| {
            let matching = overwrites.iter().filter(|overwrite| applies(overwrite.kind));
            let denied: Permissions = matching.clone().map(|overwrite| overwrite.deny).collect();
            let allowed: Permissions = matching.map(|overwrite| overwrite.allow).collect();
            permissions.difference(denied) | allowed
        };
        let for_all = apply(base, &|target| target == Target::Role(everyone));
        let for_roles =
            apply(for_all, &|target| matches!(target, Target::Role(role) if roles.contains(&role)));
        apply(for_roles, &|target| target == Target::Member(user))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overwrites_apply_to_everyone_then_to_roles_then_to_the_member() {
        let (manage, none) = (Permissions::MANAGE_MESSAGES, Permissions::empty());
        let roles = [(10, none), (11, manage), (12, Permissions::ADMINISTRATOR), (13, none)];
        let guild = GuildRoles {
            id: GuildId::new(10),
            owner: Some(UserId::new(1)),
            roles: roles.map(|(id, permissions)| (RoleId::new(id), permissions)).into(),
        };
        let (role, member) = (|id| Target::Role(RoleId::new(id)), Target::Member(UserId::new(7)));
        let allow = |kind| PermissionOverwrite { allow: manage, deny: none, kind };
        let deny = |kind| PermissionOverwrite { allow: none, deny: manage, kind };
        for (user, roles, overwrites, expected) in [
            (7, vec![], vec![], false),
            (7, vec![11], vec![], true),
            (7, vec![11], vec![deny(role(10))], false),
            (7, vec![13], vec![allow(role(13)), deny(role(10))], true),
            (7, vec![11, 13], vec![allow(role(13)), deny(role(11))], true),
            (7, vec![13], vec![deny(member), allow(role(13))], false),
            (7, vec![], vec![allow(member)], true),
            (8, vec![], vec![allow(member), allow(role(13))], false),
            (7, vec![12], vec![deny(member)], true),
            (1, vec![], vec![deny(role(10))], true),
        ] {
            let roles: Vec<_> = roles.into_iter().map(RoleId::new).collect();
            let found = guild.permissions(UserId::new(user), &roles, &overwrites);
            assert_eq!(found.contains(manage), expected, "{user} {roles:?} {overwrites:?}");
        }
    }
}
