//! How JUnit's tests are found and written.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use itertools::Itertools;
use proviso_domain::{CodeIndex, CodeType, Function, Symbol};
use proviso_plans::expectation::{Fact, Refusal};
use proviso_plans::script::{Form, Term, words_of};
use proviso_words::capitalised;
use regex::Regex;

use super::Java;
use crate::common::literal_text;
use crate::scripts::{
    Draft, Found, Idiom, NAME, Reader, Scouting, Spelling, Uses, indented, parse, replaced, statements,
};
use crate::syntax::{SourceFile, Syntax, folder_of};
use crate::text::{case_words, name_of};

const SPELLING: Spelling = Spelling {
    null: "null",
    bools: ["false", "true"],
    new: "new ",
    indent: "    ",
    comment: "//",
    end: ";",
    has_last_comma: false,
    has_named_arguments: false,
    has_records: false,
};
const STANDARD: [(&str, &str); 3] = [
    (
        "java.util",
        "ArrayList Arrays Collection Collections Comparator Deque HashMap \
         HashSet Iterator List Locale Map Optional Queue Set UUID",
    ),
    (
        "java.time",
        "Clock DayOfWeek Duration Instant LocalDate LocalDateTime LocalTime Month ZoneId ZoneOffset ZonedDateTime",
    ),
    ("java.math", "BigDecimal BigInteger RoundingMode"),
];
const ASSERTIONS: [&str; 5] = ["assertEquals", "assertFalse", "assertNull", "assertThrows", "assertTrue"];
const FAILING: &str = r#"    private static <T> T failing(Class<T> type, T collaborator, String name) {
        return type.cast(java.lang.reflect.Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (self, method, arguments) -> {
            if (method.getName().equals(name)) {
                throw new IllegalStateException(name + " failed");
            }
            try {
                return method.invoke(collaborator, arguments);
            } catch (java.lang.reflect.InvocationTargetException thrown) {
                throw thrown.getCause();
            }
        }));
    }
"#;

static CHECK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^([A-Z]\w*\.)?(assert\w*|verify\w*|fail)\(").expect("a valid pattern"));
static MODIFIERS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(@\w+(\(.*?\))? |(public|protected|private|static|final|synchronized|default) |<.*?> )*")
        .expect("a valid pattern")
});

fn annotations(node: Syntax<'_>) -> impl Iterator<Item = Syntax<'_>> {
    node.children().filter(|it| it.kind() == "modifiers").flat_map(Syntax::children)
}

fn is_marked(node: Syntax, names: &[&str]) -> bool {
    annotations(node).any(|it| names.contains(&it.field_text("name")))
}

/// The rows of `@CsvSource` and `@ValueSource`.
fn rows<'f>(test: Syntax<'f>, reader: &Reader<'f>) -> Option<HashMap<String, Term>> {
    let parameters = test.list("parameters");
    let Some(source) = annotations(test).find(|it| it.field_text("name").ends_with("Source")) else {
        return parameters.is_empty().then(HashMap::new);
    };
    let values = source.descendants().find(|it| it.kind() == "element_value_array_initializer")?.children();
    let cell = |(text, parameter): (&str, &Syntax)| match (text.trim(), parameter.field_text("type")) {
        ("", _) => Form::Null.into(),
        (text, "String") => Term::text(text.trim_matches('\'')),
        (text, ty) if ty.starts_with(char::is_uppercase) && text.starts_with(char::is_uppercase) => {
            Term::name(ty).member(text)
        }
        (text @ ("true" | "false"), _) => Form::Bool(text == "true").into(),
        (text, _) => Term::number(text),
    };
    let row = |value: Syntax<'f>| match reader.term(value).form {
        Form::Text(line) if source.field_text("name") == "CsvSource" => {
            let cells = line.split(',').zip(&parameters).map(cell).collect_vec();
            cells.iter().exactly_one().cloned().unwrap_or(Form::list().of(cells.clone()))
        }
        _ => reader.term(value),
    };
    reader.columns(&parameters.iter().map(|it| it.field_text("name")).collect_vec(), &Form::list().of(values.map(row)))
}

