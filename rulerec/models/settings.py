"""A model's settings as one immutable value, which is the key of every cache."""

from dataclasses import dataclass, fields
from typing import Any


@dataclass(frozen=True)
class Settings:
    """A model's class and the values of its fields. Models with equal settings learn the same from the same data.

    Business rules are left out, since they change nothing that a model learns.
    """

    model: type
    values: tuple[tuple[str, Any], ...]

    @classmethod
    def of(cls, model: Any) -> "Settings":
        """The settings of a model, fitted or not."""
        names = [field.name for field in fields(model) if field.init and field.name != "business_rules"]
        return cls(type(model), tuple((name, getattr(model, name)) for name in names))

    def to_dict(self) -> dict[str, Any]:
        """The values by name, as the class takes them."""
        return dict(self.values)
