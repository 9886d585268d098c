//! A suite as one table-driven test function. Cases that assert different things go in different tables, so that no
//! table has a column that only some of its rows understand.

use std::collections::BTreeMap;

use itertools::Itertools;
use proviso_domain::{Arguments, Assertion, CodeValue, Function};
use proviso_plans::typed::{Call, Callee, Kind, Step, Value};

use super::checks::{Bound, Checks, Invocation, Refusals, verb};
use super::driver::{Input, RenderedDriver, Signature};
use super::literal::Place;
use super::namespace::Namespace;
use super::plan::type_name;
use super::text::{Names, camel_case, comment, pascal_case, quote, subtest};
use crate::go::given::Given;
use crate::go::scalar::Scalar;
use crate::{Suite, TestCase};

/// A longer row gets a line for each column.
const MAX_ROW_WIDTH: usize = 130;

pub struct RenderedSuite {
    pub name: String,
    /// The test function and what it needs, before gofmt. It is empty when no case could be written.
    pub code: String,
    /// For each case, its subtest's name as `go test` prints it, and why it could not be written.
    pub cases: Vec<(String, Option<String>)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Table {
    Values(Bound),
    Acceptance,
    Different,
    Same,
    Apart,
}

struct Row<'a> {
    name: String,
    group: usize,
    case: &'a TestCase,
}

struct Writer<'a> {
    namespace: &'a Namespace<'a>,
    suite: &'a Suite,
    function: &'a Function,
    signature: &'a Signature,
    /// The arguments that every call shares.
    fixed: Arguments,
    /// The local function that holds the driver, unless the driver is a single call.
    helper: Option<String>,
    t: String,
    tt: String,
}

/// A table's columns for the driver's inputs, by their keys.
type Columns<'a> = BTreeMap<&'a str, String>;

impl RenderedSuite {
    /// Claims the test's name among those of the whole repository, and those of its fakes in the package's `top`.
    pub fn new(namespace: &Namespace, suite: &Suite, test_names: &mut Names, top: &mut Names) -> Result<Self, String> {
        let function = namespace.function(&suite.driver.function)?;
        let signature = Signature::of(namespace, &suite.driver)?;
        let (subject, title) = (pascal_case(&label(function)), pascal_case(&suite.title));
        let wanted = if title.is_empty() || title == subject {
            format!("Test{subject}")
        } else {
            format!("Test{subject}_{title}")
        };
        // The bare name is often taken by the repository's own test of the function.
        let name = test_names.claim_as(&wanted, |number| match number {
            2 if title == subject => format!("{wanted}_AsRequired"),
            _ => format!("{wanted}_{number}"),
        });

        let (mut subtests, mut rows, mut cases) = (Names::default(), Vec::new(), Vec::new());
        for (group, case) in
            suite.groups.iter().enumerate().flat_map(|(group, it)| it.cases.iter().map(move |case| (group, case)))
        {
            let wanted = subtest(&case.label);
            let subtest = subtests.claim_as(&wanted, |number| format!("{wanted} ({number})"));
            let problem = validate(&signature, case).err();
            cases.push((subtest.replace(' ', "_"), problem.clone()));
            if problem.is_none() {
                rows.push(Row { name: subtest, group, case });
            }
        }
        let code = if rows.is_empty() {
            String::new()
        } else {
            write(namespace, suite, function, signature, &name, rows, top)?
        };
        Ok(Self { name, code, cases })
    }
}

fn validate(signature: &Signature, case: &TestCase) -> Result<(), String> {
    for (input, arguments) in signature.inputs.iter().cartesian_product(calls(case)) {
        input.given.argument(&input.key, &arguments)?;
    }
    let compares_amounts =
        matches!(case.assertion, Assertion::AtLeast(_) | Assertion::AtMost(_) | Assertion::DiffersBy(..));
    let observes_nothing = signature.returns.is_none() && !signature.can_refuse;
    match (wanted(&case.assertion), &signature.returns) {
        (Some(_), Some(scalar)) if compares_amounts && scalar.difference().is_none() => {
            Err("the case compares amounts, and the driver returns none".into())
        }
        (Some(value), Some(scalar)) => {
            let scalar = want_type(scalar, case.assertion.other().is_some());
            scalar.store(value).map(drop).map_err(|cause| format!("the expected value {cause}"))
        }
        _ if is_refusal(&case.assertion) && !signature.can_refuse => {
            Err("the case expects a refusal, and the driver cannot observe one".into())
        }
        (value, None) if value.is_some() || case.assertion.other().is_some() && observes_nothing => {
            Err("the case compares a value, and the driver returns none".into())
        }
        _ => Ok(()),
    }
}

