//! Reads a state whose numbers are in quotes, or whose whole numbers have a point.

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{IntoDeserializer, Visitor};
use serde::{Deserializer, forward_to_deserialize_any};
use serde_json::{Error, Number, Value};

/// Like the value itself, except where a number is asked for.
pub struct LooseNumbers(pub Value);

impl LooseNumbers {
    fn number(self) -> Value {
        match self.0 {
            Value::String(text) => text.trim().parse::<Number>().map_or(text.into(), Value::Number),
            other => other,
        }
    }

    fn integer(self) -> Value {
        let number = self.number();
        let digits = number.as_number().map(Number::to_string);
        let whole = digits.and_then(|digits| digits.strip_suffix(".0")?.parse::<i64>().ok());
        whole.map_or(number, Value::from)
    }
}

impl IntoDeserializer<'_, Error> for LooseNumbers {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

macro_rules! read_as {
    ($convert:ident: $($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            self.$convert().$method(visitor)
        }
    )*};
}

impl<'de> Deserializer<'de> for LooseNumbers {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.0 {
            Value::Array(items) => {
                SeqDeserializer::new(items.into_iter().map(Self)).deserialize_any(visitor)
            }
            Value::Object(fields) => {
                let fields = fields.into_iter().map(|(key, field)| (Self(key.into()), Self(field)));
                MapDeserializer::new(fields).deserialize_any(visitor)
            }
            other => other.deserialize_any(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.0.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.0.deserialize_enum(name, variants, visitor)
    }

    read_as!(number: deserialize_f32 deserialize_f64);
    read_as!(integer: deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64);
    read_as!(integer: deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64);

    forward_to_deserialize_any! {
        bool i128 u128 char str string bytes byte_buf unit unit_struct seq tuple tuple_struct map
        struct identifier ignored_any
    }
}
