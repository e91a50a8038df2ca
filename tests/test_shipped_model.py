"""Promises about the shipped model on clear cases. Its error rates are measured in benchmarks/."""

import pytest

from conftest import chat, same
from moodline.hashes import sha256
from moodline.scoring.folder import ENCODER, resolve

EMAIL = (
    "Dear team,\n\nI am writing about the oak bookcase that I ordered on the fourth of May. The order number is "
    "771204, and it was paid by card. The delivery address is the same as the billing address.\n\nThe flat is on the "
    "second floor and there is a lift. Somebody is at home on weekdays after three. I would also like a copy of the "
    "invoice for my records.\n\n{}\n\nKind regards"
)
COMPLAINT = "I have to say that I am very disappointed that nobody has answered my last three messages."


def test_manifest_matches_the_encoder(scorer):
    assert scorer.manifest.encoder_sha256 == sha256(resolve() / ENCODER)


@pytest.mark.parametrize(
    ("language", "plain", "upset", "pleased"),
    [
        ("en", "I need to cancel my booking", "Your service is a disgrace", "That was quick, thank you so much"),
        ("it", "Devo annullare la prenotazione", "Il vostro servizio è una vergogna", "Perfetto, grazie mille davvero"),
        ("zh", "我要取消预订", "你们的服务太差了", "太好了，非常感谢"),
        ("de", "Ich möchte meine Buchung stornieren", "Ihr Service ist eine Frechheit", "Das ist super, vielen Dank"),
        ("es", "Necesito cancelar mi reserva", "Su servicio es una vergüenza", "Qué bien, muchísimas gracias"),
        ("fr", "Je dois annuler ma réservation", "Votre service est une honte", "C'est parfait, merci beaucoup"),
        ("pt", "Quero cancelar a minha reserva", "O atendimento de vocês é uma vergonha", "Que ótimo, muito obrigada"),
    ],
)
def test_each_language_tells_a_request_from_a_feeling(scorer, language, plain, upset, pleased):
    moods = [scorer.score(text) for text in (plain, upset, pleased)]
    assert [mood.polarity for mood in moods] == ["neutral", "negative", "positive"]
    assert {(mood.language, mood.language_supported) for mood in moods} == {(language, True)}


@pytest.mark.parametrize(
    "text", ["thanks", "refund now", "ok", "no", "hi", "48213", "👍", "/affirm", "", "wtf", "a@b.nl"]
)
def test_short_english_is_not_taken_for_another_language(scorer, text):
    assert scorer.score(text).language == "en"


def test_language_comes_from_all_that_the_customer_wrote(scorer):
    turns = chat(
        "Buongiorno, vorrei sapere dove si trova il mio pacco", "What is your order number, please?", "ok 4821"
    )
    assert scorer.score(turns).language == "it"


def test_the_agents_language_settles_a_doubt(scorer):
    turns = [{"speaker": "agent", "text": "¿Quiere que le envíe la factura por correo?"}, *chat("no")]
    assert scorer.score(turns).language == "es"


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("ru", "Это ужасный сервис, я очень зол"),
        ("ja", "荷物がまだ届いていません。ひどいです。"),
        ("nl", "Ik wacht al drie weken op mijn pakket en niemand geeft antwoord"),
        ("pl", "Gdzie jest moja paczka? Czekam już trzy tygodnie"),
    ],
)
def test_an_unsupported_language_is_marked_and_unsure(scorer, language, text):
    mood = scorer.score(text)
    assert (mood.language, mood.language_supported) == (language, False)
    assert mood.confidence <= 0.5


@pytest.mark.parametrize("text", ["", "   ", None, float("nan"), 48213, "/affirm", '/inform{"size": "XL"}', "\ud800"])
def test_turns_without_words_are_neutral(scorer, text):
    assert scorer.score([{"speaker": "customer", "text": text}]).label == "neutral"


@pytest.mark.parametrize(("text", "polarity"), [("🤬", "negative"), ("👎🏽", "negative"), ("😍😍", "positive")])
def test_emoji_alone_carry_a_mood(scorer, text, polarity):
    assert scorer.score(text).polarity == polarity


def test_full_width_text_reads_like_ordinary_text(scorer):
    assert same(scorer.score("ｗｈａｔ ａ ｍｅｓｓ！"), scorer.score("what a mess!"))


