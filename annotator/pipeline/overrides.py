"""How a user's dictionary wins over the model."""

from annotator.model.folder import ModelFolder
from annotator.text.dictionary import polish_tags
from annotator.text.pieces import Entry
from annotator.text.tagset import DOTTED
from annotator.text.user_analyser import is_abbreviation
from annotator.text.user_dictionary import UserDictionary, UserWord


def checked_for(folder: ModelFolder, dictionary: UserDictionary) -> UserDictionary:
    """The dictionary as this model will use it. A tag that neither it nor Morfeusz has is a `UserError`."""
    tags = set(folder.vocabulary.labels.get("tag", []))
    return dictionary.checked(tags | polish_tags() if folder.card.dictionary else tags)


def user_word(dictionary: UserDictionary, entry: Entry, lemma: str, tag: str) -> UserWord | None:
    """Of the entries for a segment, the nearest to the model's lemma and tag."""
    words = []
    if any(DOTTED in item.reading.tags for item in entry.analyses):
        abbreviations = filter(is_abbreviation, dictionary.words(entry.form + "."))
        words = [word._replace(tag=DOTTED) for word in abbreviations]
    words = words or dictionary.words(entry.form)
    values = tag.split(":")

    def nearness(word: UserWord) -> tuple[bool, bool, bool, int, bool]:
        offered = [
            other for item in entry.analyses if item.lemma == word.lemma for other in item.reading.tags
        ]
        tags = [other.split(":") for other in ([word.tag] if word.tag else offered)]
        return (
            word.tag == tag,
            not word.tag,
            any(other[0] == values[0] for other in tags),
            max((len(set(other) & set(values)) for other in tags), default=0),
            word.lemma == lemma,
        )

    return max(words, key=nearness, default=None)
