//! Amounts of memory, as people write them.

/// What a task's tables may take unless `--memory` says otherwise.
pub const DEFAULT_MEMORY: usize = 64 << 20;

/// Reads `65536`, `64K`, `64MB` or `1.5GiB` as bytes. Every unit is a power of 1024.
pub fn parse_size(text: &str) -> Result<usize, String> {
    let (amount, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let power = match unit.to_ascii_lowercase().as_str() {
        "" | "b" => Some(0),
        "k" | "kb" | "kib" => Some(1),
        "m" | "mb" | "mib" => Some(2),
        "g" | "gb" | "gib" => Some(3),
        "t" | "tb" | "tib" => Some(4),
        _ => None,
    };
    let bytes = power.zip(amount.trim().parse::<f64>().ok());
    bytes
        .map(|(power, amount)| (amount * 1024f64.powi(power)) as usize)
        .filter(|&bytes| bytes > 0)
        .ok_or_else(|| "expected a size such as 512K, 64M or 2G".to_owned())
}

#[cfg(test)]
mod tests {
    use super::parse_size;

    #[test]
    fn reads_units_and_refuses_the_rest() {
        assert_eq!(parse_size("100"), Ok(100));
        assert_eq!(parse_size("64 MiB"), Ok(64 << 20));
        assert_eq!(parse_size("1.5g"), Ok(3 << 29));
        for bad in ["", "0", "-1M", "M", "1e3", "3X"] {
            assert!(parse_size(bad).is_err(), "{bad}");
        }
    }
}
