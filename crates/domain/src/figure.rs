//! The pictures in a document, and a model's words for them.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Passage, digest};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Figure {
    /// Its path or address, or for one that the document holds, a digest.
    pub source: String,
    pub caption: String,
    /// The picture, or why it cannot be had.
    pub image: Result<Image, String>,
    /// Empty until a model has described it.
    pub description: Passage,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Image {
    pub media_type: String,
    pub digest: String,
    #[serde(with = "encoded")]
    pub bytes: Arc<[u8]>,
}

/// What a model saw in a figure.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Description {
    pub document: String,
    pub source: String,
    /// A digest of the picture.
    pub image: String,
    pub text: String,
}

impl Image {
    pub fn new(media_type: &str, bytes: &[u8]) -> Self {
        Self { media_type: media_type.into(), digest: digest([bytes]), bytes: bytes.into() }
    }
}

impl Description {
    /// A picture is the same in any document. Where it is not at hand, its description is taken on trust.
    pub fn is_of(&self, document: &str, figure: &Figure) -> bool {
        match &figure.image {
            Ok(image) => image.digest == self.image,
            Err(_) => self.document == document && self.source == figure.source,
        }
    }
}

mod encoded {
    use std::sync::Arc;

    use base64::prelude::{BASE64_STANDARD, Engine};
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&BASE64_STANDARD.encode(bytes))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Arc<[u8]>, D::Error> {
        BASE64_STANDARD.decode(String::deserialize(deserializer)?).map(Arc::from).map_err(D::Error::custom)
    }
}