impl Idiom for Java {
    fn spelling(&self) -> &'static Spelling {
        &SPELLING
    }

    fn find_tests<'f>(&self, file: &'f SourceFile, reader: &Reader<'f>) -> Vec<Found<'f>> {
        let class = file.declarations().find(|it| it.kind() == "class_declaration");
        let members = class.map(|it| it.list("body")).unwrap_or_default();
        let has_value = |it: &&Syntax| {
            it.kind() == "field_declaration" && it.text().contains('=') && !it.text().contains("static ")
        };
        let hooks =
            members.iter().filter(|it| is_marked(**it, &["Before", "BeforeEach"])).filter_map(|it| it.field("body"));
        let shared = members.iter().filter(has_value).copied().chain(hooks.flat_map(statements)).collect_vec();
        let found = |whole: &Syntax<'f>| {
            let (title, rows) = (whole.field("name")?, rows(*whole, reader)?);
            let public = if whole.text_before(title).contains("public ") { "public " } else { "" };
            let (head, body) =
                (format!("@Test\n{public}void {NAME}() throws Exception {{"), statements(whole.field("body")?));
            Some(Found {
                name: title.text().into(),
                title,
                whole: *whole,
                head,
                tail: "}",
                shared: shared.clone(),
                given: Vec::new(),
                rows,
                body,
            })
        };
        let is_test =
            |it: &&Syntax| is_marked(**it, &["Test", "ParameterizedTest"]) && !is_marked(**it, &["Disabled", "Ignore"]);
        members.iter().filter(is_test).filter_map(found).collect()
    }

    fn is_assertion(&self, statement: Syntax) -> bool {
        statement.kind() == "assert_statement"
            || statement.kind() == "expression_statement" && CHECK.is_match(statement.text())
    }

    fn can_run(&self, source: &str) -> bool {
        !source.contains("@ParameterizedTest")
    }

    /// With the result's own type, since the build may be for a Java that has no `var`.
    fn holding(&self, name: &str, function: &Function) -> (String, Vec<String>) {
        if function.results.iter().all(|it| it.ty == CodeType::Error) {
            return Default::default();
        }
        let signature = MODIFIERS.replace(&function.signature, "");
        let ty = signature.split('(').next().and_then(|it| it.trim_end().rsplit_once(' ')).map_or("", |(ty, _)| ty);
        let is_generic = ty.is_empty() || words_of(ty).any(|word| word.len() == 1);
        (format!("{} {name} = ", if is_generic { "Object" } else { ty }), vec![name.into()])
    }

    fn test_name(&self, origin: &str, label: &str, copy: usize) -> String {
        format!("{origin}_{}", case_words("", label, copy).join("_"))
    }

    fn path(&self, origin: &str, mark: &str) -> String {
        format!(
            "{}{}Test.java",
            origin.trim_end_matches(".java").trim_end_matches("Tests").trim_end_matches("Test"),
            capitalised(mark)
        )
    }

    fn scout(&self, _: &Draft, Scouting { name, filled, results, effects }: &Scouting) -> String {
        let watch =
            |it: &&str| format!("try {{ scout.watch({}, {it}); }} catch (Exception unseen) {{ }}", literal_text(it));
        let call = [format!("{}{};", filled.head, filled.call), "scout.note(\"accepted\", \"\", \"\");".into()];
        let tried =
            indented(&call.into_iter().chain(filled.after.clone()).chain(results.iter().map(watch)).join("\n"), "    ");
        let effects = effects.iter().map(watch).join("\n");
        let lines = format!(
            "try {{\n{tried}\n}} catch (Throwable thrown) {{\n    scout.thrown(thrown);\n}}\n{effects}\nscout.done();"
        );
        format!("ProvisoScout scout = new ProvisoScout({name});\n{}", filled.after_set_up(&lines, ""))
    }

    fn call(&self, _: &Draft, head: &str, call: &str, refusal: Option<&Refusal>) -> String {
        let Some(Refusal { kind, message }) = refusal else { return format!("{head}{call};") };
        let throws = format!("assertThrows({}.class, () -> {call});", if kind.is_empty() { "Exception" } else { kind });
        match message.is_empty() {
            true => throws,
            false => format!("Exception refusal = {throws}\nassertTrue(refusal.getMessage().contains({message}));"),
        }
    }

    fn assertion(&self, _: &Draft, Fact { subject, literal }: &Fact) -> String {
        match literal.as_str() {
            "true" | "false" | "null" => format!("assert{}({subject});", capitalised(literal)),
            _ if literal.contains('.') && literal.parse::<f64>().is_ok() => {
                format!("assertEquals({literal}, {subject}, 1e-9);")
            }
            _ => format!("assertEquals({literal}, {subject});"),
        }
    }

    fn failing(&self, collaborator: &str, interface: &str, method: &str) -> String {
        format!("failing({interface}.class, {collaborator}, \"{method}\")")
    }

    fn complete(&self, draft: &Draft, mut text: String) -> String {
        let Some(file) = parse(draft.path, &text) else { return text };
        let [old, new] = [draft.origin, draft.path].map(|path| name_of(path).trim_end_matches(".java"));
        let all = file.declarations().flat_map(Syntax::descendants).collect_vec();
        let renames = all
            .iter()
            .filter(|it| it.text() == old && it.kind().ends_with("identifier"))
            .map(|it| (it.bytes(), new.into()));
        // Tests that could not be read would run a second time.
        let is_left = |it: &&Syntax| {
            is_marked(**it, &["Nested", "Disabled", "Ignore", "ParameterizedTest"]) && draft.text.contains(it.text())
        };
        let left = all.iter().filter(is_left).map(|it| (it.bytes(), String::new()));
        let heads = file
            .declarations()
            .filter(|it| ["package_declaration", "import_declaration"].contains(&it.kind()))
            .collect_vec();
        let end = heads.last().map_or(0, |it| it.bytes().end);
        let added = missing_imports(draft, &heads.iter().map(|it| it.text()).join("\n"), &Uses::of(&text[end..]));
        text = replaced(&text, renames.chain(left).chain([(end..end, added)]).collect());

        let helpers = [("failing(", FAILING), ("new ProvisoScout(", include_str!("scout.txt"))];
        for (sign, helper) in helpers.into_iter().filter(|(sign, _)| !draft.text.contains(sign)) {
            if let Some(close) = text.rfind('}').filter(|_| text.contains(sign)) {
                text.insert_str(close, &format!("\n{helper}"));
            }
        }
        text
    }

    fn tidy(&self, file: &SourceFile, uses: &Uses) -> Vec<(Range<usize>, String)> {
        let members = file.declarations().flat_map(|it| it.list("body"));
        let is_unused = |node: &Syntax| match node.kind() {
            "import_declaration" => {
                !node.text().contains('*') && words_of(node.text()).last().is_some_and(|it| !uses.has(it, node.text()))
            }
            "method_declaration" => {
                node.text().starts_with("private ") && !uses.has(node.field_text("name"), node.text())
            }
            _ => false,
        };
        let line = |it: Syntax| {
            (it.bytes().start - it.margin().len()..(it.bytes().end + 1).min(file.text.len()), String::new())
        };
        file.declarations().chain(members).filter(is_unused).map(line).collect()
    }

    fn reference(&self, index: &CodeIndex, _: &str, ty: &Symbol, member: Option<&str>) -> Term {
        let top = index.types.get(ty).map(|it| name_of(&it.extent.file).trim_end_matches(".java"));
        let outer =
            top.filter(|top| *top != ty.name).map_or(Term::name(&ty.name), |top| Term::name(top).member(&ty.name));
        member.into_iter().fold(outer, Term::member)
    }
}

