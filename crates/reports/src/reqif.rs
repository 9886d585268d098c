//! A release as ReqIF: a chapter for each functionality, and in it an object for each requirement.

use std::io;

use itertools::Itertools;
use proviso_cases::Export;
use proviso_domain::digest;
use proviso_records::{Release, Trace};
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use crate::workbook::{facts, file_stem};

type Xml = Writer<Vec<u8>>;
type Written = io::Result<()>;

/// The first three are the names by which other tools know an id, a heading and a text.
const ATTRIBUTES: [&str; 9] = [
    "ReqIF.ForeignID",
    "ReqIF.ChapterName",
    "ReqIF.Text",
    "Source",
    "Status",
    "Reason",
    "Tests",
    "Findings",
    "Departures",
];
const STRING: &str = "proviso-string";
const OBJECT_TYPE: &str = "proviso-requirement";
const SPECIFICATION_TYPE: &str = "proviso-specification";

struct Exporter<'a> {
    release: &'a Release,
    chapters: Vec<(&'a String, Vec<&'a Trace>)>,
    time: String,
}

pub fn reqif(release: &Release, traces: &[Trace]) -> Export {
    let standing = || traces.iter().filter(|trace| !trace.is_removed());
    let mut chapters = standing().into_group_map_by(|trace| &trace.functionality);
    let chapters = standing().filter_map(|trace| chapters.remove_entry(&trace.functionality)).collect();
    let mut xml = Writer::new_with_indent(Vec::new(), b' ', 1);
    let exporter = Exporter { release, chapters, time: format!("{:.0}", release.signed_at) };
    exporter.file(&mut xml).expect("it is written to memory");
    Export {
        file_name: format!("{}.reqif", file_stem(release)),
        media_type: "application/xml",
        content: xml.into_inner(),
    }
}

