//! Which reducer a key goes to and in what order, as Hadoop decides it.
//!
//! Both become a tag that is stored before a record's line. The tag starts with the partition,
//! unless there is only one. In the default order the sort key runs on into the line's own key.
//! In a custom order the tag holds the whole sort key.

use tabmill::engine::sort::Keys;
use tabmill::engine::streaming::partition;

use super::key_fields::KeyFields;

#[derive(Clone, Debug)]
pub struct ShuffleOrder {
    pub partitions: usize,
    pub partitioner: Partitioner,
    /// KeyFieldBasedComparator's options.
    pub comparator: Option<KeyFields>,
}

#[derive(Clone, Debug)]
pub enum Partitioner {
    /// HashPartitioner.
    Bytes,
    /// KeyFieldBasedPartitioner without options.
    Utf16,
    /// KeyFieldBasedPartitioner.
    Fields(KeyFields),
}

impl ShuffleOrder {
    /// Hadoop's default.
    pub fn by_bytes(partitions: usize) -> Self {
        Self { partitions, partitioner: Partitioner::Bytes, comparator: None }
    }

    #[inline]
    pub fn partition(&self, key: &[u8]) -> usize {
        let text = || String::from_utf8_lossy(key);
        match &self.partitioner {
            Partitioner::Bytes => partition::of_key(key, self.partitions),
            Partitioner::Utf16 => partition::of_string(&text(), self.partitions),
            Partitioner::Fields(fields) => {
                partition::of_fields(fields.select(text().as_bytes()), self.partitions)
            }
        }
    }

    pub fn has_tags(&self) -> bool {
        self.partitions > 1 || self.comparator.is_some()
    }

    /// Puts the tag for `key` in `tag`, and returns the length of the sort key.
    #[inline]
    pub fn write_tag(&self, key: &[u8], partition: Option<usize>, tag: &mut Vec<u8>) -> usize {
        tag.clear();
        if self.partitions > 1 {
            tag.extend(self.label(partition.unwrap_or_else(|| self.partition(key))));
        }
        let Some(fields) = &self.comparator else {
            return tag.len() + key.len();
        };
        fields.encode(key, tag);
        // Hadoop leaves ties in any order. This one is the same in every run.
        tag.extend_from_slice(key);
        tag.len()
    }

    /// The length of the tag in a record whose sort key has `sort_key` bytes.
    #[inline]
    pub fn tag_len(&self, sort_key: usize) -> usize {
        if self.comparator.is_some() { sort_key } else { partition::label_len(self.partitions) }
    }

    /// The sort keys of a partition.
    pub fn bounds(&self, partition: usize) -> Keys {
        let next = (partition + 1 < self.partitions).then(|| self.label(partition + 1).collect());
        Keys { from: self.label(partition).collect(), to: next }
    }

    #[inline]
    fn label(&self, partition: usize) -> impl Iterator<Item = u8> {
        partition::label(partition, self.partitions)
    }
}