fn missing_imports(draft: &Draft, imports: &str, uses: &Uses) -> String {
    let is_missing = |name: &str| uses.has(name, "") && !imports.contains(&format!(".{name};"));
    let is_here = |file: &str| folder_of(file).rsplit("/java/").next() == folder_of(draft.path).rsplit("/java/").next();
    let own = draft.index.types.iter().filter(|(_, it)| !it.extent.file.is_empty()).map(|(symbol, it)| {
        let top = name_of(&it.extent.file).trim_end_matches(".java");
        let name = if top == symbol.name { top.into() } else { format!("{top}.{}", symbol.name) };
        (
            symbol.name.as_str(),
            (!is_here(&it.extent.file) || top != symbol.name)
                .then(|| format!("{}.{name}", symbol.package.replace('/', "."))),
        )
    });
    let standard = STANDARD
        .iter()
        .flat_map(|(package, names)| names.split(' ').map(move |name| (name, Some(format!("{package}.{name}")))));
    let is_four = !imports.contains("jupiter");
    let (test, class) = if is_four {
        ("org.junit.Test", "org.junit.Assert")
    } else {
        ("org.junit.jupiter.api.Test", "org.junit.jupiter.api.Assertions")
    };
    let checks = ASSERTIONS
        .iter()
        .filter(|_| !imports.contains(&format!("{class}.*")))
        .map(|name| (*name, Some(format!("static {class}.{name}"))));
    // What the package has itself needs no import, and wins.
    let all = own
        .sorted_by_key(|(_, import)| import.is_some())
        .chain(standard)
        .chain(checks)
        .chain([("Test", Some(test.into()))]);
    let needed = all.unique_by(|(name, _)| *name).filter(|(name, _)| is_missing(name)).filter_map(|(_, import)| import);
    needed.map(|import| format!("\nimport {import};")).collect()
}
