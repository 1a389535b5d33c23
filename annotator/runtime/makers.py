"""The models and the user's dictionary of a job: finding them, and keeping them in the corpus."""

import tempfile
from pathlib import Path

from annotator import DEFAULT_MODEL
from annotator.corpus import attachments, layout
from annotator.corpus.model_copy import choose_model, keep_model
from annotator.corpus.records import ModelIdentity
from annotator.corpus.storage import Storage
from annotator.corpus.writer import Writer
from annotator.errors import UserError
from annotator.model.folder import ModelFolder
from annotator.runtime.worker import identity
from annotator.text.user_dictionary import UserDictionary


class Makers:
    """`scratch` takes the models of a corpus that is not on this machine."""

    def __init__(self, storage: Storage, scratch: Path) -> None:
        self._storage, self._scratch = storage, scratch
        self._folders: dict[str, ModelFolder] = {}
        self._origins: dict[str, tuple[str | None, Path]] = {}
        self._dictionary: UserDictionary | None = None

    def choose(self, current: ModelIdentity | None, asked: str | None, *, redo: bool) -> ModelFolder:
        """The model that `current` stands for, unless another is asked for."""
        scratch = Path(tempfile.mkdtemp(dir=self._scratch))
        folder = choose_model(self._storage, current, asked, DEFAULT_MODEL, scratch, redo=redo)
        self._folders[folder.hash], self._origins[folder.hash] = folder, (asked, scratch)
        return folder

    def folder(self, maker: ModelIdentity) -> ModelFolder:
        return self._folders.get(maker.hash) or self.choose(maker, None, redo=False)

    def usable_folder(self, maker: ModelIdentity) -> ModelFolder:
        folder = self.folder(maker)
        if folder.dictionary_id != maker.dictionary:
            raise UserError(
                f"the dictionary is {folder.dictionary_id} and was {maker.dictionary}: install the morfeusz2 "
                f"package that has the earlier one, or run `annotator update --model {maker.name}`"
            )
        return folder

    def take_dictionary(self, path: str, folder: ModelFolder) -> str:
        """Read the user's file. Returns its hash, which is empty if it has no entries."""
        from annotator.pipeline.overrides import checked_for  # Most drivers need none of the pipeline.

        self._dictionary = checked_for(folder, UserDictionary.read(path))
        return attachments.hash_of(self._dictionary.text) if len(self._dictionary) else ""

    def dictionary(self, maker: ModelIdentity) -> UserDictionary | None:
        if not maker.user_dictionary:
            return None
        if self._dictionary and attachments.hash_of(self._dictionary.text) == maker.user_dictionary:
            return self._dictionary
        text = attachments.read(self._storage, layout.DICTIONARIES, maker.user_dictionary)
        return UserDictionary.parse(text, f"the dictionary kept in {self._storage}")

    def check(self, model: ModelIdentity, before: ModelIdentity | None) -> None:
        """Refuse a dictionary with a tag that a model which is to use it lacks."""
        for maker in model.makers() - (before.makers() if before else set()):
            if dictionary := self.dictionary(maker):
                from annotator.pipeline.overrides import checked_for

                checked_for(self.folder(maker), dictionary)

    def keep(self, writer: Writer) -> None:
        for model_hash, (asked, scratch) in self._origins.items():
            keep_model(writer, self._folders[model_hash], asked, scratch)
        if self._dictionary:
            attachments.keep(writer, layout.DICTIONARIES, self._dictionary.text)


def with_base(
    before: ModelIdentity | None, folder: ModelFolder, dictionary: str | None, *, keep_layers: bool
) -> ModelIdentity:
    """A corpus's models once `folder` divides its text. With `keep_layers`, other models keep their layers.

    `dictionary` is the hash of a new one, for them all.
    """
    base, layers = identity(folder), before.layers if before and keep_layers else {}
    if before:
        base.user_dictionary = before.user_dictionary if keep_layers else before.latest_dictionary
        base.round = before.round if before.hash == base.hash else 0
    if dictionary is not None:
        base.user_dictionary = dictionary
    others = {layer: maker.model_copy() for layer, maker in layers.items()}
    for maker in others.values():
        maker.user_dictionary = maker.user_dictionary if dictionary is None else dictionary
        if maker.dictionary and base.dictionary:  # All use the Morfeusz that is installed.
            maker.dictionary = base.dictionary
    return base.with_layers(others)
