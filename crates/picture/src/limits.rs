//! How large an image a model takes.

use crate::Size;

/// A model pays one token for each square of this side.
const TOKEN_SIDE: u32 = 28;

/// The most pixels, tokens and bytes that an image may have.
///
/// The default is what every Claude model takes unshrunk: 1568 pixels a side and 1568 tokens. Its
/// budget of 500 KB keeps the base64 under the 1 MB that some clients allow a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    bounds: Size,
    tokens: u64,
    pub(crate) bytes: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { bounds: Size::new(1568, 1568), tokens: 1568, bytes: 500_000 }
    }
}

impl Limits {
    /// Allows any image inside `bounds`, whatever its tokens. The byte budget is the default one.
    pub fn within(bounds: Size) -> Self {
        Self { bounds, tokens: u64::MAX, ..Self::default() }
    }

    /// Sets the most bytes that an image may have before base64.
    #[must_use]
    pub fn with_byte_budget(self, bytes: usize) -> Self {
        Self { bytes, ..self }
    }

    /// Whether an image of this size is within the limits on pixels and tokens.
    pub fn allows(&self, size: Size) -> bool {
        let tokens = Size::new(size.width.div_ceil(TOKEN_SIDE), size.height.div_ceil(TOKEN_SIDE));
        size.width <= self.bounds.width
            && size.height <= self.bounds.height
            && tokens.area() <= self.tokens
    }

    /// The largest allowed size that has the shape of `screen` and is no larger than it.
    pub fn fit(&self, screen: Size) -> Size {
        let with_long_side = |side| screen.scaled_into(Size::new(side, side));
        let (mut allowed, mut ceiling) = (1, screen.width.max(screen.height));
        while allowed < ceiling {
            let side = allowed + (ceiling - allowed).div_ceil(2);
            if self.allows(with_long_side(side)) {
                allowed = side;
            } else {
                ceiling = side - 1;
            }
        }
        with_long_side(allowed)
    }
}
