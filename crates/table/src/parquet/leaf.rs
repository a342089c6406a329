//! Reads a batch of one leaf column, and writes its values as JSON.

use std::fmt::{Debug, Display, Write};

use chrono::DateTime;
use jsift_tree::write_string;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit};
use parquet::column::reader::ColumnReader;
use parquet::data_type::{ByteArray, Decimal, FixedLenByteArray, Int96};
use parquet::errors::Result;
use parquet::record::Field;
use parquet::schema::types::ColumnDescriptor;

use super::guard::uneven;

const NANOS_PER_SECOND: i128 = 1_000_000_000;
const NANOS_PER_DAY: i128 = 86_400 * NANOS_PER_SECOND;
const JULIAN_DAY_OF_1970: i128 = 2_440_588;

/// Some rows of one leaf column.
pub(super) struct Leaf {
    values: Values,
    kind: Kind,
    definitions: Vec<i16>,
    repetitions: Vec<i16>,
    max_definition: i16,
    entries: usize,
    next_entry: usize,
    next_value: usize,
}

enum Values {
    Bool(Vec<bool>),
    Int32(Vec<i32>),
    Int64(Vec<i64>),
    Int96(Vec<Int96>),
    Float(Vec<f32>),
    Double(Vec<f64>),
    Bytes(Vec<ByteArray>),
    FixedBytes(Vec<FixedLenByteArray>),
}

impl Leaf {
    /// Reads exactly so many `rows`.
    pub fn read(reader: &mut ColumnReader, column: &ColumnDescriptor, rows: usize) -> Result<Self> {
        let (mut definitions, mut repetitions) = (Vec::new(), Vec::new());
        macro_rules! read {
            ($reader:ident, $variant:ident) => {{
                let mut values = Vec::with_capacity(rows);
                let (definitions, repetitions) = (Some(&mut definitions), Some(&mut repetitions));
                let counts = $reader.read_records(rows, definitions, repetitions, &mut values)?;
                (Values::$variant(values), counts)
            }};
        }
        let (values, (rows_read, _, entries)) = match reader {
            ColumnReader::BoolColumnReader(reader) => read!(reader, Bool),
            ColumnReader::Int32ColumnReader(reader) => read!(reader, Int32),
            ColumnReader::Int64ColumnReader(reader) => read!(reader, Int64),
            ColumnReader::Int96ColumnReader(reader) => read!(reader, Int96),
            ColumnReader::FloatColumnReader(reader) => read!(reader, Float),
            ColumnReader::DoubleColumnReader(reader) => read!(reader, Double),
            ColumnReader::ByteArrayColumnReader(reader) => read!(reader, Bytes),
            ColumnReader::FixedLenByteArrayColumnReader(reader) => read!(reader, FixedBytes),
        };
        if rows_read != rows {
            return Err(uneven());
        }
        Ok(Self {
            values,
            kind: Kind::of(column),
            definitions,
            repetitions,
            max_definition: column.max_def_level(),
            entries,
            next_entry: 0,
            next_value: 0,
        })
    }

    pub fn expect_end(&self) -> Result<()> {
        if self.next_entry == self.entries { Ok(()) } else { Err(uneven()) }
    }

    pub fn definition(&self) -> Result<i16> {
        self.definitions.get(self.next_entry).copied().ok_or_else(uneven)
    }

    /// The end of a batch is the end of a row, so it continues no list.
    pub fn repetition(&self) -> i16 {
        self.repetitions.get(self.next_entry).copied().unwrap_or(0)
    }

    pub fn skip(&mut self) {
        self.next_entry += 1;
    }

    pub fn holds_text(&self) -> bool {
        matches!((&self.values, self.kind), (Values::Bytes(_), Kind::Plain))
    }

    /// The next value of a leaf that holds text.
    pub fn next_text(&mut self) -> Result<&[u8]> {
        let at = self.advance()?;
        let Values::Bytes(values) = &self.values else { return Err(uneven()) };
        values.get(at).map(ByteArray::data).ok_or_else(uneven)
    }

    /// Writes the next value, and returns whether it could be written.
    pub fn write(&mut self, out: &mut String) -> Result<bool> {
        let (at, kind) = (self.advance()?, self.kind);
        let written = match &self.values {
            Values::Bool(values) => values.get(at).map(|value| debug(value, out)),
            Values::Int32(values) => values.get(at).map(|&value| match kind {
                Kind::Unsigned => debug(value.cast_unsigned(), out),
                _ => kind.write_integer(value.into(), out),
            }),
            Values::Int64(values) => values.get(at).map(|&value| kind.write_integer(value, out)),
            Values::Int96(values) => values.get(at).map(|value| write_int96(value, out)),
            Values::Float(values) => values.get(at).map(|&value| write_float(value, out)),
            Values::Double(values) => values.get(at).map(|&value| write_float(value, out)),
            Values::Bytes(values) => values.get(at).map(|value| kind.write_bytes(value, out)),
            Values::FixedBytes(values) => values.get(at).map(|value| kind.write_bytes(value, out)),
        };
        written.ok_or_else(uneven)
    }

    /// Moves past an entry that has a value, and returns the value's index.
    fn advance(&mut self) -> Result<usize> {
        if self.max_definition > 0 && self.definition()? != self.max_definition {
            return Err(uneven());
        }
        self.next_entry += 1;
        self.next_value += 1;
        Ok(self.next_value - 1)
    }
}

/// What a column's integers or bytes mean. A `unit` is in nanoseconds.
#[derive(Clone, Copy)]
enum Kind {
    Plain,
    Unsigned,
    Decimal { precision: i32, scale: i32 },
    Date,
    Time { unit: i128 },
    Timestamp { unit: i128, utc: bool },
    Float16,
    Uuid,
    Interval,
}

