use match_runtime::{RewriteError, RuleSetError};

use crate::Value;

/// Why a model was not fused.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("not an ONNX model: {0}")]
    Protobuf(#[from] protobuf::Error),
    #[error("not an ONNX model: {0}")]
    Malformed(&'static str),
    #[error("the model's messages are nested more than {0} deep")]
    TooDeep(usize),
    #[error("the model would be larger than protobuf's limit of 2 GiB")]
    TooLarge,
    #[error("{user} uses {name:?}, which nothing defines before it")]
    Undefined { user: String, name: String },
    #[error("{0:?} is defined twice")]
    Redefined(String),
    #[error("the data of tensor {0:?} does not fit its shape")]
    TensorSize(String),
    #[error(
        "tensor {tensor:?} is stored in {location:?}, so the output must go in the input's folder, \
         under another name than that file's"
    )]
    ExternalData { tensor: String, location: String },
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Rules(#[from] RuleSetError),
    #[error(transparent)]
    Rewrite(#[from] RewriteError<Value, std::convert::Infallible>),
}