/// What goes in the column `want`.
fn wanted(assertion: &Assertion) -> Option<&CodeValue> {
    match assertion {
        Assertion::Returns(value)
        | Assertion::AtLeast(value)
        | Assertion::AtMost(value)
        | Assertion::DiffersBy(_, value) => Some(value),
        _ => None,
    }
}

fn want_type(returns: &Scalar, is_difference: bool) -> Scalar {
    returns.difference().filter(|_| is_difference).unwrap_or_else(|| returns.clone())
}

fn is_refusal(assertion: &Assertion) -> bool {
    matches!(assertion, Assertion::Refused | Assertion::RefusedWith(_))
}

/// The arguments of each call that a case makes. A second call repeats whatever it does not change.
fn calls(case: &TestCase) -> Vec<Arguments> {
    let second = case.assertion.other().map(|other| case.arguments.clone().into_iter().chain(other.clone()).collect());
    [case.arguments.clone()].into_iter().chain(second).collect()
}

/// `Stay.Extend`, or `Charge`.
fn label(function: &Function) -> String {
    let owner = function.receiver.as_ref().and_then(|receiver| type_name(&receiver.ty));
    owner.into_iter().chain([function.symbol.name.as_str()]).join(".")
}

fn write(
    namespace: &Namespace,
    suite: &Suite,
    function: &Function,
    mut signature: Signature,
    name: &str,
    rows: Vec<Row>,
    top: &mut Names,
) -> Result<String, String> {
    let mut fixed = rows[0].case.arguments.clone();
    fixed.retain(|_, value| !matches!(value, CodeValue::Records(_)));
    for arguments in rows.iter().flat_map(|row| calls(row.case)) {
        fixed.retain(|key, value| arguments.get(key) == Some(value));
    }
    signature.reserved.0.extend(["got", "gap", "other", "otherErr"].map(str::to_owned));
    let mut names = signature.reserved.clone();
    let (t, tt) = (names.claim("t"), names.claim("tt"));
    let (mut parts, mut needed) = (Vec::new(), String::new());
    for input in signature.inputs.iter_mut().filter(|input| matches!(input.given, Given::Records(_))) {
        let record = names.claim(&format!("{}Item", input.name));
        parts.push(format!("type {record} = {}", input.ty.trim_start_matches("[]").replace("{ ", "{\n")));
        input.ty = format!("[]{record}");
    }
    let signature = &signature;
    let mut writer = Writer { namespace, suite, function, signature, fixed, helper: None, t, tt };

    if writer.single_call(&|input| input.name.clone())?.is_none() {
        let wanted = camel_case(&function.symbol.name);
        let helper =
            names.claim_as(&wanted, |number| format!("call{}", pascal_case(&wanted)) + &"_".repeat(number - 2));
        let RenderedDriver { header, body, declarations } =
            RenderedDriver::new(namespace, &suite.driver, signature, &writer.fixed, top)?;
        needed = format!("\n{declarations}\n");
        parts.push(format!("{helper} := {header} {{\n{body}\n}}"));
        writer.helper = Some(helper);
    }
    let has_values = rows.iter().any(|row| matches!(row.case.assertion, Assertion::Returns(_)));
    let tables = rows.into_iter().into_group_map_by(|row| match row.case.assertion {
        Assertion::Returns(_) | Assertion::Refused | Assertion::RefusedWith(_) if has_values => {
            Table::Values(Bound::Exactly)
        }
        Assertion::AtLeast(_) => Table::Values(Bound::AtLeast),
        Assertion::AtMost(_) => Table::Values(Bound::AtMost),
        Assertion::DiffersBy(..) => Table::Apart,
        Assertion::DiffersFrom(_) => Table::Different,
        Assertion::SameAs(_) => Table::Same,
        _ => Table::Acceptance,
    });
    for (place, (table, rows)) in tables.into_iter().sorted_by_key(|(table, _)| *table).enumerate() {
        let variable = names.claim(match table {
            Table::Acceptance if place > 0 => "accepted",
            Table::Different if place > 0 => "different",
            Table::Same if place > 0 => "same",
            Table::Values(Bound::AtLeast) if place > 0 => "atLeast",
            Table::Values(Bound::AtMost) if place > 0 => "atMost",
            Table::Apart if place > 0 => "apart",
            _ => "tests",
        });
        parts.push(writer.table(table, &variable, &rows)?);
    }
    let about = match suite.title.trim() {
        "" => String::new(),
        title => comment(&format!("{name} checks the rule \"{title}\".")),
    };
    Ok(format!(
        "{about}func {name}({} *{}) {{\n{}\n}}\n{needed}",
        writer.t,
        namespace.qualify("testing", "T"),
        parts.join("\n\n")
    ))
}