impl Kind {
    fn of(column: &ColumnDescriptor) -> Self {
        use ConvertedType as Old;
        let nanos = |unit: &TimeUnit| match unit {
            TimeUnit::MILLIS => 1_000_000,
            TimeUnit::MICROS => 1_000,
            TimeUnit::NANOS => 1,
        };
        // The reader fills in the converted type wherever the logical type has one.
        match (column.logical_type_ref(), column.converted_type()) {
            (Some(LogicalType::Time(time)), _) => Self::Time { unit: nanos(&time.unit) },
            (Some(LogicalType::Timestamp(time)), _) => {
                Self::Timestamp { unit: nanos(&time.unit), utc: time.is_adjusted_to_u_t_c }
            }
            (Some(LogicalType::Float16), _) => Self::Float16,
            (Some(LogicalType::Uuid), _) => Self::Uuid,
            (_, Old::UINT_8 | Old::UINT_16 | Old::UINT_32 | Old::UINT_64) => Self::Unsigned,
            (_, Old::DECIMAL) => {
                Self::Decimal { precision: column.type_precision(), scale: column.type_scale() }
            }
            (_, Old::DATE) => Self::Date,
            (_, Old::TIME_MILLIS) => Self::Time { unit: 1_000_000 },
            (_, Old::TIME_MICROS) => Self::Time { unit: 1_000 },
            (_, Old::TIMESTAMP_MILLIS) => Self::Timestamp { unit: 1_000_000, utc: true },
            (_, Old::TIMESTAMP_MICROS) => Self::Timestamp { unit: 1_000, utc: true },
            (_, Old::INTERVAL) => Self::Interval,
            _ => Self::Plain,
        }
    }

    fn write_integer(self, value: i64, out: &mut String) -> bool {
        let unit = match self {
            Self::Unsigned => return debug(value.cast_unsigned(), out),
            Self::Decimal { precision, scale } => {
                return write_decimal(Decimal::from_i64(value, precision, scale), out);
            }
            Self::Date => NANOS_PER_DAY,
            Self::Time { unit } | Self::Timestamp { unit, .. } => unit,
            _ => return debug(value, out),
        };
        self.write_time(i128::from(value) * unit, out)
    }

    fn write_time(self, nanos: i128, out: &mut String) -> bool {
        let seconds = i64::try_from(nanos.div_euclid(NANOS_PER_SECOND)).unwrap_or(i64::MAX);
        match (DateTime::from_timestamp(seconds, nanos.rem_euclid(NANOS_PER_SECOND) as u32), self) {
            // DuckDB stores its infinite dates as the extreme integers.
            (None, _) => quoted(if nanos < 0 { "-infinity" } else { "infinity" }, out),
            (Some(time), Self::Date) => quoted(time.date_naive(), out),
            (Some(time), Self::Time { .. }) => quoted(time.time(), out),
            (Some(time), Self::Timestamp { utc: true, .. }) => {
                quoted(format_args!("{time:?}"), out)
            }
            (Some(time), _) => quoted(format_args!("{:?}", time.naive_utc()), out),
        }
    }

    fn write_bytes(self, value: &ByteArray, out: &mut String) -> bool {
        match (self, value.data()) {
            (Self::Decimal { precision, scale }, _) => {
                write_decimal(Decimal::from_bytes(value.clone(), precision, scale), out)
            }
            (Self::Float16, &[low, high]) => {
                write_float(widen(u16::from_le_bytes([low, high])), out)
            }
            (Self::Uuid, bytes) if bytes.len() == 16 => {
                let mut hex: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
                [20, 16, 12, 8].into_iter().for_each(|at| hex.insert(at, '-'));
                quoted(hex, out)
            }
            (Self::Interval, bytes) if bytes.len() == 12 => {
                let [months, days, millis] =
                    [0, 1, 2].map(|at| u32::from_le_bytes(bytes.as_chunks().0[at]));
                quoted(format_args!("P{months}M{days}DT{}S", f64::from(millis) / 1e3), out)
            }
            (_, bytes) => {
                simdutf8::basic::from_utf8(bytes).map(|text| write_string(text, out)).is_ok()
            }
        }
    }
}

/// Spark's timestamps: the nanoseconds of the day, then the Julian day.
fn write_int96(value: &Int96, out: &mut String) -> bool {
    let [low, high, day] = [0, 1, 2].map(|at| i128::from(value.data()[at]));
    let nanos = (day - JULIAN_DAY_OF_1970) * NANOS_PER_DAY + (high << 32 | low);
    Kind::Timestamp { unit: 1, utc: false }.write_time(nanos, out)
}

fn write_decimal(value: Decimal, out: &mut String) -> bool {
    quoted(Field::Decimal(value).to_string().trim_end_matches('.'), out)
}

fn write_float(value: impl Into<f64> + Debug + Copy, out: &mut String) -> bool {
    if value.into().is_finite() { debug(value, out) } else { out.write_str("null").is_ok() }
}

/// The value of a half-precision float, or NaN if it is not finite.
fn widen(bits: u16) -> f32 {
    let fraction = f32::from(bits & 0x3ff);
    let size = match i32::from(bits >> 10 & 31) {
        0 => fraction * 2f32.powi(-24),
        31 => f32::NAN,
        exponent => (1024.0 + fraction) * 2f32.powi(exponent - 25),
    };
    if bits >> 15 == 0 { size } else { -size }
}

/// Unlike `Display`, `Debug` gives large floats an exponent.
fn debug(value: impl Debug, out: &mut String) -> bool {
    write!(out, "{value:?}").is_ok()
}

/// For text that needs no escapes.
fn quoted(value: impl Display, out: &mut String) -> bool {
    write!(out, "\"{value}\"").is_ok()
}
