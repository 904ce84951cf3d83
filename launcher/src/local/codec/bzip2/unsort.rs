//! Undoes the Burrows-Wheeler transform.
//!
//! Each byte of the text leads to the next, at a random place in a table that no near cache holds.
//! So the way is cut into legs at some of those places, and several legs are walked at once.

/// How many legs are walked at once.
const LANES: usize = 8;
/// A leg starts at one place in so many.
const SPACING: usize = 256;

#[derive(Default)]
pub struct Unsorter {
    /// For each rotation of the text, the place of the next one, and its own first byte below that.
    links: Vec<u32>,
    /// The bytes that the lanes have come by.
    steps: Vec<[u8; LANES]>,
    legs: Vec<Leg>,
}

#[derive(Clone, Default)]
struct Leg {
    lane: usize,
    steps: std::ops::Range<usize>,
    next: usize,
}

impl Unsorter {
    /// Appends the text whose sorted rotations end with `sorted`, and which is the one at `origin`.
    pub fn unsort(&mut self, sorted: &[u8], origin: usize, text: &mut Vec<u8>) {
        self.link(sorted);
        self.walk(origin % SPACING);
        // The way through a text that repeats itself comes round several times.
        let mut leg = &self.legs[origin / SPACING];
        text.reserve(sorted.len());
        while text.len() < sorted.len() {
            text.extend(self.steps[leg.steps.clone()].iter().map(|step| step[leg.lane % LANES]));
            leg = &self.legs[leg.next];
        }
        text.truncate(sorted.len());
    }

    fn link(&mut self, sorted: &[u8]) {
        // Equal bytes come in runs, whose counts would each wait for the last in a single table.
        let mut counts = [[0_u32; 256]; 4];
        for four in sorted.chunks(4) {
            counts.iter_mut().zip(four).for_each(|(counts, &byte)| counts[usize::from(byte)] += 1);
        }
        let mut total = 0;
        let mut places: [u32; 256] = std::array::from_fn(|byte| {
            let start = total;
            total += counts.iter().map(|counts| counts[byte]).sum::<u32>();
            start
        });
        self.links.resize(sorted.len(), 0);
        let links = &mut self.links[..];
        for (next, &byte) in (0..).zip(sorted) {
            let place = &mut places[usize::from(byte)];
            links[*place as usize] = next << 8 | u32::from(byte);
            *place += 1;
        }
    }

    /// Walks the leg from each place that leaves `phase` when it is divided by [`SPACING`].
    fn walk(&mut self, phase: usize) {
        let Self { links, steps, legs } = self;
        let count = (links.len() - phase).div_ceil(SPACING);
        legs.resize(count, Leg::default());
        steps.clear();
        steps.reserve(links.len() / LANES + 8 * SPACING);
        // Each lane's leg and the step at which it began. One that has none goes on to no purpose.
        let (mut unbegun, mut unended) = (0..count, count);
        let mut walked: [_; LANES] = std::array::from_fn(|_| unbegun.next().map(|leg| (leg, 0)));
        let mut places = walked.map(|leg| leg.map_or(0, |(leg, _)| leg * SPACING + phase));
        while unended > 0 {
            let (mut step, mut has_arrived) = ([0; LANES], false);
            for (byte, place) in step.iter_mut().zip(&mut places) {
                let link = links[*place];
                (*byte, *place) = (link as u8, link as usize >> 8);
                has_arrived |= *place % SPACING == phase;
            }
            steps.push(step);
            if !has_arrived {
                continue;
            }
            for (lane, place) in places.iter_mut().enumerate() {
                let Some((leg, began)) = walked[lane].filter(|_| *place % SPACING == phase) else {
                    continue;
                };
                legs[leg] = Leg { lane, steps: began..steps.len(), next: *place / SPACING };
                unended -= 1;
                walked[lane] = unbegun.next().map(|leg| (leg, steps.len()));
                *place = walked[lane].map_or(*place, |(leg, _)| leg * SPACING + phase);
            }
        }
    }
}
