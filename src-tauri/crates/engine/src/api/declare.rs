//! Turns the table of methods into their types, and into the one function that answers them.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use specta::Type;

use crate::sys::{Code, Problem, Result};

/// The parameters of one method.
pub trait Method: Serialize + DeserializeOwned {
    const NAME: &'static str;
    /// Whether it changes a run, and so has a process of its own.
    const IS_OPERATION: bool;
    type Answer: Serialize + DeserializeOwned;
}

/// Only for the window's generated types.
#[derive(Serialize, Type)]
pub struct Signature<Params, Answer> {
    params: Params,
    answer: Answer,
}

pub(super) fn parse<M: Method>(params: Value) -> Result<M> {
    let params = if params.is_null() { Value::Object(serde_json::Map::new()) } else { params };
    serde_json::from_value(params).map_err(|error| {
        Problem::new(Code::BadRequest, format!("The parameters of `{}` are wrong: {error}.", M::NAME))
    })
}

pub(super) fn unsendable(error: serde_json::Error) -> Problem {
    Problem::new(Code::BadRequest, format!("This cannot be sent: {error}."))
}

macro_rules! calls {
    (|$session:ident| direct { $($direct:tt)* } operations { $($operations:tt)* }) => {
        calls!(@all $session [false $($direct)*] [true $($operations)*]);
    };
    (@all $session:ident $([$is_operation:literal $(
        $(#[$doc:meta])* $name:literal $method:ident { $($field:ident: $kind:ty),* } -> $answer:ty = $work:expr;
    )*])*) => {
        $($(
            $(#[$doc])*
            #[derive(Debug, Clone, serde::Serialize, serde::Deserialize, specta::Type)]
            #[serde(deny_unknown_fields)]
            pub struct $method {
                $(pub $field: $kind),*
            }

            impl super::Method for $method {
                const NAME: &'static str = $name;
                const IS_OPERATION: bool = $is_operation;
                type Answer = $answer;
            }
        )*)*

        /// Each method's signature under its name, for the window's generated types.
        #[derive(serde::Serialize, specta::Type)]
        #[allow(non_snake_case)]
        pub struct Methods {
            $($(
                #[serde(rename = $name)]
                $method: super::declare::Signature<$method, $answer>,
            )*)*
        }

        /// Each method's name, with whether it is an operation.
        pub(super) const METHODS: &[(&str, bool)] = &[$($(($name, $is_operation),)*)*];

        /// Does a method's work in this process.
        pub(super) fn answer($session: &super::Session, method: &str, params: serde_json::Value) -> crate::sys::Result<Box<serde_json::value::RawValue>> {
            match method {
                $($($name => {
                    let $method { $($field),* } = super::declare::parse(params)?;
                    let answer: crate::sys::Result<$answer> = $work;
                    serde_json::value::to_raw_value(&answer?).map_err(super::declare::unsendable)
                })*)*
                _ => Err(crate::sys::Problem::new(crate::sys::Code::UnknownMethod, format!("There is no method `{method}`."))
                    .hint("`hello` lists the methods.")),
            }
        }
    };
}

pub(super) use calls;
