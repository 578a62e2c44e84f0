"""The error that stops the work, with a message for the user."""


class InputError(ValueError):
    """The input cannot be used. The message names the cause and the way out."""
