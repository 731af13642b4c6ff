//! The macro that declares the messages.

/// Makes a function for each message. An argument is anything that converts to [`Text`], or a
/// `u64` if it is marked as a `number`. A `keyword` is a value such as `high` or `off`, which is shown
/// under its name in the reader's language.
macro_rules! messages {
    (@type) => { impl Into<Text> };
    (@type keyword) => { impl Into<Text> };
    (@type number) => { u64 };
    (@value $name:ident) => { Argument::Text($name.into()) };
    (@value $name:ident keyword) => { Argument::Text(value_name($name)) };
    (@value $name:ident number) => { Argument::Number($name) };
    ($($id:ident($($name:ident $(: $kind:ident)?),*);)*) => {
        $(pub fn $id($($name: messages!(@type $($kind)?)),*) -> Text {
            let arguments = vec![$((stringify!($name), messages!(@value $name $($kind)?))),*];
            Text(Node::Message { id: stringify!($id), arguments })
        })*

        #[cfg(test)]
        pub(super) const DECLARED: &[(&str, &[&str])] =
            &[$((stringify!($id), &[$(stringify!($name)),*])),*];
    };
}
pub(super) use messages;
