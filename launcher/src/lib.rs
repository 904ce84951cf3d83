//! Describes a streaming job and runs it on this machine or on Hadoop.
