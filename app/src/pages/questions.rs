//! What the documents leave open: a queue for the product manager, and the answers given so far.

use leptos::prelude::*;
use proviso_domain::{Answer, Question, QuestionId, QuestionKind};

use crate::parts::{Tone, badge};
use crate::ui::list::{Entry, List};
use crate::ui::review::{requirement_quote, state};
use crate::ui::{callout, column, each, empty, heading, key, note, section};
use crate::{Action, Page, Screen};

/// A kind's tone, its name, and what is at stake while it is open.
fn look(kind: QuestionKind) -> (Tone, &'static str, &'static str) {
    match kind {
        QuestionKind::Conflict => (Tone::Bad, "Contradiction", "Until it is settled, such a case fails no build."),
        QuestionKind::Gap => (Tone::Warn, "Gap", "Until it is settled, such a case gets no test."),
        QuestionKind::Unreachable => (Tone::Warn, "Never applies", "As it stands, the sentence gets no test."),
        QuestionKind::Unclear => (Tone::Accent, "Two readings", "Until it is settled, such a case fails no build."),
        QuestionKind::Vague => (Tone::Accent, "Vague", "Without a figure, the sentence gets no test."),
    }
}

pub fn questions(page: &Page, selected: Option<&QuestionId>) -> AnyView {
    let snapshot = &page.snapshot;
    let knowledge = &snapshot.knowledge;
    let Some(selected) = selected else {
        let explanation =
            "A question appears here when the documents contradict themselves, leave a gap or give no figure.";
        return column(vec![empty("No open questions", explanation, ())]);
    };
    let entry = |question: &Question, group: &str, detail: String, state| Entry {
        screen: Screen::Questions(Some(question.id.clone())),
        group: group.into(),
        title: question.text.clone(),
        detail,
        state,
    };
    // A question opens again when its answer no longer stands.
    let is_settled = |answer: &&Answer| snapshot.questions.iter().all(|open| open.id != answer.question.id);
    let answered = knowledge.answers.iter().filter(is_settled).map(|answer| (&answer.question, Some(answer)));
    let items = Vec::from_iter(snapshot.questions.iter().map(|question| (question, None)).chain(answered));
    let entry = |&(question, answer): &(&Question, Option<&Answer>)| match answer {
        Some(answer) => {
            let review = snapshot.requirement(&answer.requirement).map(|it| it.review.clone()).unwrap_or_default();
            entry(question, "Answered", answer.text.clone(), state(&review))
        }
        None => {
            let (tone, kind, _) = look(question.kind);
            let rule = question.rule.as_ref().map(|rule| format!(" · {}", snapshot.rule_name(rule)));
            entry(question, "Open", format!("{kind}{}", rule.unwrap_or_default()), (tone, kind.into()))
        }
    };
    let detail = match snapshot.questions.iter().position(|question| question.id == *selected) {
        Some(at) => ask(page, &snapshot.questions[at], snapshot.questions.get(at + 1)),
        None => (knowledge.answers.iter().find(|answer| answer.question.id == *selected))
            .map_or_else(|| vec![page.missing("question")], |answer| settled(page, answer)),
    };
    let detail = view! { <div class="stack question">{detail}</div> }.into_any();
    let selected = items.iter().position(|(question, _)| question.id == *selected);
    List { noun: "Questions", items: &items, selected, entry: &entry }.beside(page, vec![detail])
}

/// The question, its quotes side by side, and its example.
fn asked(page: &Page, question: &Question, state: AnyView, actions: AnyView) -> AnyView {
    let snapshot = &page.snapshot;
    let (tone, kind, _) = look(question.kind);
    let rule = question.rule.as_ref().filter(|id| snapshot.rules.contains_key(id));
    let rule = rule.map(|id| page.link(Screen::Rules(Some(id.clone())), snapshot.rule_name(id)));
    let quotes = question.requirements.iter().filter_map(|id| snapshot.requirement(id));
    let example = (!question.example.is_empty())
        .then(|| view! { <p class="example"><small>"For example"</small>{question.example.clone()}</p> });
    view! {
        {heading(&question.text, view! { {badge(tone, kind)}{rule}{state} }.into_any(), actions)}
        <div class="quotes">{each(quotes, |it| requirement_quote(page, it))}</div>
        {example}
    }
    .into_any()
}

fn ask(page: &Page, question: &Question, next: Option<&Question>) -> Vec<AnyView> {
    let next = page.href(&Screen::Questions(next.map(|next| next.id.clone())));
    let form = page.form(Action::Answer, &question.id).with("next", next);
    let suggestions = each(question.answers.iter().zip(1..), |(answer, number)| {
        let number = (number <= 9).then(|| number.to_string());
        let hint = number.as_deref().map(key);
        view! { <button name="suggestion" value=answer.clone() data-key=number><span>{answer.clone()}</span>{hint}</button> }
            .into_any()
    });
    let own = match question.kind {
        _ if !question.answers.is_empty() => "Or in your own words",
        QuestionKind::Vague => "The figure, with its unit",
        _ => "Your answer",
    };
    let earlier =
        page.snapshot.knowledge.answers.iter().find(|answer| answer.question.id == question.id).map(|answer| {
            let link = page.link(Screen::Requirement(answer.requirement.clone()), &answer.text);
            view! { <p class="callout warn"><b>"An earlier answer no longer stands: "</b>{link}</p> }
        });
    let fields = view! {
        <div class="suggestions">{suggestions}</div>
        {form.textarea(own, "answer", "")}
        <div class="actions"><button>"Save answer"</button>{note("It becomes a requirement that rules can cite.")}</div>
    };
    let stake = view! { <span>{look(question.kind).2}</span> }.into_any();
    vec![
        asked(page, question, stake, ().into_any()),
        earlier.into_any(),
        section("Answer", form.view("stack tight", fields.into_any())),
    ]
}

fn settled(page: &Page, answer: &Answer) -> Vec<AnyView> {
    let snapshot = &page.snapshot;
    let question = &answer.question;
    let requirement = snapshot.requirement(&answer.requirement);
    let stale = requirement.and_then(|it| it.review.stale.as_ref());
    let rules = snapshot.rules_citing(std::slice::from_ref(&answer.requirement));
    let effect = if rules.is_empty() && answer.changes.is_empty() {
        let (screen, label) = match question.rule.clone().filter(|id| snapshot.rules.contains_key(id)) {
            Some(rule) => (Screen::EditRule(rule), "Edit the rule"),
            None => (Screen::NewRule(answer.requirement.clone()), "Write a rule"),
        };
        view! {
            {callout(Tone::Warn, "On record only", "No rule says this yet, so nothing tests it.")}
            <div class="actions">{page.link_button(screen, label, "")}</div>
        }
        .into_any()
    } else {
        each(rules, |rule| super::rules::rule_summary(page, rule))
    };
    let withdraw = page.form(Action::WithdrawAnswer, &question.id).only_button("Take the answer back", "");
    vec![
        asked(page, question, badge(Tone::Good, "answered"), withdraw),
        stale.map(|why| callout(Tone::Warn, "Needs another look", why)).into_any(),
        section("The requirement that it became", requirement.map(|it| requirement_quote(page, it)).into_any()),
        effect,
    ]
}
