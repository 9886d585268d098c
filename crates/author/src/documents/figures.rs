//! Has figures described, so that analysis can put the words in their place.

use itertools::Itertools;
use proviso_domain::{Description, Document, Figure, Image, Knowledge};
use proviso_llm::Request;
use serde::Deserialize;
use serde_json::json;

use crate::ModelAuthor;
use crate::prompt::tagged;
use crate::tasks::{Step, Task};

pub const FIGURES: Step = Step {
    purpose: "figures",
    prompts: &[include_str!("../../prompts/figure.md")],
    room: 0,
    failed_to: "describe the figure",
    instead: "what it shows is not checked",
};

struct Picture<'a> {
    document: &'a str,
    figure: &'a Figure,
    image: &'a Image,
}

#[derive(Deserialize)]
struct Reply {
    description: String,
}

impl ModelAuthor {
    pub(super) fn describe_figures(&self, documents: &[Document], knowledge: &mut Knowledge) {
        let figures =
            documents.iter().flat_map(|document| document.figures().into_iter().map(|it| (&document.name, it)));
        let (known, unknown): (Vec<_>, Vec<_>) =
            figures.partition(|(document, figure)| knowledge.figures.iter().any(|own| own.is_of(document, figure)));
        knowledge.figures.retain(|own| known.iter().any(|(document, figure)| own.is_of(document, figure)));
        let mut pictures = Vec::new();
        for (document, figure) in unknown {
            match &figure.image {
                Ok(image) => pictures.push(Picture { document, figure, image }),
                Err(why) => {
                    self.warn(format!("The figure at {} was not read: {why}.", figure.description.at.cite(document)))
                }
            }
        }
        let pictures = pictures.into_iter().unique_by(|it| &it.image.digest).collect_vec();
        let described = self.answer(&FIGURES, &pictures, |batch| {
            let request = Request {
                purpose: FIGURES.purpose,
                subject: batch[0].label(),
                instructions: FIGURES.instructions(),
                text: format!("Describe this figure.\n{}", tagged("caption", &batch[0].figure.caption)),
                image: Some(batch[0].image.clone()),
                answer: json!({"description": ""}),
                tools: Vec::new(),
            };
            Ok(vec![self.model.ask::<Reply>(&request)?.description])
        });
        knowledge.figures.extend(described.into_iter().map(|(picture, text)| Description {
            document: picture.document.into(),
            source: picture.figure.source.clone(),
            image: picture.image.digest.clone(),
            text: text.replace(char::is_control, " ").split_whitespace().join(" "),
        }));
    }
}

impl Task for Picture<'_> {
    fn key(&self) -> &str {
        &self.image.digest
    }

    fn label(&self) -> String {
        self.figure.description.at.cite(self.document)
    }

    fn pieces(&self) -> Vec<(&str, u64)> {
        vec![(&self.image.digest, 1)]
    }
}
