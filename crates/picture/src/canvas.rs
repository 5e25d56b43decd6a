//! Keeps the compressed bands of a picture, and redoes those that are out of date.

use std::ops::Range;

use crate::format::{Band, Format};
use crate::pool::Batch;
use crate::view::View;
use crate::{Error, Frame, Image};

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
        for band in 0..self.view.bands() {
            if differs(self.view.screen_rows(band)) {
                self.layers.iter_mut().for_each(|layer| layer[band] = None);
                self.image = None;
            }
        }
        if self.image.is_none() {
            self.image = (0..Format::ALL.len()).find_map(|layer| self.encode(frame, layer));
        }
        self.image.clone().ok_or(Error::OverBudget { size: self.view.size, budget: self.budget })
    }

    /// The image in one format, which is given up as soon as it passes the budget.
    fn encode(&mut self, frame: &Frame, layer: usize) -> Option<Image> {
        let (format, bands) = (Format::ALL[layer], &mut self.layers[layer]);
        let mut batch = Batch::new(format, bands);
        for band in 0..self.view.bands() {
            if batch.bands()[band].is_none() {
                let bytes: usize = batch.bands().iter().flatten().map(|b| b.data.len()).sum();
                if bytes > self.budget {
                    return None;
                }
                batch.compress(band, self.view.render(frame, band));
            }
        }
        batch.finish();
        format.join(self.view.size, &bands.iter().flatten().collect::<Vec<_>>(), self.budget)
    }
}
