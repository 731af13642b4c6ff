//! The levels to which steering moves a model.

use super::Model;
use crate::level::Level;

impl Model {
    /// The level at which a hurried reply is finished: the lowest one, or the lowest that keeps the
    /// prompt cache if the model has effort markers.
    pub fn hurried_level(&self) -> Level {
        let levels = self.profile.offers().iter().map(|offer| offer.level);
        let cached = levels
            .filter(|level| self.marked_effort(*level).is_some())
            .min_by_key(|level| level.rank());
        cached.unwrap_or(self.profile.lowest().level)
    }

    /// Whether hurrying a reply that runs at `level` would change its request.
    pub fn can_hurry(&self, level: Level) -> bool {
        let (now, hurried) = (self.profile.remap(level), self.profile.remap(self.hurried_level()));
        hurried.level.rank() < now.level.rank() && hurried.fields != now.fields
    }

    /// The next level above `level`, up to `cap`, that changes the request.
    pub fn next_level(&self, level: Level, cap: Option<Level>) -> Option<Level> {
        let now = self.profile.remap(level);
        let higher = self.profile.offers_within(cap).filter(|offer| {
            offer.level.rank() > now.level.rank()
                && (offer.fields != now.fields || offer.level == Level::Ultra)
        });
        // Of levels that send the same request, the one that really runs has no caveat.
        let next = higher
            .clone()
            .min_by_key(|offer| (offer.level.rank(), offer.level == Level::Adaptive))?;
        let truthful =
            higher.filter(|offer| offer.fields == next.fields).find(|offer| offer.caveat.is_none());
        Some(truthful.unwrap_or(next).level)
    }
}
