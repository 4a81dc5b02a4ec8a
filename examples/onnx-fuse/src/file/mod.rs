//! Model files.

mod read;
mod survey;
mod wire;
mod write;

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use crate::{Error, Graph};

/// The numbers of the protobuf fields that are taken apart.
mod field {
    pub const MODEL_GRAPH: u32 = 7;
    pub const MODEL_OPSET: u32 = 8;
    pub const GRAPH_NODE: u32 = 1;
    pub const GRAPH_INITIALIZER: u32 = 5;
    pub const GRAPH_VALUE_INFO: u32 = 13;
    pub const NODE_INPUT: u32 = 1;
    pub const ATTRIBUTE_FLOAT: u32 = 2;
    pub const ATTRIBUTE_INT: u32 = 3;
    pub const TENSOR_RAW_DATA: u32 = 9;
    pub const TENSOR_EXTERNAL_DATA: u32 = 13;
}

/// A model: its main graph, and all else as the file had it.
pub struct Model {
    pub graph: Graph,
    fields: Vec<wire::Field>,
    /// The graph's fields besides its nodes. An initializer or a type has the name of its value.
    graph_fields: Vec<(wire::Field, Option<String>)>,
    domains: HashSet<String>,
    /// The names of the nodes and values, those of subgraphs too.
    names: HashSet<String>,
    /// The files that hold external weights, each with one of its tensors.
    external: BTreeMap<String, String>,
    folder: PathBuf,
}

impl Model {
    /// Reads a model. It reads no external weights.
    pub fn open(path: &Path) -> Result<Self, Error> {
        read::model(fs::read(path)?.into(), folder(path)?)
    }

    /// Writes the model whole, or leaves `path` as it was.
    pub fn save(&self, path: &Path) -> Result<(), Error> {
        let folder = folder(path)?;
        let target = path.canonicalize().ok();
        for (location, tensor) in &self.external {
            let is_target = target.is_some() && folder.join(location).canonicalize().ok() == target;
            if folder != self.folder || is_target {
                let (tensor, location) = (tensor.clone(), location.clone());
                return Err(Error::ExternalData { tensor, location });
            }
        }
        let pieces = write::model(self)?;
        if pieces.len() > i32::MAX as usize {
            return Err(Error::TooLarge);
        }
        // Renaming would put a file in the place of a device or a pipe.
        if path.metadata().is_ok_and(|found| !found.is_file()) {
            return Err(std::io::Error::other("not a regular file").into());
        }
        let create = |path: &Path| fs::File::create_new(path);
        let mut file = BufWriter::new(tempfile::Builder::new().make_in(folder, create)?);
        pieces.0.iter().try_for_each(|piece| file.write_all(piece))?;
        let file = file.into_inner().map_err(|error| error.into_error())?;
        file.persist(path).map_err(|error| error.error)?;
        Ok(())
    }
}

fn folder(file: &Path) -> Result<PathBuf, Error> {
    let file = std::path::absolute(file)?;
    Ok(file.parent().unwrap_or(&file).canonicalize()?)
}
