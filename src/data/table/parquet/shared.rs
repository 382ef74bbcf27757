//! One file that many threads read, each at its own offset, so that it is never held whole.

use std::{
    io::{self, BufReader, Read, Seek, SeekFrom},
    sync::{Arc, Mutex},
};

use bytes::Bytes;
use parquet::{
    errors::{ParquetError, Result},
    file::reader::{ChunkReader, Length},
};

use crate::{basics::parallel::locked, data::table::Input};

trait Seekable: Read + Seek + Send {}

impl<T: Read + Seek + Send> Seekable for T {}

/// The parquet crate reads a plain `File` through handles that share one offset.
#[derive(Clone)]
pub struct Shared {
    file: Arc<Mutex<Box<dyn Seekable>>>,
    size: u64,
    offset: u64,
}

impl Shared {
    pub fn new(mut input: Input) -> crate::Result<Self> {
        let (size, file): (u64, Box<dyn Seekable>) = match (input.size, input.file.take()) {
            (Some(size), Some(file)) => (size, Box::new(file)),
            _ => input.into_bytes().map(|bytes| (bytes.len() as u64, Box::new(io::Cursor::new(bytes)) as _))?,
        };
        Ok(Self { file: Arc::new(Mutex::new(file)), size, offset: 0 })
    }
}

impl Read for Shared {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = locked(&self.file);
        file.seek(SeekFrom::Start(self.offset))?;
        let length = file.read(buffer)?;
        self.offset += length as u64;
        Ok(length)
    }
}

impl Length for Shared {
    fn len(&self) -> u64 {
        self.size
    }
}

impl ChunkReader for Shared {
    type T = BufReader<Self>;

    fn get_read(&self, offset: u64) -> Result<Self::T> {
        Ok(BufReader::with_capacity(1024, Self { offset, ..self.clone() }))
    }

    fn get_bytes(&self, offset: u64, length: usize) -> Result<Bytes> {
        if offset.saturating_add(length as u64) > self.size {
            return Err(ParquetError::EOF("it ends before its data does".to_owned()));
        }
        let mut bytes = vec![0; length];
        Self { offset, ..self.clone() }.read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}
