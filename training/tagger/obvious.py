"""The plainest requests, rules and reports. People who write examples avoid them, and new users try them first."""

import re
from collections.abc import Iterator
from random import Random

from marks import Dialogue, parse

# A word in capitals is filled from the list of that name. Alternatives are separated by semicolons.
_PARTS = {
    "en": {
        "request": "[want VERB THING];[want VERB THING].;Please [want VERB THING].;Can you [want VERB THING]?;"
        "I need to [want VERB THING].;I'd like you to [want VERB THING].;[want VERB THING] please",
        "VERB": "cancel;refund;return;track;renew;resend;delete;check;reopen;print;pause;close;approve;replace;export",
        "THING": "my NOUN;the NOUN;this NOUN;NOUN {CODE};<NOUN> {CODE};{yesterday}'s NOUN;our NOUN",
        "NOUN": "order;booking;ticket;invoice;plan;account;payment;claim;parcel;report;licence;transfer;reservation",
        "PAST": "cancelled;refunded;renewed;sent;deleted;updated;approved;shipped;closed;created;issued;booked",
        "report": "[done I have PAST the NOUN].;[done Your NOUN has been PAST].;Done, [done I PAST it].;[done Done].;"
        "[done The NOUN was PAST].;[fail Your NOUN has not been PAST] yet.;Sorry, [fail the NOUN failed].;"
        "[fail I can't VERB that NOUN].;[fail That NOUN is not available].;[fail The NOUN wasn't PAST].;"
        "[will I will VERB it {WHEN}].;[will Your NOUN will be PAST {WHEN}].;[will You'll get the NOUN {WHEN}].;OK.",
        "WHEN": "tomorrow;on Monday;by Friday;in 3 days;tonight;next week",
        "rule": "[rule ORDER].;[rule ORDER];Please [rule ORDER].;[rule ORDER from now on].;[rule Always ORDER].;"
        "[rule I'm allergic to {FOOD}].;[rule I can't eat {FOOD}].;[rule I have a {FOOD} allergy].",
        "ORDER": "answer in {LANGUAGE};reply in {LANGUAGE};talk to me in {LANGUAGE};be MANNER;keep it MANNER;"
        "keep your answers MANNER;keep replies under {NUMBER words};keep every message below {NUMBER characters};"
        "use {FORM} in your answers;respond with {FORM};write all code in {TOOL};use {TOOL} for everything;"
        "ask me before you VERB anything;give sources for what you say;skip the small talk;"
        "contact me by {CHANNEL} only",
        "LANGUAGE": "Spanish;German;French;Chinese;Italian;Polish;English;Japanese;plain English",
        "MANNER": "brief;short;formal;direct;polite;simple;concise;casual;friendly",
        "FORM": "tables;numbered lists;plain text;bullet points;Markdown;metric units;JSON;short sentences",
        "TOOL": "Rust;Go;Python;TypeScript;Kotlin;pnpm;pytest;tabs",
        "CHANNEL": "email;text;WhatsApp;post;Slack",
        "FOOD": "shellfish;gluten;sesame;eggs;nuts;dairy;soy;kiwi",
        "nod": "OK.;Understood.;Sure.;Got it.",
    },
    "zh": {
        "request": "[want VERBTHING];帮我[want VERBTHING];请[want VERBTHING]。;我要[want VERBTHING];"
        "能不能[want VERBTHING]？;麻烦[want 把THINGVERB]一下",
        "VERB": "取消;退掉;查询;续费;重发;删除;打印;暂停;关闭;审批;更换;导出;恢复",
        "THING": "NOUN;我的NOUN;这个NOUN;<NOUN>{CODE};{昨天}的NOUN",
        "NOUN": "订单;预约;工单;发票;套餐;账号;付款;理赔;快递;报告;会员;转账",
        "PAST": "取消;退款;发货;删除;更新;通过;到账;提交;生效",
        "report": "[done 已为您VERBNOUN]。;[done NOUN已PAST];[done NOUNVERB成功]。;[done 办好了];"
        "[fail NOUN还没有PAST]。;"
        "抱歉，[fail NOUNVERB失败]。;[fail 这个NOUN无法VERB];[fail 暂时没有NOUN了];[will {WHEN}为您VERB]。;"
        "[will NOUN会在{WHEN}PAST];[will 稍后为您VERB]。;好的。",
        "WHEN": "明天;周五前;三天内;今晚;下周",
        "rule": "[rule ORDER];请[rule ORDER]。;[rule 以后ORDER];[rule ORDER]，谢谢;"
        "[rule 我对{FOOD}过敏];[rule 我不能吃{FOOD}]",
        "ORDER": "用{LANGUAGE}回答;用{LANGUAGE}跟我说;回复MANNER一点;说话MANNER点;回答要MANNER;"
        "回复控制在{NUMBER字}以内;"
        "回答都用{FORM};代码都用{TOOL}写;VERB之前先问我;给出处再下结论;少说客套话;只用{CHANNEL}联系我",
        "LANGUAGE": "英文;中文;日语;粤语;大白话;繁体字",
        "MANNER": "简短;正式;直接;简洁;客气;详细;通俗",
        "FORM": "表格;列表;纯文本;公制单位;短句",
        "TOOL": "Rust;Go;Python;Java;TypeScript",
        "CHANNEL": "邮件;短信;微信;站内信",
        "FOOD": "海鲜;芒果;鸡蛋;花生;牛奶;坚果;麸质",
        "nod": "好的。;明白;收到;OK.",
    },
}


def obvious(count: int, random: Random) -> Iterator[Dialogue]:
    for language, parts in _PARTS.items():
        for number in range(count):
            user, reply = random.choice([("request", "report"), ("rule", "nod")])
            lines = (f"U: {_filled(user, parts, random)}", f"A: {_filled(reply, parts, random)}")
            messages = [parse(line) for line in lines]
            for message in messages:
                message.text = message.text[0].upper() + message.text[1:]
            yield Dialogue("obvious", f"obvious{language}{number}", messages)


def _filled(name: str, parts: dict[str, str], random: Random) -> str:
    if name == "CODE":
        return random.choice(["", "", "A", "#", "RX-"]) + str(random.randrange(10 ** random.randint(4, 9)))
    if name == "NUMBER":
        return str(10 * random.randint(2, 30))
    names = "|".join(["CODE", "NUMBER", *filter(str.isupper, parts)])
    return re.sub(names, lambda found: _filled(found[0], parts, random), random.choice(parts[name].split(";")))