impl Writer<'_> {
    fn table(&self, table: Table, variable: &str, rows: &[Row]) -> Result<String, String> {
        let Self { namespace, signature, t, tt, .. } = self;
        let mut taken = Names(["name", "want", "wantErr", "wantReason"].map(str::to_owned).into());
        let varying = signature.inputs.iter().filter(|input| !self.fixed.contains_key(&input.key)).collect_vec();
        let changes =
            |input: &&&Input| rows.iter().any(|row| !calls(row.case).iter().map(|it| &it[&input.key]).all_equal());
        let changing = varying.iter().filter(changes).copied().collect_vec();
        let mut column = |input: &Input, wanted: &str| {
            let variant = |number| if number == 2 { format!("{wanted}Arg") } else { format!("{wanted}{number}") };
            (taken.claim_as(wanted, variant), input.ty.clone())
        };
        let mut fields = vec![("name".to_owned(), "string".to_owned())];
        let (mut first, mut second) = (Columns::new(), Columns::new());
        for input in &varying {
            let field = column(input, &input.name);
            first.insert(&input.key, field.0.clone());
            fields.push(field);
        }
        for input in changing {
            let field = column(input, &format!("other{}", pascal_case(&input.key)));
            second.insert(&input.key, field.0.clone());
            fields.push(field);
        }
        let returns = signature.returns.as_ref().filter(|_| matches!(table, Table::Values(_) | Table::Apart));
        let want = returns.map(|scalar| want_type(scalar, table == Table::Apart));
        fields.extend(want.iter().map(|scalar| ("want".into(), namespace.ty(&scalar.ty))));
        let refusals = match rows.iter().filter(|row| is_refusal(&row.case.assertion)).count() {
            0 => Refusals::None,
            count if count == rows.len() => Refusals::All,
            _ => {
                fields.push(("wantErr".into(), "bool".into()));
                Refusals::Where(format!("{tt}.wantErr"))
            }
        };
        let has_reasons = rows.iter().any(|row| matches!(row.case.assertion, Assertion::RefusedWith(_)));
        fields.extend(has_reasons.then(|| ("wantReason".into(), "string".into())));

        let mut lines = String::new();
        for (group, rows) in &rows.iter().chunk_by(|row| row.group) {
            lines += if lines.is_empty() { "" } else { "\n" };
            lines.extend(self.suite.groups[group].comments.iter().map(|text| comment(text)));
            for row in rows {
                lines += &self.row(row, [&first, &second], &refusals, want.as_ref())?;
            }
        }
        let checks = Checks { namespace, signature, t };
        let call = self.invocation(&first)?;
        let other = self.invocation(&first.into_iter().chain(second).collect())?;
        let (wanted, reason) = (format!("{tt}.want"), has_reasons.then(|| format!("{tt}.wantReason")));
        let body = match (table, returns.zip(want.as_ref())) {
            (Table::Values(bound), _) => checks.outcome(&call, &refusals, reason.as_deref(), Some((bound, &wanted))),
            (Table::Acceptance, _) => checks.outcome(&call, &refusals, reason.as_deref(), None),
            (Table::Apart, Some((scalar, gap))) => checks.difference(&call, &other, [scalar, gap], &wanted),
            _ => checks.relation(&call, &other, table == Table::Same),
        };
        let fields = fields.iter().map(|(name, ty)| format!("{name} {ty}")).join("\n");
        let testing = namespace.qualify("testing", "T");
        Ok(format!(
            "{variable} := []struct {{\n{fields}\n}}{{\n{lines}}}\n\
             for _, {tt} := range {variable} {{\n{t}.Run({tt}.name, func({t} *{testing}) {{\n{body}\n}})\n}}"
        ))
    }

    fn row(
        &self,
        row: &Row,
        columns: [&Columns; 2],
        refusals: &Refusals,
        want: Option<&Scalar>,
    ) -> Result<String, String> {
        let mut cells = vec![format!("name: {}", quote(&row.name))];
        for (arguments, columns) in calls(row.case).iter().zip(columns) {
            for input in &self.signature.inputs {
                if let Some(column) = columns.get(input.key.as_str()) {
                    cells.push(format!("{column}: {}", self.literal(input, arguments)?));
                }
            }
        }
        let assertion = &row.case.assertion;
        if let Some((value, scalar)) = wanted(assertion).zip(want) {
            cells.push(format!("want: {}", self.namespace.literal(scalar, &scalar.store(value)?, Place::Typed)));
        }
        if is_refusal(assertion) && matches!(refusals, Refusals::Where(_)) {
            cells.push("wantErr: true".into());
        }
        if let Assertion::RefusedWith(reason) = assertion {
            cells.push(format!("wantReason: {}", quote(reason)));
        }
        let line = cells.join(", ");
        Ok(if line.len() <= MAX_ROW_WIDTH && !line.contains('\n') {
            format!("{{{line}}},\n")
        } else {
            format!("{{\n{},\n}},\n", cells.join(",\n"))
        })
    }

    fn literal(&self, input: &Input, arguments: &Arguments) -> Result<String, String> {
        Ok(self.namespace.held(&input.given.argument(&input.key, arguments)?, &input.ty))
    }

    /// The driver as one expression, if it is a plan that only makes a call.
    fn single_call(&self, spell: &dyn Fn(&Input) -> String) -> Result<Option<String>, String> {
        let Some(plan) = &self.signature.plan else { return Ok(None) };
        Ok(self.signature.render(self.namespace, plan, &self.fixed, spell, &mut Names::default())?.call)
    }

    fn invocation(&self, columns: &Columns) -> Result<Invocation, String> {
        let cell = |input: &Input| columns.get(input.key.as_str()).map(|column| format!("{}.{column}", self.tt));
        let inputs = &self.signature.inputs;
        let expression = match (&self.helper, &self.signature.plan) {
            (Some(helper), Some(_)) => format!("{helper}({})", inputs.iter().filter_map(cell).join(", ")),
            (Some(helper), None) => {
                let arguments =
                    inputs.iter().map(|input| cell(input).map_or_else(|| self.literal(input, &self.fixed), Ok));
                format!("{helper}({})", arguments.collect::<Result<Vec<_>, _>>()?.join(", "))
            }
            (None, _) => self.single_call(&|input| cell(input).unwrap_or_default())?.unwrap_or_default(),
        };
        // The message shows the call itself where its arguments are the inputs, and otherwise names those that vary.
        let (mut shown, mut operands) = (Vec::new(), Vec::new());
        let positional = self.positional_inputs();
        for input in positional.clone().unwrap_or_else(|| inputs.iter().collect()) {
            let verb = if let Given::One(scalar) = &input.given { verb(scalar) } else { "%+v" };
            match (cell(input), positional.is_some()) {
                (Some(_), true) => shown.push(verb.to_owned()),
                (Some(_), false) => shown.push(format!("{}: {verb}", camel_case(&input.key))),
                (None, true) => shown.push(self.literal(input, &self.fixed)?.replace('%', "%%")),
                (None, false) => {}
            }
            operands.extend(cell(input));
        }
        Ok(Invocation { expression, format: format!("{}({})", label(self.function), shown.join(", ")), operands })
    }

    /// The inputs in the order of the call, if the driver only hands them to the focal function.
    fn positional_inputs(&self) -> Option<Vec<&Input>> {
        let (Some(plan), None) = (&self.signature.plan, &self.helper) else { return None };
        let call = match &plan.steps[..] {
            [Step::Call(call, _)] => call,
            [Step::Return(values)] => match &values.first()?.kind {
                Kind::Call(call) => call,
                _ => return None,
            },
            _ => return None,
        };
        let Call { callee: Callee::Function(_), arguments, .. } = call else { return None };
        let input = |argument: &Value| match argument.kind {
            Kind::Local(id) => self.signature.inputs.get(id),
            _ => None,
        };
        arguments.iter().map(input).collect()
    }
}
