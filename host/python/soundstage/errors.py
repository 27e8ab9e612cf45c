"""What can go wrong. An agent's own mistakes raise nothing: they are results that it gets to see."""

import pickle


class SoundstageError(Exception):
    """The base of the others."""


class SetupError(SoundstageError, ValueError):
    """A scenario, a file, a folder or an option cannot be used as given."""


class PackError(SoundstageError):
    """A pack's code broke outside of play. During play, that is the verdict `error`."""


class EpisodeOverError(SoundstageError):
    """The last state of an episode was stepped."""


class UnscoredError(SoundstageError):
    """A number was asked of an episode whose verdict is `error` or `undecided`."""


class ResumeError(SoundstageError, pickle.UnpicklingError):
    """A pickled state would not be the same state here."""
