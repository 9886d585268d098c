//! The pictures that a document holds or points at. None is ever fetched from the network.

use std::collections::HashMap;

use data_url::DataUrl;
use percent_encoding::percent_decode_str;
use proviso_domain::{Block, Document, Figure, Image, Passage, Position, digest};

use crate::bundle::File;
use crate::text::passage;

/// What providers take, once it is encoded.
const MAX_IMAGE_BYTES: usize = 3 << 20;
const MEDIA_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const MISSING: &str = "its file did not come with the document";
const REMOTE: &str = "it is on the web, and nothing is fetched";

/// The file at a path from the document's folder.
pub type Beside<'a> = &'a dyn Fn(&str) -> Option<Vec<u8>>;
pub type Picture = Result<Image, String>;

/// A figure that the document gives by its address.
pub fn linked(address: &str, caption: &str, at: Position) -> Block {
    match DataUrl::process(address) {
        Ok(url) => {
            held(url.decode_to_vec().map_err(|it| it.to_string()).and_then(|(bytes, _)| image(&bytes)), caption, at)
        }
        Err(_) => {
            let is_remote = address.starts_with("//") || address.starts_with("http");
            figure(address.into(), Err(if is_remote { REMOTE } else { MISSING }.into()), caption, at)
        }
    }
}

pub fn held(image: Picture, caption: &str, at: Position) -> Block {
    figure(image.as_ref().map(|image| image.digest.clone()).unwrap_or_default(), image, caption, at)
}

fn figure(source: String, image: Picture, caption: &str, at: Position) -> Block {
    let caption = passage(caption, at.clone()).text;
    Block::Figure(Figure { source, caption, image, description: Passage { at, ..Passage::default() } })
}

/// Gives the linked figures their pictures, and returns the files that were used.
pub fn load(document: &mut Document, beside: Beside<'_>) -> Vec<File> {
    let mut files = Vec::new();
    let mut found: HashMap<String, Option<Picture>> = HashMap::new();
    document.change_figures(&mut |figure| {
        if figure.image.as_ref().is_ok() || figure.source.is_empty() {
            return;
        }
        let address = figure.source.split(['?', '#']).next().unwrap_or_default();
        let picture = found.entry(percent_decode_str(address).decode_utf8_lossy().into()).or_insert_with_key(|name| {
            let content = beside(name)?;
            let picture = image(&content);
            files.extend(picture.is_ok().then(|| File { name: name.clone(), content }));
            Some(picture)
        });
        if let Some(picture) = picture {
            figure.image = picture.clone();
        }
    });
    if !files.is_empty() {
        let images = document.figures().into_iter().flat_map(|figure| &figure.image).map(|image| &image.digest);
        document.digest = digest(images.chain([&document.digest]));
    }
    files
}

pub fn is_picture(file: &File) -> bool {
    crate::Format::of(&file.name).is_none() && (infer::is_image(&file.content) || file.name.ends_with(".svg"))
}

pub fn image(bytes: &[u8]) -> Picture {
    match infer::get(bytes).map(|kind| kind.mime_type()).filter(|kind| MEDIA_TYPES.contains(kind)) {
        _ if bytes.len() > MAX_IMAGE_BYTES => Err(format!("it is larger than {} MiB", MAX_IMAGE_BYTES >> 20)),
        Some(media_type) => Ok(Image::new(media_type, bytes)),
        None => Err("it is not a PNG, JPEG, GIF or WebP picture".into()),
    }
}
