import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sdsum_core.text.sentences import split_sentences

# A bar stands where a sentence ends.
MARKED = {
    "titles": "Lt. Col. Ann Reed met Det. Insp. Wu and Cllr. Dale at Mt. Eden.| The Rev. Amos came too.",
    "units": "The mast is 40 ft. high and weighs approx. two tons, or 4,000 lbs. in all.| It fell.",
    "places": "It went from Springfield, Ill. to Elm Blvd. on a lorry.| He lives on Elm Ave.| Nobody minds.",
    "numbers": "See vol. 2, fig. 3 of Jan. 5.| She said no.| 40 people left at No. 10.| It rose 3.5 points.",
    "times": "It opens at 9 a.m. Monday and shuts at 5 p.m.| Tickets are free.",
    "initials": "Mr. J. K. Wu of the U.S. Senate lives in the U.S.| It suits him.| So did I.| Then we left.",
    "capitals": "DR. LEE AND THE U.S. AND CHINA MET.| WE SAID NO.| HE IS ILL.| IT IS THE U.K.| WE LEFT.",
    "lower case": "rain fell.| it froze.| dr. lee fell.| see example.com/a?b=1 now!| roads closed.",
    "Greek": "Μίλησε ο Κ. Π. Νικολάου.| Έφυγε.",
    "Russian": "Проф. И. Орлов живёт на ул. Мира с 1990 г. и работает.| Он врач.",
    "German": "Am 3. Mai kam z. B. Hr. Öz.| Er sagte: „Gut.“| Dann ging er.",
    "French": "Vraiment ?| M. É. Roy dit : « Oui ! »| Bien.",
    "Hindi": "पुल ए. के. शर्मा ने खोला।| कल खुलेगा।",
    "Korean": "네.| 다리가 열렸습니다.",
    "other stops": "पुल बंद है।| هل هو مفتوح؟| Բաց է։| ተዘግቷል።| ပိတ်သည်။| 停航﹗|再见",
    "quoted English": '"Why?" she asked.| "Stop! Thief!" Ann shouted.| He left... and came...| Then rain.',
    "names with marks": "Yahoo! bought it.| Then it sold it.",
    "a stray quotation mark": 'He said "go.| '
    + "It rained all day and all night.| " * 20
    + 'Then " it stopped.',
    "Chinese": "他说：“明天停课。”|“真的吗？！”|涨了３．５%，约3.5元。|没有句号",
    "attribution": "「你好嗎？」他問。|“加油！”是他的口头禅。|她点头。",
    "titles in quotes": "他说：“我看了《谁在敲门？续集》这部很长很长的电影。”|我也看了。",
    "embedded quotes": "写着“安全第一！预防为主！人人有责！”的横幅很大。|大家高呼『好！』走了出去。",
    "long quotes": "她说：“今天的会议开得非常成功。|明天我们还要继续讨论。”|大家鼓掌。",
    "asides": "票价（真的吗？）不变。|下一条。",
    "straight quotes": '他走了。|"你好。"|她笑了。',
    "foreign names": "約翰．Ｆ．甘迺迪和安娜.貝爾見面。|J.K.罗琳也来了。",
    "points as stops": "新的 iPhone 15 上市了.|颱風來了．|好",
}


@pytest.mark.parametrize("kind", MARKED)
def test_sentences_end_only_where_they_should(kind):
    marked = MARKED[kind]
    assert split_sentences(marked.replace("|", "")) == [part.strip() for part in marked.split("|")]


def test_lines_end_sentences_only_between_paragraphs_or_without_stops():
    assert split_sentences("News\n\nRain\nfell. It froze") == ["News", "Rain\nfell.", "It froze"]
    assert split_sentences("今天下雨\n明天转晴\n") == ["今天下雨", "明天转晴"]
    assert split_sentences("1. Wash it.\n2. Dry it.") == ["1. Wash it.", "2. Dry it."]
    assert split_sentences(" \n") == []


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text("aA1台。．.!?…“”《》\"'() \n", max_size=20))
def test_nothing_but_space_is_lost(text):
    sentences = split_sentences(text)
    assert all(sentences) and "".join("".join(sentences).split()) == "".join(text.split())


def test_a_county_goes_on_where_a_company_may_end_the_sentence():
    sentences = [
        "A man from Co. Durham won.",
        "He is in Bray, Co. Wicklow.",
        "He left Lee & Co.",
        "Shares fell.",
    ]
    assert split_sentences(" ".join(sentences)) == sentences
