//! Quantiles and distinct counts in fixed memory, from Apache DataSketches.

use datasketches::ddsketch::{
    DatadogDeserializer, DdSketch, DdSketchBuilder, MappingKind, StoreKind,
};
use datasketches::hash::value::raw_bytes;
use datasketches::hll::{HllSketch, HllType, HllUnion};

use crate::number::Number;
use crate::{Error, Result, Text};

/// A little under the documented 1%, which leaves room for printing six digits.
const RELATIVE_ERROR: f64 = 0.0099;

/// Stored sketches merge only under the mapping that they were made with.
const MAPPING: MappingKind = MappingKind::Cubic;

/// No bin is ever collapsed, so the order of values cannot matter. All of a float's range needs
/// fewer than this many.
const STORE: StoreKind = StoreKind::CollapsingLowestDense { max_num_bins: 1 << 17 };

/// 16,384 registers: a standard error of 0.8%.
const REGISTER_BITS: u8 = 14;

/// A DDSketch: counts in bins that grow in geometric steps.
#[derive(Clone)]
pub(super) struct QuantileSketch(DdSketch);

impl Default for QuantileSketch {
    fn default() -> Self {
        Self(
            DdSketchBuilder::new(RELATIVE_ERROR)
                .mapping(MAPPING)
                .store(STORE)
                .build()
                .expect("the parameters are valid"),
        )
    }
}

impl QuantileSketch {
    /// Fails for a number that the sketch would drop or take for zero.
    pub fn admit(number: &Number) -> Result<()> {
        match number {
            Number::Big(big) if !(1e-300..=1e300).contains(&big.to_f64().abs()) => Err(Error::new(
                "approx-pNN takes sizes from 1e-300 to 1e300, and this number is beyond that limit; use pNN",
            )),
            _ => Ok(()),
        }
    }

    pub fn add(&mut self, number: &Number) {
        self.0.update(number.to_f64());
    }

    pub fn merge(&mut self, other: &Self) -> Result<()> {
        Ok(self.0.merge(&other.0)?)
    }

    /// In Datadog's format, since the library calls its own experimental.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        Ok(self.0.serialize_datadog_binary()?)
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        DdSketch::deserialize_with(bytes, DatadogDeserializer::binary(STORE)).ok().map(Self)
    }

    /// The middle and the count of each bin, ascending.
    pub fn ascending(&self) -> impl Iterator<Item = (Number, u64)> {
        self.0.iter().filter_map(|(middle, count)| {
            Some((Number::parse_own(Text::new(format!("{middle:.5e}").as_bytes()))?, count))
        })
    }

    pub fn heap_bytes(&self) -> usize {
        with_slack(self.0.estimated_size())
    }
}

/// A HyperLogLog.
#[derive(Clone)]
pub(super) struct DistinctSketch(HllUnion);

impl Default for DistinctSketch {
    fn default() -> Self {
        Self(HllUnion::new(REGISTER_BITS).expect("the size is valid"))
    }
}

impl DistinctSketch {
    /// Equal numbers hash alike however they were spelled. Stored partials depend on these bytes.
    pub fn add(&mut self, number: &Number) {
        match number {
            Number::Small(small) => {
                let small = small.trimmed();
                let mut bytes = [0x80 | small.scale; 9];
                bytes[1..].copy_from_slice(&small.units.to_le_bytes());
                self.add_text(&bytes);
            }
            Number::Big(big) => self.add_text(big.to_string().as_bytes()),
        }
    }

    pub fn add_text(&mut self, text: &[u8]) {
        self.0.update_value(raw_bytes::from_slice(text));
    }

    pub fn merge(&mut self, other: &Self) {
        self.0.update(&other.0.to_sketch(HllType::Hll8));
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.serialize(HllType::Hll6)
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let sketch = HllSketch::deserialize(bytes)
            .ok()
            .filter(|sketch| sketch.lg_config_k() == REGISTER_BITS)?;
        let mut union = Self::default();
        union.0.update(&sketch);
        Some(union)
    }

    /// The one estimator that does not depend on the order of the values.
    pub fn estimate(&self) -> u64 {
        self.0.composite_estimate().round() as u64
    }

    pub fn heap_bytes(&self) -> usize {
        with_slack(self.0.estimated_size())
    }
}

/// A sketch grows in steps, and the allocator keeps what it outgrew for a while.
fn with_slack(bytes: usize) -> usize {
    bytes + bytes / 2
}
