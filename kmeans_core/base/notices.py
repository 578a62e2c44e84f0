"""What the package tells its user without stopping the work."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Notice:
    """Something that was decided, skipped or changed on the user's behalf.

    `topic` is a fixed name for the kind of notice, `text` is plain text for a person, and
    `columns` are the columns concerned. If `text` quotes a row's values, `summary` does not.
    """

    topic: str
    text: str
    columns: tuple[str, ...] = ()
    summary: str = ""

    def without_rows(self) -> "Notice":
        return Notice(self.topic, self.summary or self.text, self.columns)

    def __str__(self) -> str:
        return self.text
