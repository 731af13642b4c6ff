//! The macro that turns the table of settings into types.

/// Declares `Setting`, `Overrides`, `Defaults` and the macro `setting_fields!` from a table.
///
/// A row starts with the variant of `Setting`, the directive's name and its aliases. It then has:
///
/// - `stored`: the field of `Overrides`, which is also the stored JSON key and the CLI flag, and
///   its type from `values.rs`.
/// - `built_in`: the value when nothing sets one. It gives `Resolved` a field of the same name. The
///   model and the thinking level have none, because the catalog decides theirs.
/// - `config`, optional: the key of the default in an agent's table and, optionally, in a channel's
///   or room's. The value's type must then be `Copy`.
/// - `protocol`: the field in `sessions.patch`, and the field in a session row.
/// - `descriptor`: everything that needs no generated code.
macro_rules! declare_settings {
    ($(
        $(#[$meta:meta])*
        $variant:ident = $name:literal $(| $alias:literal)* {
            stored: $field:ident: $type:ident,
            $(built_in: $built_in:expr,)?
            $(config: { doc: $doc:literal, agent: $agent_key:ident, $(chat: $chat_key:ident,)? },)?
            protocol: { patch: $patch:ident, row: $row:ident },
            descriptor: $descriptor:expr,
        }
    )+) => {
        keyword_enum! {
            /// Something that a directive sets. Its keywords are the directive's names.
            pub enum Setting {
                $($(#[$meta])* $variant = $name $(| $alias)*,)+
            }
        }

        impl Setting {
            pub const fn descriptor(self) -> Descriptor {
                match self {
                    $(Self::$variant => $descriptor,)+
                }
            }

            /// The name of the setting's field in [`Overrides`].
            pub fn field(self) -> &'static str {
                match self {
                    $(Self::$variant => stringify!($field),)+
                }
            }

            /// The setting's key in the parameters of `sessions.patch`.
            pub fn patch_key(self) -> String {
                super::camel_case(match self {
                    $(Self::$variant => stringify!($patch),)+
                })
            }

            /// The values that a menu lists when the catalog is not consulted.
            pub fn suggestions(self) -> Vec<String> {
                match self {
                    $(Self::$variant => <$type as SettingValue>::suggestions(),)+
                }
            }
        }

        /// The values that a session or a single message has set. `off` is a value like any other.
        #[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(default)]
        pub struct Overrides {
            $(
                #[serde(skip_serializing_if = "Option::is_none")]
                pub $field: Option<$type>,
            )+
        }

        impl Overrides {
            /// Returns the override of `setting` in its canonical spelling.
            pub fn get(&self, setting: Setting) -> Option<String> {
                match setting {
                    $(Setting::$variant => self.$field.as_ref().map(ToString::to_string),)+
                }
            }

            /// Parses `text` and stores it. Returns `false`, and changes nothing, if it is invalid.
            #[must_use]
            pub fn set(&mut self, setting: Setting, text: &str) -> bool {
                match setting {
                    $(Setting::$variant => <$type as SettingValue>::parse(text)
                        .map(|value| self.$field = Some(value))
                        .is_some(),)+
                }
            }

            /// Replaces the override of `setting` with the one in `other`, or clears it.
            pub fn copy_from(&mut self, other: &Self, setting: Setting) {
                match setting {
                    $(Setting::$variant => self.$field.clone_from(&other.$field),)+
                }
            }
        }

        /// The defaults that one table of the config sets.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub struct Defaults {
            $($(#[doc = $doc] pub $field: Option<$type>,)?)+
            /// `thinkingMax`.
            pub max: Option<Level>,
        }

        impl Defaults {
            /// Fills the unset values from `outer`.
            pub fn over(self, outer: Self) -> Self {
                $($(let $agent_key = self.$field.or(outer.$field);)?)+
                Self { $($($field: $agent_key,)?)+ max: self.max.or(outer.max) }
            }
        }

        impl From<Defaults> for Overrides {
            fn from(defaults: Defaults) -> Self {
                $($(let $agent_key = defaults.$field;)?)+
                Self { $($($field: $agent_key,)?)+ ..Self::default() }
            }
        }

        /// Passes some columns of the table to the macro `callback`, followed by `input`. Modules
        /// above this one use it to declare structs that have a field for each setting.
        macro_rules! setting_fields {
            (agent_keys => $callback:path, $input:tt) => {
                $callback! { [$($($doc $agent_key $field $type;)?)+] $input }
            };
            (chat_keys => $callback:path, $input:tt) => {
                $callback! { [$($($($doc $chat_key $field $type;)?)?)+] $input }
            };
            (built_in => $callback:path) => {
                $callback! { $($($variant $field $type $built_in;)?)+ }
            };
            (protocol => $callback:path) => {
                $callback! { $($variant $patch $row;)+ }
            };
        }
        pub(crate) use setting_fields;
    };
}
pub(super) use declare_settings;
