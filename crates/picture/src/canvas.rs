//! Keeps the compressed bands of a picture, and redoes those that are out of date.

use std::ops::Range;

use crate::{
    Error, Frame, Image,
    format::{Band, Format},
    pool::Batch,
    view::View,
};

pub(crate) struct Canvas {
    view: View,
    budget: usize,
    /// The bands in each of [`Format::ALL`]. Those of a format that passed the budget are kept,
    /// for they show at no cost that it still does.
    layers: [Vec<Option<Band>>; Format::ALL.len()],
    image: Option<Image>,
}

impl Canvas {
    pub fn new(view: View, budget: usize) -> Self {
        let layers = Format::ALL.map(|_| vec![None; view.bands()]);
        Self { view, budget, layers, image: None }
    }

    /// The image of `frame`. `differs` says whether some rows of the screen look different than
    /// they did in the previous call.
    pub fn paint(
        &mut self,
        frame: &Frame,
        mut differs: impl FnMut(Range<usize>) -> bool,
    ) -> Result<Image, Error> {
        for layer in 0..Format::ALL.len() {
            // The first pass also looks for changes, so workers compress while it is looking.
            self.encode(frame, layer, |rows| layer == 0 && differs(rows));
            if let Some(image) = &self.image {
                return Ok(image.clone());
            }
        }
        Err(Error::OverBudget { size: self.view.size, budget: self.budget })
    }

    /// Tries to have an image in one format, and stops compressing once that passes the budget.
    fn encode(
        &mut self,
        frame: &Frame,
        layer: usize,
        mut differs: impl FnMut(Range<usize>) -> bool,
    ) {
        let format = Format::ALL[layer];
        let mut batch = Batch::new(format);
        let mut fits = true;
        for band in 0..self.view.bands() {
            if differs(self.view.screen_rows(band)) {
                self.layers.iter_mut().for_each(|bands| bands[band] = None);
                self.image = None;
            }
            let bands = &mut self.layers[layer];
            if fits && bands[band].is_none() {
                let bytes: usize = bands[..band].iter().flatten().map(|b| b.data.len()).sum();
                fits = bytes <= self.budget;
                if fits {
                    batch.compress(self.view.render(frame, band), bands, band);
                }
            }
        }
        if fits && self.image.is_none() {
            let bands = &mut self.layers[layer];
            batch.finish(bands);
            let bands: Vec<_> = bands.iter().flatten().collect();
            self.image = format.join(self.view.size, &bands, self.budget);
        }
    }
}
