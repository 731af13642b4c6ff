//! The `…Default` keys that agents, channels and rooms share.

/// Declares a config table with a default key for each setting in the column `agent_keys` or
/// `chat_keys` of the table of settings. `#[serde(flatten)]` would lose the path of a bad value.
macro_rules! with_defaults {
    ($keys:ident, $(#[$meta:meta])* pub struct $name:ident { $($fields:tt)* }) => {
        $crate::overrides::setting_fields! {
            $keys => $crate::config::defaults::with_defaults,
            { $(#[$meta])* pub struct $name { $($fields)* } }
        }
    };
    (
        [$($doc:literal $key:ident $field:ident $type:ident;)+]
        { $(#[$meta:meta])* pub struct $name:ident { $($fields:tt)* } }
    ) => {
        $(#[$meta])*
        pub struct $name {
            $($fields)*
            $(#[doc = $doc] pub $key: Option<$crate::overrides::values::$type>,)+
            /// The highest thinking level for everyone except owners.
            pub thinking_max: Option<$crate::level::Level>,
        }

        impl $name {
            /// The defaults that this table sets itself.
            pub fn defaults(&self) -> $crate::config::Defaults {
                let mut defaults =
                    $crate::config::Defaults { max: self.thinking_max, ..Default::default() };
                $(defaults.$field = self.$key;)+
                defaults
            }
        }
    };
}
pub(super) use with_defaults;
