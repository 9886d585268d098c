//! Weighs the cues that tell a testable Chinese sentence from a definition, and both from the rest.

use proviso_words::narrowed;

use crate::SentenceKind;
use crate::outline::pattern;

/// A sentence this long is a catalogue, more often of duties than of behaviour.
const LONG: usize = 120;

pattern!(
    ASIDE,
    r"《[^》]*》|\([^)]*[简统]称[^)]*\)|第[0-9.一二三四五六七八九十百]+[条款项章节]|[0-9]{4}年([0-9]+月)?([0-9]+日)?|"
    r",[^,]*另有规定的?除外|除[^,]*另有规定外,"
);
pattern!(
    DEFINES,
    r"是指|系指|[,:]指|^[^,]{2,12}指[^令定标数导引南派示出挥纹]|所称|(术语|用语|名词|词语).{0,6}(含义|定义)|定义为|"
    r"^\([一二三四五六七八九十]+\)[^,:0-9]{1,14}:|^[^,]{2,10}是[^否,]+的[^,]{2,6}。"
);
pattern!(
    LISTS,
    r"^[^,(]{2,40}?(包括|包含|分为)|^[^,]*由[^,]*、[^,]*(组成|构成)|^[^,]*采用[^,]*(等|其他|[两二三四五六]种|以下|下列)[^,]{0,8}(方式|类型)"
);
pattern!(MUSING, r"^(例如|比如|举例|示例|背景)|[?]$|^作为.+我(希望|想|需要)|我们(希望|计划|认为|发现)|未来|待定|调研");

pattern!(
    ABOUT_THE_TEXT,
    r"^为了?[^,]*,.*制定|适用(本|《)|本(规则|规定|办法|细则|指引|指南|制度|条例|文档|章程|须知).{0,24}(施行|生效|解释|为准|批准|描述|说明)|"
    r"废止|未[作尽]|另行|从其|参照|由.{1,12}(制定|规定)"
);
pattern!(
    DEFERS,
    r"(按照?|依照|依据|根据|遵守|符合|适用)[^,;]{0,40}(法律|法规|(有关|相关|其他)[^,;]{0,4}(规定|规则|要求)|规定(执行|办理))"
);
pattern!(DISCRETION, r"(根据|视)[^,]{0,10}(需要|情况|情节)|可以?[^,]{0,20}(调整|决定|采取|要求)|认为|认定|酌情|有权");
pattern!(
    UNMEASURABLE,
    r"建立|健全|完善|加强|遵循|遵守|切实|充分|妥善|合理|适当|必要|严重|重大|异常|责任|义务|负责|职责|措施|处分|违反|违规|监管|"
    r"监督|管理制度|风险|真实|准确|原则上|鼓励|协商解决|配合"
);
pattern!(PAPERWORK, r"公布|公告|披露|发布|报告|报送|说明|意见|文件|材料");

pattern!(
    FIGURE,
    r"[0-9]:[0-9]{2}|[0-9]%|百分之|[0-9]+[万亿]|"
    r"[0-9一二两三四五六七八九十百千半][万亿]?个?(元|[天日次件份人倍点岁位]|小时|分钟|工作日|公斤|千克)"
);
pattern!(COMPARISON, r"超过|[高低大小多少早晚优]于|不足|达到|以[上下内]|整数倍|至少|最[多少高低大小]");
pattern!(
    PERMISSION,
    r"可以|[^认许不]可[^能]|不得|不能|不可|禁止|严禁|只能|只有|允许|不予|不接受|不再|无效|[为日]有效|拒绝"
);
pattern!(CONDITION, r"的,|时,|[前后内间],|如果|若|除非|,则");
pattern!(DUTY, r"应当|必须|[^相对供响适]应[^急对]|须");
pattern!(MACHINE, r"系统|平台|页面|自动|默认|支持");

pub fn kind(sentence: &str) -> SentenceKind {
    let whole = narrowed(sentence);
    let text = ASIDE.replace_all(&whole, "");
    let (about_the_text, paperwork, figure) =
        (ABOUT_THE_TEXT.is_match(&whole), PAPERWORK.is_match(&text), FIGURE.is_match(&text));
    let unmeasurable = UNMEASURABLE.find_iter(&text).take(2).count() as i32;
    if MUSING.is_match(&text) && !DUTY.is_match(&text) {
        return SentenceKind::Neither;
    }
    if DEFINES.is_match(&text) || LISTS.is_match(&text) && !about_the_text && !figure && unmeasurable == 0 {
        return SentenceKind::Knowledge;
    }
    // A bound on a figure can be checked, whatever it is about.
    let bounded = figure && COMPARISON.is_match(&text);
    let cues = [
        (figure, 2),
        (PERMISSION.is_match(&text), 2),
        (COMPARISON.is_match(&text), 1),
        (CONDITION.is_match(&text), 1),
        (DUTY.is_match(&text), 1),
        (MACHINE.is_match(&text), 1),
        (text.chars().count() > LONG, -1),
        (DEFERS.is_match(&text), -2),
        (DISCRETION.is_match(&text), -3),
        (paperwork && !bounded, -3),
        (about_the_text, -4),
    ];
    let weight: i32 = cues.iter().filter(|(found, _)| *found).map(|(_, weight)| weight).sum();
    if weight > 3 * unmeasurable { SentenceKind::Testable } else { SentenceKind::Neither }
}

/// Whether a definition also binds, as "must include" does.
pub fn binds(sentence: &str) -> bool {
    ["应当", "必须", "须", "应包"].iter().any(|modal| sentence.contains(modal))
}
