//! Options that are serialized as people write them.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::input::Encoding;
use crate::rows::Condition;
use crate::stats::{Stat, StatList};

macro_rules! as_text {
    ($($option:ty),*) => {$(
        impl Serialize for $option {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> Deserialize<'de> for $option {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
            }
        }
    )*};
}

as_text!(Condition, Encoding, Stat, StatList);
