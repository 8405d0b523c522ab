"""Reading a page in a test, and text that would be markup if it were not escaped."""

from html.parser import HTMLParser

from tests.helpers.datasets import row

MARKUP = '"\' onfocus="x()"></style></title></select><img src=x onerror=x()><script>x()</script>{{ 7*7 }}'


class Page(HTMLParser):
    """Every element as its tag, its attributes and the text that it starts with."""

    def __init__(self, html):
        super().__init__()
        self.html, self.elements, self.text = html, [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs), []))

    def handle_data(self, data):
        self.text += data
        if self.elements:
            self.elements[-1][2].append(data)

    def texts(self, wanted):
        return [pieces[0] for tag, _, pieces in self.elements if tag == wanted]

    def values(self, attribute, tag=None, **having):
        return [
            attributes[attribute]
            for name, attributes, _ in self.elements
            if attribute in attributes and tag in (None, name) and having.items() <= attributes.items()
        ]

    def shape(self):
        """The elements and their attributes' names, without those that mark a search's words."""
        return [(tag, [*names]) for tag, names, _ in self.elements if tag not in ("mark", "strong")]


def filled_with(text, story_id):
    """A story with this text in every field. A search for `needle` finds it."""
    said = {"sentence_index": 1, "text": f"needle {text}", "start_s": 1.0, "speaker": text}
    columns = dict.fromkeys(("channel", "programme", "language", "method", "title", "media_uri"), text)
    story = row(story_id, said["text"], 1.0, keywords=[text], flags=[text], transcript=[said], **columns)
    return story | {"start_s": 0.0}  # before the sentence, which would else take the title's place
