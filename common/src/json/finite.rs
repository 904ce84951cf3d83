//! Finds NaN and the infinities in a value, which `serde_json` would turn into `null` unasked.

use serde_core::Serialize;
use serde_core::ser::{self, Error as _};
use serde_json::{Error, Result};

/// A serializer that writes nothing, and fails at a float that is not finite.
pub(super) struct Finite;

/// Methods whose arguments hold no float.
macro_rules! pass {
    ($result:ty = $value:expr; $($method:ident($($argument:ty),*))+) => {$(
        fn $method(self, $(_: $argument),*) -> Result<$result> {
            Ok($value)
        }
    )+};
}

/// Methods whose last argument is a value to look into.
macro_rules! descend {
    ($receiver:ty; $($method:ident($($argument:ty),*))+) => {$(
        fn $method<T: Serialize + ?Sized>(self: $receiver, $(_: $argument,)* value: &T) -> Result<()> {
            value.serialize(Finite)
        }
    )+};
}

/// The traits for values that have parts.
macro_rules! compound {
    ($($name:ident { $($methods:tt)+ })+) => {$(
        impl ser::$name for Finite {
            type Ok = ();
            type Error = Error;

            descend!(&mut Self; $($methods)+);
            pass!(() = (); end());
        }
    )+};
}

impl ser::Serializer for Finite {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    fn serialize_f32(self, number: f32) -> Result<()> {
        self.serialize_f64(number.into())
    }

    fn serialize_f64(self, number: f64) -> Result<()> {
        if number.is_finite() {
            return Ok(());
        }
        Err(Error::custom(format_args!("JSON has no {number}; write `None` in its place")))
    }

    pass! { () = ();
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64) serialize_i128(i128)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64) serialize_u128(u128)
        serialize_bool(bool) serialize_char(char) serialize_str(&str) serialize_bytes(&[u8])
        serialize_none() serialize_unit() serialize_unit_struct(&str)
        serialize_unit_variant(&str, u32, &str)
    }

    pass! { Self = Self;
        serialize_seq(Option<usize>) serialize_map(Option<usize>) serialize_tuple(usize)
        serialize_struct(&str, usize) serialize_struct_variant(&str, u32, &str, usize)
        serialize_tuple_struct(&str, usize) serialize_tuple_variant(&str, u32, &str, usize)
    }

    descend! { Self;
        serialize_some() serialize_newtype_struct(&str) serialize_newtype_variant(&str, u32, &str)
    }
}

compound! {
    SerializeSeq { serialize_element() }
    SerializeTuple { serialize_element() }
    SerializeTupleStruct { serialize_field() }
    SerializeTupleVariant { serialize_field() }
    SerializeMap { serialize_key() serialize_value() }
    SerializeStruct { serialize_field(&str) }
    SerializeStructVariant { serialize_field(&str) }
}
