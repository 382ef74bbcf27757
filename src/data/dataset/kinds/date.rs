//! Dates and times, held as days since 1970.

use serde::{Deserialize, Serialize};

use super::{FeatureKind, KindMethods, Storage};
use crate::{
    Error, Result,
    data::{
        dataset::{
            Context, DateOrder, Encoder, Profile, Raw, Value,
            dates::{self, SECONDS_IN_A_DAY},
            times::{self, Clock},
        },
        sample::Column,
        table::{Dtype, quoted},
    },
};

/// Under `IS_LOCAL`, offsets from UTC are ignored, so that 9:00 is one time of day in summer and in winter.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Dates<const IS_LOCAL: bool> {
    /// The order of their parts, if it is settled.
    pub(crate) order: Option<DateOrder>,
}

impl<const IS_LOCAL: bool> Dates<IS_LOCAL> {
    /// Makes each cell its days, and gives the order that they settle.
    pub(crate) fn parse(self, raw: &mut Raw, context: &Context) -> Result<Self> {
        match raw.heading.dtype {
            Dtype::Days => {
                Profile::of(raw, None, context).parse(raw, context, "")?;
                Ok(Self { order: None })
            }
            Dtype::UtcDates if IS_LOCAL => {
                let name = quoted(raw.name());
                Err(Error::input(format!("{name} has a time zone that ksweep does not know, so it has no local time"))
                    .help("save the local times without the zone, as pandas' .dt.tz_localize(None) gives them"))
            }
            _ => {
                let clock = if IS_LOCAL { Clock::Local } else { Clock::Utc };
                Ok(Self { order: times::parse(raw, SECONDS_IN_A_DAY, clock, self.order, context)? })
            }
        }
    }
}

impl<const IS_LOCAL: bool> KindMethods for Dates<IS_LOCAL> {
    fn feature_kind(&self) -> FeatureKind {
        FeatureKind::Number
    }

    fn storage(&self) -> Storage {
        Storage::Numbers
    }

    fn describe(&self) -> String {
        "date, in days since 1970".to_owned()
    }

    fn takes(&self, dtype: Dtype) -> bool {
        !dtype.is_vectors()
    }

    fn read(&self, mut raw: Raw, _: &Encoder, context: &Context) -> Result<Column> {
        self.parse(&mut raw, context)?;
        Ok(Column::Numbers(raw.cells.into_numbers()))
    }

    fn write(&self, column: &Column, row: u32, each: &mut dyn FnMut(Value)) {
        each(Value::Text(&self.show(column, row)));
    }

    fn show(&self, column: &Column, row: u32) -> String {
        dates::show(column.number(row, 0))
    }
}
