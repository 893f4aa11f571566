//! Checksums of what is written. They are XXH128, since SHA-256 would take a tenth of a compile.

use std::io::{self, Write};

use twox_hash::XxHash3_128;

/// Hashes all that is written to it.
#[derive(Default)]
pub struct Checksum(XxHash3_128);

impl Checksum {
    /// The checksum of what `content` writes.
    pub fn of(content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<String> {
        let mut checksum = Self::default();
        content(&mut checksum)?;
        Ok(checksum.long())
    }

    /// All 32 hexadecimal digits, as `xxh128sum` prints them.
    pub fn long(&self) -> String {
        format!("{:032x}", self.0.finish_128())
    }

    /// The last 16 of them.
    pub fn short(&self) -> String {
        shorten(self.0.finish_128())
    }
}

impl Write for Checksum {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Writes the same bytes to two checksums, so that a large seed is read only once.
pub(super) struct Tee<'a>(pub &'a mut Checksum, pub &'a mut Checksum);

impl Write for Tee<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write_all(bytes)?;
        self.1.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A short name for a list of texts.
pub fn digest(texts: &[&str]) -> String {
    shorten(XxHash3_128::oneshot(texts.join("\0").as_bytes()))
}

fn shorten(hash: u128) -> String {
    format!("{:016x}", hash as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_checksum_is_that_of_xxh128sum() {
        let of_nothing = Checksum::default();
        assert_eq!(of_nothing.long(), "99aa06d3014798d86001c324468d497f");
        assert_eq!(of_nothing.short(), "6001c324468d497f");
    }

    #[test]
    fn a_digest_knows_where_each_text_ends() {
        assert_ne!(digest(&["ab", "c"]), digest(&["a", "bc"]));
    }
}