def test_a_phones_quotes_and_html_entities_read_like_plain_text(scorer):
    assert same(scorer.score("it doesn’t fit &amp; it’s “new”"), scorer.score("it doesn't fit & it's \"new\""))


def test_typos_and_capitals_do_not_hide_a_mood(scorer):
    assert {scorer.score(text).polarity for text in ("wat a terible servise", "WORST SHOP EVER")} == {"negative"}


def test_the_same_thanks_mean_different_things_after_good_and_bad_news(scorer):
    asked = "Can you move my delivery to tomorrow?"
    good = scorer.score(chat(asked, "Yes, it will come tomorrow, at no charge.", "Oh, brilliant."))
    bad = scorer.score(chat(asked, "No. It has been delayed by another six weeks.", "Oh, brilliant."))
    assert (good.polarity, bad.polarity) == ("positive", "negative")


def test_an_answer_given_for_the_third_time_is_negative_and_repeating(scorer):
    again = "I did not understand. What is your postcode?"
    moods = scorer.score_turns(chat("change my address", "What is your postcode?", *["LS1 4AB", again] * 2, "LS1 4AB"))
    assert (moods[2].polarity, moods[6].polarity) == ("neutral", "negative")
    assert moods[2].signals["repeating"] < 0.5 < moods[6].signals["repeating"]


@pytest.mark.parametrize(
    ("signal", "present", "absent"),
    [
        ("wants_human", "put me through to a real person", "the estate agent has my keys"),
        ("abusive", "you stupid worthless idiot", "this delay is unacceptable"),
    ],
)
def test_signals(scorer, signal, present, absent):
    assert scorer.score(absent).signals[signal] < 0.5 < scorer.score(present).signals[signal]


def test_forecast_tells_a_slide_from_calm_and_from_a_recovery(scorer):
    start = ["Hi, where is my order?", "Let me look."]
    calm = scorer.score(chat(*start, "It is order 5521", "It ships today.", "Which courier?")).forecast
    sliding = [*start, "ok", "I cannot find it.", "This is ridiculous, I have asked three times now"]
    slide = scorer.score(chat(*sliding)).forecast
    recovery = scorer.score(chat(*sliding, "Found it! It comes today.", "Oh wonderful, thank you so much!")).forecast
    assert (calm.trend, slide.trend, recovery.trend) == ("steady", "worsening", "improving")
    assert slide.risk > max(calm.risk, recovery.risk) + 0.2


def test_an_email_whose_only_complaint_is_in_its_last_paragraph_is_negative(scorer):
    assert scorer.score(EMAIL.format("The doorbell is on the left.")).polarity == "neutral"
    assert scorer.score(EMAIL.format(COMPLAINT)).polarity == "negative"


def test_a_huge_message_is_read_at_both_ends(scorer):
    assert scorer.score("The box is on the table. " * 400_000 + COMPLAINT).polarity == "negative"
    assert scorer.score("0123456789" * 100_000).polarity == "neutral"


def test_the_named_sentence_moves_the_score_most(scorer):
    email = EMAIL.format(COMPLAINT)
    mood = scorer.score(email, explain=True)
    named = mood.explanation.sentences[0]
    assert named.text == email[named.start : named.end] == COMPLAINT
    moved = [abs(scorer.score(email.replace(part, "")).score - mood.score) for part in (COMPLAINT, email[12:80])]
    assert moved[0] > 3 * moved[1]


@pytest.mark.parametrize(
    ("text", "word"),
    [("the courier who came on Monday was horrible", "horrible"), ("昨天收到的包裹让我很失望", "失望")],
)
def test_the_named_words_move_the_score_more_than_the_others(scorer, text, word):
    mood = scorer.score(text, explain=True)
    first, *others = mood.explanation.words
    assert word in first.text
    moved = [abs(scorer.score(text.replace(w.text, "")).score - mood.score) for w in (first, *others)]
    assert moved[0] > max(moved[1:])


def test_the_named_turn_moves_the_score_most(scorer):
    turns = chat(
        "hello", "Hello.", "is my refund approved?", "No, it was refused and we are keeping the fee.", "lovely"
    )
    mood = scorer.score(turns, explain=True)
    moved = [abs(scorer.score(turns[:place] + turns[place + 1 :]).score - mood.score) for place in range(4)]
    assert mood.explanation.turns[0].turn == moved.index(max(moved)) == 3
