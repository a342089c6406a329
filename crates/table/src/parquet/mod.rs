//! Parquet, read column by column. The `parquet` crate's own row reader allocates for every
//! value, panics on some valid types, and quotes cells in its errors.

mod cutter;
mod file;
mod group;
mod guard;
mod leaf;
mod piece;
mod shape;

use std::fs::File;
use std::sync::Arc;

use parquet::basic::{ConvertedType, Type as Physical};
use parquet::file::metadata::ParquetMetaDataReader;
use parquet::schema::types::Type;

pub(crate) use self::cutter::Cutter;
use self::file::SharedFile;
use self::group::Source;
use self::guard::guarded;
pub use self::guard::is_catching_panics;
pub(crate) use self::piece::Piece;
use self::shape::Builder;
use crate::columns::Columns;
use crate::error::Error;

/// Reads the footer. Returns the names of the columns that are read too.
pub(crate) fn open(file: File, columns: &Columns) -> Result<(Cutter, Vec<String>), Error> {
    let file = SharedFile::new(file)?;
    let metadata = guarded(|| ParquetMetaDataReader::new().parse_and_finish(&file))?;
    let schema = metadata.file_metadata().schema_descr();
    let fields = schema.root_schema().get_fields();
    let names: Vec<_> = fields.iter().map(|field| field.name().to_owned()).collect();
    let spelled = columns.spell(&names)?;
    let asked =
        || fields.iter().zip(&spelled).filter_map(|(field, name)| name.as_ref().and(Some(field)));

    // A nested column may be a provider's response, or a part of one.
    let has_reply = asked().any(|field| {
        if columns.is_reply(field.name()) {
            other_than_text(field).is_none()
        } else {
            field.is_group() && (columns.is_wanted)(field.name(), &[])
        }
    });
    if !has_reply {
        let reply = asked().find(|field| columns.is_reply(field.name()));
        return Err(match reply.and_then(|field| Some((field.name(), other_than_text(field)?))) {
            Some((name, holds)) => Error::NoText { name: name.to_owned(), holds, found: names },
            None => columns.no_reply(&names),
        });
    }

    let mut builder = Builder::default();
    let shapes = guarded(|| asked().map(|field| builder.column(field)).collect())?;
    let leaves = (0..schema.num_columns())
        .filter(|&at| spelled[schema.get_column_root_idx(at)].is_some())
        .collect();
    let cutter = Cutter::new(Source { file: Arc::new(file), metadata, shapes, leaves });
    Ok((cutter, spelled.into_iter().flatten().collect()))
}

/// What a column holds, if that can be no reply. A column that has only nulls may be one.
fn other_than_text(field: &Type) -> Option<&'static str> {
    let info = field.get_basic_info();
    if field.is_group() || info.logical_type_ref() == Some(&parquet::basic::LogicalType::Unknown) {
        return None;
    }
    match (field.get_physical_type(), info.converted_type()) {
        (Physical::BOOLEAN, _) => Some("booleans"),
        (_, ConvertedType::DECIMAL) => Some("numbers"),
        (Physical::BYTE_ARRAY | Physical::FIXED_LEN_BYTE_ARRAY, _) => None,
        _ => Some("numbers or times"),
    }
}
