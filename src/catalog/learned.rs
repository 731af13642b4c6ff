//! What the daemon learns about models while it runs: providers' listings and rejections.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Listing, Model};
use crate::level::Level;

/// The facts that are applied on top of the built-in catalog.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Learned {
    /// By [`ListingSource::key`](super::ListingSource::key).
    pub listings: BTreeMap<String, Arc<Listing>>,
    /// The keys of the listings that this process has asked for in vain.
    pub unanswered: BTreeSet<String>,
    /// Only those that have not expired.
    pub rejections: Vec<Rejection>,
}

/// Records that a provider rejected a part of a request to one model.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rejection {
    /// `provider/model`.
    pub model: String,
    pub rejected: Rejected,
    /// When the rejection is forgotten, in milliseconds since 1970.
    pub until: u64,
}

/// The part of a request that a provider rejected.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Rejected {
    /// A level, and with it every level that sends the same request.
    Level(Level),
    /// An optional field, by its dotted path, such as `reasoning.summary`. See [`remove_field`].
    Field(String),
}

impl Model {
    /// This model without what its provider rejected. A model always keeps at least one level.
    pub fn without(mut self, rejected: &Rejected) -> Self {
        let profile = Arc::make_mut(&mut self.profile);
        match rejected {
            Rejected::Level(level) => profile.remove_level(*level),
            Rejected::Field(path) => profile.edit_fields(|fields| _ = remove_field(fields, path)),
        }
        self.rejected.push(rejected.clone());
        self
    }

    /// Whether the provider has rejected the optional field at `path`.
    pub fn rejects_field(&self, path: &str) -> bool {
        self.rejected_fields().any(|field| field == path)
    }

    /// Removes the fields that the provider has rejected from a request's `body`.
    pub fn remove_rejected_fields(&self, body: &mut Value) {
        self.rejected_fields().for_each(|path| _ = remove_field(body, path));
    }

    fn rejected_fields(&self) -> impl Iterator<Item = &str> {
        self.rejected.iter().filter_map(|rejected| match rejected {
            Rejected::Field(path) => Some(path.as_str()),
            Rejected::Level(_) => None,
        })
    }
}

/// Removes the field at the dotted `path`, where `*` stands for each item of a list, and any object
/// that this leaves empty. Returns whether there was such a field.
pub fn remove_field(value: &mut Value, path: &str) -> bool {
    let remove_inside = |inner: &mut Value, rest| {
        let removed = remove_field(inner, rest);
        (removed, removed && inner.as_object().is_some_and(|object| object.is_empty()))
    };
    match (value, path.split_once('.')) {
        (Value::Object(object), None) => object.shift_remove(path).is_some(),
        (Value::Object(object), Some((key, rest))) => {
            let Some(inner) = object.get_mut(key) else { return false };
            let (removed, is_emptied) = remove_inside(inner, rest);
            if is_emptied {
                object.shift_remove(key);
            }
            removed
        }
        (Value::Array(items), Some(("*", rest))) => {
            let mut removed_any = false;
            items.retain_mut(|item| {
                let (removed, is_emptied) = remove_inside(item, rest);
                removed_any |= removed;
                !is_emptied
            });
            removed_any
        }
        _ => false,
    }
}
