//! Reads a [`Value`] into any type, and knows where it is.
//!
//! Every type of a pack is compiled anew for each deserializer that reads it, and for each way in which
//! that one might visit it. So this one serves all but the fast path, and visits only as the type asks.
//! serde_path_to_error over serde_json's own readers makes over twice the code.

use std::cell::RefCell;
use std::fmt::{self, Write};

use serde::de::value::{MapAccessDeserializer, StrDeserializer};
use serde::de::{
    DeserializeOwned, DeserializeSeed, Error as _, Expected, MapAccess, SeqAccess, Unexpected,
    Visitor,
};
use serde::{Deserializer, forward_to_deserialize_any};
use serde_json::{Error, Number, Value};

type Result<T> = std::result::Result<T, Error>;

pub(super) struct Fault {
    pub path: String,
    pub cause: Error,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Numbers {
    Strict,
    /// They may be in quotes, and whole ones may have a point.
    Loose,
}

pub(super) fn read<T: DeserializeOwned>(
    value: &Value,
    numbers: Numbers,
) -> std::result::Result<T, Fault> {
    let path = RefCell::default();
    match T::deserialize(Reader { value, numbers, path: &path, path_length: 0 }) {
        Ok(read) => Ok(read),
        Err(cause) => Err(Fault { path: path.take().trim_start_matches('.').into(), cause }),
    }
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    value: &'a Value,
    numbers: Numbers,
    /// Of whatever was read last. This value's own is a prefix of it.
    path: &'a RefCell<String>,
    path_length: usize,
}

impl<'a> Reader<'a> {
    fn child(self, value: &'a Value, step: fmt::Arguments) -> Self {
        let mut path = self.path.borrow_mut();
        let _ = path.write_fmt(step);
        Self { value, path_length: path.len(), ..self }
    }

    fn leave_child(self) {
        self.path.borrow_mut().truncate(self.path_length);
    }

    fn refusal(self, expected: &dyn Expected) -> Error {
        let found = match self.value {
            Value::Null => Unexpected::Unit,
            Value::Bool(truth) => Unexpected::Bool(*truth),
            Value::Number(number) => (number.as_u64().map(Unexpected::Unsigned))
                .or(number.as_i64().map(Unexpected::Signed))
                .unwrap_or(Unexpected::Float(number.as_f64().unwrap_or_default())),
            Value::String(text) => Unexpected::Str(text),
            Value::Array(_) => Unexpected::Seq,
            Value::Object(_) => Unexpected::Map,
        };
        Error::invalid_type(found, expected)
    }

    fn number(self, is_whole: bool, expected: &dyn Expected) -> Result<Number> {
        let is_loose = self.numbers == Numbers::Loose;
        let number = match self.value {
            Value::String(text) if is_loose => text.trim().parse().ok(),
            other => other.as_number().cloned(),
        };
        let number = number.ok_or_else(|| self.refusal(expected))?;
        let whole = || number.to_string().strip_suffix(".0")?.parse::<i64>().ok();
        Ok((is_loose && is_whole).then(whole).flatten().map_or(number, Number::from))
    }

    fn items(self, expected: &dyn Expected) -> Result<Items<'a>> {
        let items = self.value.as_array().ok_or_else(|| self.refusal(expected))?;
        Ok(Items { array: self, items, given: 0 })
    }

    fn fields(self, expected: &dyn Expected) -> Result<Fields<'a>> {
        let fields = self.value.as_object().ok_or_else(|| self.refusal(expected))?;
        Ok(Fields { object: self, rest: fields.iter(), key: Value::Null, field: self })
    }
}

macro_rules! read_as {
    ($own:ident: $($method:ident($($unused:ty),*))*) => {$(
        fn $method<V: Visitor<'de>>(self, $(_: $unused,)* visitor: V) -> Result<V::Value> {
            self.$own(visitor)
        }
    )*};
}

type Name = &'static str;

impl<'de> Deserializer<'de> for Reader<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.value {
            Value::Null => visitor.visit_unit(),
            Value::Bool(truth) => visitor.visit_bool(*truth),
            Value::Number(number) => number.clone().deserialize_any(visitor),
            Value::String(text) => visitor.visit_str(text),
            Value::Array(_) => self.deserialize_seq(visitor),
            Value::Object(_) => self.deserialize_map(visitor),
        }
    }

    fn deserialize_i64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.number(true, &visitor)?.deserialize_any(visitor)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.number(false, &visitor)?.deserialize_any(visitor)
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.value {
            Value::String(text) => visitor.visit_str(text),
            _ => Err(self.refusal(&visitor)),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.value.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let mut items = self.items(&visitor)?;
        let read = visitor.visit_seq(&mut items)?;
        items.end()?;
        Ok(read)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let fields = self.fields(&visitor)?;
        visitor.visit_map(fields)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: Name,
        visitor: V,
    ) -> Result<V::Value> {
        // Only serde_json can fill its `RawValue`.
        match name.starts_with("$serde_json") {
            true => self.value.clone().deserialize_newtype_struct(name, visitor),
            false => visitor.visit_newtype_struct(self),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: Name,
        _: &[Name],
        visitor: V,
    ) -> Result<V::Value> {
        match self.value {
            Value::String(variant) => visitor.visit_enum(StrDeserializer::new(variant)),
            Value::Object(fields) if fields.len() == 1 => {
                let variant = self.fields(&visitor)?;
                visitor.visit_enum(MapAccessDeserializer::new(variant))
            }
            _ => Err(self.refusal(&visitor)),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    read_as!(deserialize_i64: deserialize_i8() deserialize_i16() deserialize_i32());
    read_as!(deserialize_i64: deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64());
    read_as!(deserialize_f64: deserialize_f32());
    read_as!(deserialize_str: deserialize_char() deserialize_string() deserialize_identifier());
    read_as!(deserialize_seq: deserialize_tuple(usize) deserialize_tuple_struct(Name, usize));
    read_as!(deserialize_map: deserialize_struct(Name, &[Name]));
    forward_to_deserialize_any! { bool i128 u128 bytes byte_buf unit unit_struct }
}

struct Items<'a> {
    array: Reader<'a>,
    items: &'a [Value],
    given: usize,
}

impl<'a> Items<'a> {
    fn next(&mut self) -> Option<Reader<'a>> {
        self.array.leave_child();
        let item = self.array.child(self.items.get(self.given)?, format_args!("[{}]", self.given));
        self.given += 1;
        Some(item)
    }

    fn end(self) -> Result<()> {
        self.array.leave_child();
        let is_left = self.given < self.items.len();
        if is_left { Err(Error::invalid_length(self.items.len(), &"fewer items")) } else { Ok(()) }
    }
}

impl<'de> SeqAccess<'de> for Items<'_> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let Some(item) = self.next() else { return Ok(None) };
        Ok(Some(seed.deserialize(item)?))
    }
}

struct Fields<'a> {
    object: Reader<'a>,
    rest: serde_json::map::Iter<'a>,
    key: Value,
    field: Reader<'a>,
}

impl Fields<'_> {
    /// A key is always in quotes, even if it is a number.
    fn next_key(&mut self) -> Option<Reader<'_>> {
        self.object.leave_child();
        let (key, value) = self.rest.next()?;
        self.field = self.object.child(value, format_args!(".{key}"));
        self.key = key.as_str().into();
        Some(Reader { value: &self.key, numbers: Numbers::Loose, ..self.field })
    }
}

impl<'de> MapAccess<'de> for Fields<'_> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let Some(key) = Fields::next_key(self) else { return Ok(None) };
        Ok(Some(seed.deserialize(key)?))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        seed.deserialize(self.field)
    }
}