impl Exporter<'_> {
    fn file(&self, xml: &mut Xml) -> Written {
        xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
        element(xml, "REQ-IF", &[("xmlns", "http://www.omg.org/spec/ReqIF/20110401/reqif.xsd")], |xml| {
            element(xml, "THE-HEADER", &[], |xml| self.header(xml))?;
            element(xml, "CORE-CONTENT", &[], |xml| {
                element(xml, "REQ-IF-CONTENT", &[], |xml| {
                    self.types(xml)?;
                    element(xml, "SPEC-OBJECTS", &[], |xml| self.objects(xml))?;
                    element(xml, "SPECIFICATIONS", &[], |xml| self.specification(xml))
                })
            })
        })
    }

    fn header(&self, xml: &mut Xml) -> Written {
        element(xml, "REQ-IF-HEADER", &[("IDENTIFIER", &self.id("header", &self.time))], |xml| {
            let comment = facts(self.release).iter().map(|(label, value)| format!("{label}: {value}")).join("\n");
            let fields = [
                ("COMMENT", comment.as_str()),
                ("CREATION-TIME", &self.time),
                ("REQ-IF-TOOL-ID", "Proviso"),
                ("REQ-IF-VERSION", "1.0"),
                ("SOURCE-TOOL-ID", "Proviso"),
                ("TITLE", &self.release.name),
            ];
            fields.into_iter().try_for_each(|(name, value)| text(xml, name, value))
        })
    }

    fn types(&self, xml: &mut Xml) -> Written {
        element(xml, "DATATYPES", &[], |xml| {
            let attributes = [("IDENTIFIER", STRING), ("LAST-CHANGE", &self.time), ("MAX-LENGTH", "1000000")];
            element(xml, "DATATYPE-DEFINITION-STRING", &attributes, |_| Ok(()))
        })?;
        let attribute = |xml: &mut Xml, name| {
            self.identified(xml, "ATTRIBUTE-DEFINITION-STRING", name, name, |xml| {
                reference(xml, "TYPE", "DATATYPE-DEFINITION-STRING-REF", STRING)
            })
        };
        element(xml, "SPEC-TYPES", &[], |xml| {
            self.identified(xml, "SPEC-OBJECT-TYPE", OBJECT_TYPE, "Requirement", |xml| {
                element(xml, "SPEC-ATTRIBUTES", &[], |xml| {
                    ATTRIBUTES.into_iter().try_for_each(|name| attribute(xml, name))
                })
            })?;
            self.identified(xml, "SPECIFICATION-TYPE", SPECIFICATION_TYPE, "Specification", |_| Ok(()))
        })
    }

    fn objects(&self, xml: &mut Xml) -> Written {
        let findings =
            self.release.findings.iter().map(|it| {
                (&it.requirement, format!("{} {}: {}", it.id, it.title, it.waiver.as_deref().unwrap_or("open")))
            });
        let departures = self.release.departures.iter().map(|it| {
            (
                &it.requirement,
                format!("{} ({}): {}", it.scenario, if it.is_confirmed { "confirmed" } else { "open" }, it.oracle),
            )
        });
        let remarks = [findings.into_group_map(), departures.into_group_map()];
        for (name, traces) in &self.chapters {
            self.object(xml, &self.id("chapter", name), ["", name, "", "", "", "", "", "", ""])?;
            for Trace { id, quote, origin, status, reason, tests, .. } in traces {
                let [findings, departures] = remarks.each_ref().map(|all| all.get(id).into_iter().flatten().join("\n"));
                let values = [
                    id.as_str(),
                    "",
                    quote,
                    origin,
                    status.label(),
                    reason,
                    &tests.iter().join("\n"),
                    &findings,
                    &departures,
                ];
                self.object(xml, &self.id("requirement", id.as_str()), values)?;
            }
        }
        Ok(())
    }

    fn object(&self, xml: &mut Xml, id: &str, values: [&str; 9]) -> Written {
        let value = |xml: &mut Xml, (name, value): (&str, &str)| {
            element(xml, "ATTRIBUTE-VALUE-STRING", &[("THE-VALUE", value)], |xml| {
                reference(xml, "DEFINITION", "ATTRIBUTE-DEFINITION-STRING-REF", name)
            })
        };
        self.identified(xml, "SPEC-OBJECT", id, "", |xml| {
            let mut given = ATTRIBUTES.into_iter().zip(values).filter(|(_, value)| !value.is_empty());
            element(xml, "VALUES", &[], |xml| given.try_for_each(|pair| value(xml, pair)))?;
            reference(xml, "TYPE", "SPEC-OBJECT-TYPE-REF", OBJECT_TYPE)
        })
    }

    fn specification(&self, xml: &mut Xml) -> Written {
        self.identified(xml, "SPECIFICATION", &self.id("specification", ""), &self.release.project, |xml| {
            reference(xml, "TYPE", "SPECIFICATION-TYPE-REF", SPECIFICATION_TYPE)?;
            element(xml, "CHILDREN", &[], |xml| {
                self.chapters.iter().try_for_each(|(name, traces)| {
                    let children = traces.iter().map(|trace| self.id("requirement", trace.id.as_str())).collect_vec();
                    self.place(xml, &self.id("chapter", name), &children)
                })
            })
        })
    }

    fn place(&self, xml: &mut Xml, object: &str, children: &[String]) -> Written {
        self.identified(xml, "SPEC-HIERARCHY", &format!("place-of-{object}"), "", |xml| {
            reference(xml, "OBJECT", "SPEC-OBJECT-REF", object)?;
            if children.is_empty() {
                return Ok(());
            }
            element(xml, "CHILDREN", &[], |xml| children.iter().try_for_each(|child| self.place(xml, child, &[])))
        })
    }

    fn identified(
        &self,
        xml: &mut Xml,
        kind: &str,
        id: &str,
        name: &str,
        inner: impl FnOnce(&mut Xml) -> Written,
    ) -> Written {
        let attributes = [("IDENTIFIER", id), ("LAST-CHANGE", &self.time), ("LONG-NAME", name)];
        element(xml, kind, &attributes[..if name.is_empty() { 2 } else { 3 }], inner)
    }

    /// The same in every export of the project, so that a tool updates its objects instead of adding them again.
    fn id(&self, kind: &str, name: &str) -> String {
        format!("{kind}-{}", digest([&self.release.project, name]))
    }
}

fn element(xml: &mut Xml, name: &str, attributes: &[(&str, &str)], inner: impl FnOnce(&mut Xml) -> Written) -> Written {
    let attributes = attributes.iter().map(|(name, value)| (*name, legal(value))).collect_vec();
    let start =
        xml.create_element(name).with_attributes(attributes.iter().map(|(name, value)| (*name, value.as_str())));
    start.write_inner_content(inner).map(drop)
}

fn text(xml: &mut Xml, name: &str, value: &str) -> Written {
    xml.create_element(name).write_text_content(BytesText::new(&legal(value))).map(drop)
}

fn reference(xml: &mut Xml, holder: &str, kind: &str, id: &str) -> Written {
    element(xml, holder, &[], |xml| text(xml, kind, id))
}

/// XML has no way to write most control characters.
pub(crate) fn legal(text: &str) -> String {
    text.replace(|it: char| it < ' ' && !it.is_ascii_whitespace() || "\u{c}\u{fffe}\u{ffff}".contains(it), "\u{fffd}")
}
