//! Makes test cases out of arbitrary bytes.

use arbitrary::Unstructured;

/// Choices, read from bytes. Zeros, and so bytes that have run out, make the simplest.
pub struct Dice<'a>(Unstructured<'a>);

impl<'a> Dice<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self(Unstructured::new(bytes))
    }

    pub fn up_to(&mut self, most: usize) -> usize {
        self.0.int_in_range(0..=most).unwrap_or(0)
    }

    pub fn byte(&mut self) -> u8 {
        self.up_to(255) as u8
    }

    pub fn one_in(&mut self, times: usize) -> bool {
        self.up_to(times - 1) == times - 1
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.up_to(choices.len() - 1)]
    }

    pub fn several<T>(&mut self, most: usize, mut make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.up_to(most)).map(|_| make(self)).collect()
    }

    pub fn some<T>(&mut self, most: usize, mut make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..=self.up_to(most - 1)).map(|_| make(self)).collect()
    }

    /// Up to `most` of `pieces`, with now and then any byte at all.
    pub fn text(&mut self, pieces: &[impl AsRef<[u8]>], most: usize) -> Vec<u8> {
        let mut text = Vec::new();
        for _ in 0..self.up_to(most) {
            match pieces.get(self.up_to(pieces.len())) {
                Some(piece) => text.extend(piece.as_ref()),
                None => text.push(self.byte()),
            }
        }
        text
    }

    /// What `make` makes, a few times over. Some parts repeat until they end near an edge of a
    /// vector, a chunk, a window or a block, so that the next part straddles it.
    pub fn across_edges(&mut self, mut make: impl FnMut(&mut Self) -> Vec<u8>) -> Vec<u8> {
        let mut text = Vec::new();
        for _ in 0..=self.up_to(3) {
            let edge = match self.byte() {
                0..128 => 1,
                128..160 => 16,
                160..236 => 64,
                236..251 => 4 << 10,
                251..255 => 16 << 10,
                255 => 128 << 10,
            };
            if edge > 1 {
                let end = (text.len() + 8).next_multiple_of(edge) - self.up_to(8);
                let mut filler = make(self);
                filler.truncate(self.pick(&[usize::MAX, usize::MAX, 1, 2]));
                text.extend(filler.repeat(end / filler.len().max(1) + 1));
                text.truncate(end);
            }
            text.extend(make(self));
        }
        text
    }

    /// Drops, replaces or inserts a little of `text`, or cuts it short.
    pub fn damage(&mut self, text: &mut Vec<u8>, pieces: &[impl AsRef<[u8]>]) {
        let start = self.up_to(text.len());
        let end = text.len().min(start.saturating_add(self.pick(&[1, 0, 1, 2, 7, usize::MAX])));
        text.splice(start..end, self.text(pieces, 1));
    }
}

/// Runs `check` on the same `cases` every time, and shrinks any that fails.
#[cfg(test)]
pub fn seeded(cases: u32, check: fn(&mut Dice<'_>)) {
    use proptest::test_runner::{Config, RngSeed, TestError, TestRunner};

    let mut runner = TestRunner::new(Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 300,
        ..Config::default()
    });
    let outcome = runner.run(&proptest::collection::vec(0..=u8::MAX, 0..600), |bytes| {
        check(&mut Dice::new(&bytes));
        Ok(())
    });
    if let Err(TestError::Fail(reason, _) | TestError::Abort(reason)) = outcome {
        panic!("{reason}");
    }
}
